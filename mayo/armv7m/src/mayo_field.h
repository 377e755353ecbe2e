/* Vectors over F. These functions take the same time and addresses whatever the values.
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
 * encoding gives them, and the lanes beyond m hold anything, until mayo_pack. A half block has
 * planes 0 and 1 in the low halves of its two words, and planes 2 and 3 in the high halves. */
typedef union {
    uint32_t words[MVEC_WORDS];
    uint8_t bytes[MVEC_BYTES];
} mvec;

#define EACH_WHOLE_BLOCK(b) for (size_t b = 0; b != WHOLE_BLOCKS; b++)
#define BLOCK(vector, b) ((vector)->words + 4 * (b))
#define HALF(vector) BLOCK(vector, WHOLE_BLOCKS)

/* mayo_convert.S. mayo_load bitslices consecutive m-vectors of a key. */
void mayo_load(mvec *out, const uint8_t *encoded, size_t count);
void mayo_bitslice_block(uint32_t *a); /* and back again */
void mayo_bitslice_half(uint32_t *a);
void mayo_pack_half(uint32_t *a);

/* mayo_kernels.S */
typedef void dot_kernel(uint32_t *sums, const uint32_t *vectors, const uint8_t *scalars,
                        size_t count, size_t width);
typedef void outer_kernel(uint32_t *sums, const uint32_t *vectors, const uint8_t *scalars,
                          size_t count);
dot_kernel mayo_dot_block, mayo_dot_half;
outer_kernel mayo_outer_k_block, mayo_outer_k_half, mayo_outer_o_block, mayo_outer_o_half;
void mayo_multiply_block(uint32_t *sum, const uint32_t *a, uint32_t b); /* sum += b a */
uint32_t mayo_invert(uint32_t a);

static inline void mayo_add(mvec *sum, const mvec *a)
{
    for (size_t w = 0; w < MVEC_WORDS; w++)
        sum->words[w] ^= a->words[w];
}

static inline int mayo_equal(const mvec *a, const mvec *b)
{
    uint32_t difference = 0;
    for (size_t w = 0; w < MVEC_WORDS; w++)
        difference |= a->words[w] ^ b->words[w];
    return difference == 0;
}

/* sums[i] += scalars[i * SCALAR_STRIDE + j] vectors[j] for i < width and j < count */
static inline void mayo_dots(mvec *sums, const mvec *vectors, const uint8_t *scalars, size_t count,
                             size_t width)
{
    EACH_WHOLE_BLOCK(b) mayo_dot_block(BLOCK(sums, b), BLOCK(vectors, b), scalars, count, width);
#if HALF_BLOCK
    mayo_dot_half(HALF(sums), HALF(vectors), scalars, count, width);
#endif
}

/* sum += scalar a */
static inline void mayo_multiply(mvec *sum, const mvec *a, uint8_t scalar)
{
    EACH_WHOLE_BLOCK(b) mayo_multiply_block(BLOCK(sum, b), BLOCK(a, b), scalar);
#if HALF_BLOCK
    mayo_dot_half(HALF(sum), HALF(a), &scalar, 1, 1);
#endif
}

/* sums[j * k + i] += scalars[i] vectors[j] for i < k and j < count */
static inline void mayo_outer_k(mvec *sums, const mvec *vectors, const uint8_t scalars[K],
                                size_t count)
{
#if WHOLE_BLOCKS
    EACH_WHOLE_BLOCK(b) mayo_outer_k_block(BLOCK(sums, b), BLOCK(vectors, b), scalars, count);
#endif
#if HALF_BLOCK
    mayo_outer_k_half(HALF(sums), HALF(vectors), scalars, count);
#endif
}

/* The same with o in the place of k. */
static inline void mayo_outer_o(mvec *sums, const mvec *vectors, const uint8_t scalars[O],
                                size_t count)
{
#if WHOLE_BLOCKS
    EACH_WHOLE_BLOCK(b) mayo_outer_o_block(BLOCK(sums, b), BLOCK(vectors, b), scalars, count);
#endif
#if HALF_BLOCK
    mayo_outer_o_half(HALF(sums), HALF(vectors), scalars, count);
#endif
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
