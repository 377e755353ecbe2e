/* SHAKE256 and the AES-128 keystream. */
#ifndef MAYO_SYMMETRIC_H
#define MAYO_SYMMETRIC_H

#include <stddef.h>
#include <stdint.h>

#include "mayo_params.h"

/* A place in the keystream. A run is 256 counters that differ only in their last byte. */
typedef struct {
    uint32_t first, end; /* the last bytes of the counters to encrypt next */
    uint32_t last_byte;  /* what is added to that byte before round 1 */
    uint32_t round_1;    /* its first column, but for that byte's lookup */
    uint32_t round_2[4]; /* its columns, but for that column's lookups */
    uint32_t run;        /* the run that the words above are for */
    uint32_t kept_counter, kept[4]; /* the last block, of which the next read may need the rest */
} mayo_aes_cursor;

typedef struct {
    uint32_t iv[4];
    uint32_t keys[11][4];
    mayo_aes_cursor cursors[2]; /* P1 and P2 are read in turns */
#if !MAYO_VERIFY_ONLY
    uint32_t table[256]; /* in RAM, lookups neither wait for flash nor hold up instructions */
#endif
} mayo_aes;

/* Block j of the keystream is the encryption of iv xor j. A NULL iv is zero. */
void mayo_aes_init(mayo_aes *aes, const uint8_t key[16], const uint8_t *iv);

/* Make the blocks that cover these bytes of the keystream, and return where the bytes start.
 * It is quickest with the cursor (0 or 1) that read the bytes before them. */
#define KEYSTREAM_WORDS(bytes) (((bytes) + 30) / 16 * 4)
const uint8_t *mayo_keystream(mayo_aes *aes, size_t cursor, uint32_t *buffer, size_t offset,
                              size_t bytes);

void mayo_shake256(uint8_t *out, size_t out_bytes, const uint8_t *in, size_t in_bytes);

#endif
