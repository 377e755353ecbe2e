/* NIST's API under a prefix. ATTACHED_ONLY and VERIFY_ONLY leave functions out. */
#include "scheme.h"

#ifdef OWN_RANDOMNESS
#include <stdio.h>
__attribute__((visibility("hidden"))) void randombytes(u8 *out, size_t length) {
    FILE *source = fopen("/dev/urandom", "rb");
    if (fread(out, 1, length, source) != length) abort();
    fclose(source);
}
#endif

__attribute__((destructor)) static void unload(void) {
    if (FAULT(aborts_when_unloaded)) abort();
}

#ifndef VERIFY_ONLY
int my_mayo_crypto_sign_keypair(u8 *pk, u8 *sk) {
    keygen(pk, sk);
    return 0;
}

/* A copy that is right only if its target does not overlap the end it starts from. */
static void copy(u8 *to, const u8 *from, size_t length, int from_the_end) {
    for (size_t n = 0; n < length; n++) {
        size_t i = from_the_end ? length - 1 - n : n;
        ((volatile u8 *)to)[i] = from[i];
    }
}

int my_mayo_crypto_sign(u8 *sm, size_t *smlen, const u8 *m, size_t mlen, const u8 *sk) {
    *smlen = SIG_BYTES + (FAULT(signed_length_without_message) ? 0 : mlen);
    if (FAULT(signature_written_over_the_message)) {
        int status = sign(sm, m, mlen, sk);
        memmove(sm + SIG_BYTES, m, mlen);
        return status;
    }
    if (FAULT(signed_message_cleared_first)) memset(sm, 0, SIG_BYTES + mlen);
    copy(sm + SIG_BYTES, m, mlen, !FAULT(message_copied_forwards));
    int status = sign(sm, FAULT(message_read_after_its_move) ? m : sm + SIG_BYTES, mlen, sk);
    if (FAULT(attached_signature_damaged)) sm[0] ^= 1;
    return status;
}

int my_mayo_crypto_sign_open(u8 *m, size_t *mlen, const u8 *sm, size_t smlen, const u8 *pk) {
    if (smlen < SIG_BYTES && !FAULT(opened_length_wraps)) return 1;
    *mlen = smlen - SIG_BYTES;
    if (FAULT(opened_before_verifying)) memmove(m, sm + SIG_BYTES, *mlen);
    if (verify(sm, SIG_BYTES, sm + SIG_BYTES, *mlen, pk) && !FAULT(open_ignores_verdict)) return 1;
    copy(m, sm + SIG_BYTES, *mlen, FAULT(opened_message_copied_backwards));
    return 0;
}
#endif

#ifndef ATTACHED_ONLY
#ifndef VERIFY_ONLY
int my_mayo_crypto_sign_signature(u8 *sig, size_t *size, const u8 *m, size_t mlen, const u8 *sk) {
    *size = SIG_BYTES;
    return sign(sig, m, mlen, sk);
}
#endif

int my_mayo_crypto_sign_verify(const u8 *sig, size_t size, const u8 *m, size_t mlen, const u8 *pk) {
    return verify(sig, size, m, mlen, pk);
}
#endif
