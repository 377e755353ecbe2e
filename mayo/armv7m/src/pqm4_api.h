/* NIST's interface to ${name}. A signed message is the signature, then the message, and may
 * overlap the message. The functions return 0 for success, and -1 for an invalid signature or if
 * randombytes fails.
 *
 * Every symbol starts with ${prefix}_, so several sets link together. To include several of their
 * headers in one file, define MAYO_NO_NIST_NAMES and use the long names.
 */
#ifndef ${PREFIX}_API_H
#define ${PREFIX}_API_H

#include <stddef.h>
#include <stdint.h>

#define ${PREFIX}_CRYPTO_ALGNAME "${name}"
#define ${PREFIX}_CRYPTO_SECRETKEYBYTES ${secret_key_bytes}
#define ${PREFIX}_CRYPTO_PUBLICKEYBYTES ${public_key_bytes}
#define ${PREFIX}_CRYPTO_BYTES ${signature_bytes}

#ifdef __cplusplus
extern "C" {
#endif

int ${prefix}_crypto_sign_keypair(uint8_t *pk, uint8_t *sk);

int ${prefix}_crypto_sign(
    uint8_t *sm, size_t *smlen, const uint8_t *m, size_t mlen, const uint8_t *sk);

int ${prefix}_crypto_sign_open(
    uint8_t *m, size_t *mlen, const uint8_t *sm, size_t smlen, const uint8_t *pk);

int ${prefix}_crypto_sign_signature(
    uint8_t *sig, size_t *siglen, const uint8_t *m, size_t mlen, const uint8_t *sk);

int ${prefix}_crypto_sign_verify(
    const uint8_t *sig, size_t siglen, const uint8_t *m, size_t mlen, const uint8_t *pk);

#ifdef __cplusplus
}
#endif

#ifndef MAYO_NO_NIST_NAMES
#define CRYPTO_ALGNAME ${PREFIX}_CRYPTO_ALGNAME
#define CRYPTO_SECRETKEYBYTES ${PREFIX}_CRYPTO_SECRETKEYBYTES
#define CRYPTO_PUBLICKEYBYTES ${PREFIX}_CRYPTO_PUBLICKEYBYTES
#define CRYPTO_BYTES ${PREFIX}_CRYPTO_BYTES
#define crypto_sign_keypair ${prefix}_crypto_sign_keypair
#define crypto_sign ${prefix}_crypto_sign
#define crypto_sign_open ${prefix}_crypto_sign_open
#define crypto_sign_signature ${prefix}_crypto_sign_signature
#define crypto_sign_verify ${prefix}_crypto_sign_verify
#endif

#endif
