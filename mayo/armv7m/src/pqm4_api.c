/* NIST's interface, as pqm4 has it: lengths are size_t, and the caller links randombytes. */
#include "api.h"

#include "mayo.h"
#include "mayo_memory.h"

#if __has_include("randombytes.h")
#include "randombytes.h"
#else
int randombytes(uint8_t *output, size_t bytes); /* it returns 0 if it succeeds */
#endif

/* Copy bytes between buffers that may overlap. */
static void move(uint8_t *to, const uint8_t *from, size_t bytes)
{
    if ((uintptr_t)to <= (uintptr_t)from)
        mayo_copy(to, from, bytes);
    else
        while (bytes--)
            ((volatile uint8_t *)to)[bytes] = from[bytes]; /* so as not to become a memmove */
}

int mayo_crypto_sign_keypair(uint8_t *pk, uint8_t *sk)
{
    if (randombytes(sk, MAYO_SECRET_KEY_BYTES) != 0)
        return -1;
    mayo_keygen(pk, sk);
    return 0;
}

int mayo_crypto_sign_signature(uint8_t *sig, size_t *siglen, const uint8_t *m, size_t mlen,
                               const uint8_t *sk)
{
    uint8_t randomizer[MAYO_SALT_BYTES] ALIGNED;
    int status = randombytes(randomizer, sizeof randomizer) != 0 ? -1 : 0;
    if (status == 0)
        status = mayo_sign(sig, sk, m, mlen, randomizer, NULL);
    ZERO(randomizer);
    *siglen = status == 0 ? MAYO_SIGNATURE_BYTES : 0;
    return status;
}

int mayo_crypto_sign_verify(const uint8_t *sig, size_t siglen, const uint8_t *m, size_t mlen,
                            const uint8_t *pk)
{
    return mayo_verify(pk, sig, siglen, m, mlen);
}

int mayo_crypto_sign(uint8_t *sm, size_t *smlen, const uint8_t *m, size_t mlen, const uint8_t *sk)
{
    uint8_t *message = sm + MAYO_SIGNATURE_BYTES;
    move(message, m, mlen);
    int status = mayo_crypto_sign_signature(sm, smlen, message, mlen, sk);
    if (status == 0)
        *smlen += mlen;
    return status;
}

int mayo_crypto_sign_open(uint8_t *m, size_t *mlen, const uint8_t *sm, size_t smlen,
                          const uint8_t *pk)
{
    *mlen = 0;
    if (smlen < MAYO_SIGNATURE_BYTES)
        return -1;
    const uint8_t *message = sm + MAYO_SIGNATURE_BYTES;
    size_t message_bytes = smlen - MAYO_SIGNATURE_BYTES;
    if (mayo_verify(pk, sm, MAYO_SIGNATURE_BYTES, message, message_bytes) != 0)
        return -1;
    move(m, message, message_bytes);
    *mlen = message_bytes;
    return 0;
}
