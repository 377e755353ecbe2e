/* Vectors over F. All but mayo_public_dot take the same time and addresses whatever the values.
 *
 * Scalars lie one to a byte. Every count is at least 1.
 */
#ifndef MAYO_FIELD_H
#define MAYO_FIELD_H

#include "mayo_layout.h"
#include "mayo_memory.h"

/* 32 elements: bitsliced, a word for each power of x, or else packed, 8 nibbles a word. */
typedef uint32_t block[4];

/* An m-vector, bitsliced unless called packed. Its elements keep the order that the key's
 * encoding gives them, and the lanes beyond m hold anything, until mayo_pack. */
typedef union {
    block blocks[BLOCKS];
    uint32_t words[4 * BLOCKS];
    uint8_t bytes[MVEC_BYTES];
} mvec;

/* mayo_kernels.S */
void mayo_load_block(block out, const uint8_t *encoded, size_t count);
void mayo_load_last_block(block out, const uint8_t *encoded, size_t count);
void mayo_dot_block(block sum, const block vectors, const uint8_t *scalars, size_t count);
void mayo_public_dot_block(block sum, const block vectors, const uint8_t *scalars, size_t count);
void mayo_outer_k_block(block sums, const block vectors, const uint8_t *scalars, size_t count);
void mayo_outer_o_block(block sums, const block vectors, const uint8_t *scalars, size_t count);
void mayo_encoded_dot_block(block sum, const uint8_t *encoded, const uint8_t *scalars,
                            size_t count, size_t stride);
void mayo_encoded_dot_last_block(block sum, const uint8_t *encoded, const uint8_t *scalars,
                                 size_t count, size_t stride);
void mayo_multiply_block(block sum, const block a, uint32_t b); /* sum += b a */
void mayo_bitslice_block(block a);                              /* and back again */
uint32_t mayo_invert(uint32_t a);

#define EACH_BLOCK(b) for (size_t b = 0; b < BLOCKS; b++)
#define ENCODED_BLOCK(encoded, b) ((encoded) + (b) * (MAYO_BITSLICED_KEYS ? 4 : 16))

/* Bitslice consecutive m-vectors of a key. */
static inline void mayo_load(mvec *out, const uint8_t *encoded, size_t count)
{
    EACH_BLOCK(b)
        (b + 1 < BLOCKS ? mayo_load_block : mayo_load_last_block)(
            out->blocks[b], ENCODED_BLOCK(encoded, b), count);
}

static inline void mayo_add(mvec *sum, const mvec *a)
{
    for (size_t w = 0; w < 4 * BLOCKS; w++)
        sum->words[w] ^= a->words[w];
}

/* sum += scalar a */
static inline void mayo_multiply(mvec *sum, const mvec *a, uint32_t scalar)
{
    EACH_BLOCK(b) mayo_multiply_block(sum->blocks[b], a->blocks[b], scalar);
}

/* sum += scalars[j] vectors[j] for j < count */
static inline void mayo_dot(mvec *sum, const mvec *vectors, const uint8_t *scalars, size_t count)
{
    EACH_BLOCK(b) mayo_dot_block(sum->blocks[b], vectors->blocks[b], scalars, count);
}

/* The same, faster, with addresses that show the scalars. Short sums do not repay the buckets. */
static inline void mayo_public_dot(mvec *sum, const mvec *vectors, const uint8_t *scalars,
                                   size_t count)
{
    EACH_BLOCK(b)
        (count < 8 ? mayo_dot_block : mayo_public_dot_block)(
            sum->blocks[b], vectors->blocks[b], scalars, count);
}

/* The same, for vectors that lie in a key, `stride` bytes apart. */
static inline void mayo_encoded_dot(mvec *sum, const uint8_t *encoded, const uint8_t *scalars,
                                    size_t count, size_t stride)
{
    EACH_BLOCK(b)
        (b + 1 < BLOCKS ? mayo_encoded_dot_block : mayo_encoded_dot_last_block)(
            sum->blocks[b], ENCODED_BLOCK(encoded, b), scalars, count, stride);
}

/* sums[j][i] += scalars[i] vectors[j] for j < count */
static inline void mayo_outer_k(mvec sums[][K], const mvec *vectors, const uint8_t scalars[K],
                                size_t count)
{
    EACH_BLOCK(b) mayo_outer_k_block(sums[0]->blocks[b], vectors->blocks[b], scalars, count);
}

static inline void mayo_outer_o(mvec sums[][O], const mvec *vectors, const uint8_t scalars[O],
                                size_t count)
{
    EACH_BLOCK(b) mayo_outer_o_block(sums[0]->blocks[b], vectors->blocks[b], scalars, count);
}

/* Multiply the 8 nibbles of a word by a scalar. MUL takes a fixed time on Cortex-M3, M4 and M7. */
static inline uint32_t mayo_scale_word(uint32_t word, uint32_t scalar)
{
    uint32_t product = 0;
    for (unsigned bit = 0; bit < 4; bit++) {
        product ^= (word >> bit & 0x11111111) * scalar;
        scalar = scalar << 1 ^ (scalar >> 3) * 0x13;
    }
    return product;
}

static inline uint32_t mayo_nibble(const uint8_t *packed, size_t index)
{
    return packed[index / 2] >> 4 * (index % 2) & 15;
}

/* Clear the nibbles of a packed m-vector that lie beyond m. */
void mayo_trim(mvec *a);

/* Turn a bitsliced m-vector into a packed and trimmed one. */
void mayo_pack(mvec *a);

/* Write an m-vector as a key holds it. This overwrites a. */
void mayo_encode(uint8_t out[M_BYTES], mvec *a);

#endif
