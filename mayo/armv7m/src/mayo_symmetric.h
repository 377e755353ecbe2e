/* SHAKE256 and the AES-128 keystream. */
#ifndef MAYO_SYMMETRIC_H
#define MAYO_SYMMETRIC_H

#include <stddef.h>
#include <stdint.h>

typedef struct {
    uint32_t iv[4];
    uint32_t early_keys[3][4]; /* of rounds 0 to 2 */
    struct {
        uint32_t last_byte; /* what is added to the counter's last byte before round 1 */
        uint32_t round_1;   /* its first column, but for that byte's lookup */
        uint32_t round_2[4]; /* its columns, but for that column's lookups */
        uint32_t keys[8][4]; /* of rounds 3 to 10 */
    } rounds;
    uint32_t run; /* which 256 counters `rounds` is prepared for */
} mayo_aes;

/* Block j of the keystream is the encryption of iv xor j. A NULL iv is zero. */
void mayo_aes_init(mayo_aes *aes, const uint8_t key[16], const uint8_t *iv);

/* Make the blocks that cover these bytes of the keystream, and return where the bytes start. */
#define KEYSTREAM_WORDS(bytes) (((bytes) + 30) / 16 * 4)
const uint8_t *mayo_keystream(mayo_aes *aes, uint32_t *buffer, size_t offset, size_t bytes);

void mayo_shake256(uint8_t *out, size_t out_bytes, const uint8_t *in, size_t in_bytes);

#endif
