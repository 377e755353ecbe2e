/* The product of a row of P1 with secret vectors, which is most of the arithmetic in key generation
 * and signing. It takes the same time and addresses whatever the values.
 *
 * Karatsuba's method, on two levels, makes a product in F from 9 products of bits in the place of
 * 16. Each of the 9 is summed over the whole row before they are combined. The kernel takes one
 * plane of two blocks, and four vectors, so a word that it loads serves four sums. A block that has
 * no partner goes to the plain dot product.
 */
#include "mayo_scheme.h"

#define BLOCK_PAIRS (WHOLE_BLOCKS / 2)

/* mayo_rows_kernels.S, for four vectors and for two. */
typedef void plane_kernel(uint32_t *products, const uint32_t *row, const uint32_t *bits,
                          size_t count, size_t planes);
plane_kernel mayo_planes_4, mayo_planes_2;

/* Karatsuba's factors are the four planes, these four sums of them, and the sum of all. */
static inline void add_in_pairs(uint32_t sums[4], const uint32_t planes[4])
{
    uint32_t a0 = planes[0], a1 = planes[1], a2 = planes[2], a3 = planes[3];
    sums[0] = a0 ^ a1;
    sums[1] = a2 ^ a3;
    sums[2] = a0 ^ a2;
    sums[3] = a1 ^ a3;
}

/* Make one word of each factor: that for the 8 columns before `end`, which may start before 0. */
static void spread_columns(vector_group *group, size_t word, size_t end)
{
    uint32_t factors[9];
    ZERO(factors);
    for (size_t j = 0; j < group->width; j++) {
        uint32_t nibbles = 0;
        for (size_t c = end - smaller(end, 8); c < end; c++)
            nibbles = nibbles << 4 | group->scalars[j * SCALAR_STRIDE + c];
        for (unsigned bit = 0; bit < 4; bit++)
            factors[bit] |= (nibbles >> bit & 0x11111111) << (3 - j);
    }
    add_in_pairs(factors + 4, factors);
    factors[8] = factors[4] ^ factors[5];
    for (size_t t = 0; t < 9; t++)
        group->bits[t][word] = factors[t];
    ZERO(factors);
}

void mayo_group_vectors(vector_group *groups, const uint8_t *scalars, size_t width)
{
    for (size_t first = 0; first < width; first += 4, groups++) {
        groups->scalars = scalars + first * SCALAR_STRIDE;
        groups->width = smaller(4, width - first);
        for (size_t word = 0; BLOCK_PAIRS > 0 && word < BIT_WORDS; word++)
            spread_columns(groups, word, V - 8 * (BIT_WORDS - 1 - word));
    }
}

/* Multiply the row's first `planes` planes by each group's factors from number t on. */
static inline void multiply_planes(vector_group *groups, size_t group_count, size_t t,
                                   size_t planes, const uint32_t *row, size_t count)
{
    size_t word = BIT_WORDS - (count + 7) / 8;
    for (vector_group *group = groups; group < groups + group_count; group++)
        (group->width > 2 ? mayo_planes_4 : mayo_planes_2)(
            group->products[t], row, &group->bits[t][word], count, planes);
}

/* sum += the element of F that these nine products, a word in every eight, stand for. */
static inline void combine(uint32_t sum[4], const uint32_t *products)
{
    uint32_t m0 = products[0], m1 = products[8], m2 = products[16], m3 = products[24];
    uint32_t m01 = products[32], m23 = products[40], m02 = products[48], m13 = products[56];
    uint32_t c1 = m01 ^ m0 ^ m1, c5 = m23 ^ m2 ^ m3; /* c_i is the coefficient of x^i */
    uint32_t c2 = m02 ^ m0 ^ m1 ^ m2, c4 = m13 ^ m1 ^ m2 ^ m3;
    uint32_t c3 = products[64] ^ m02 ^ m13 ^ c1 ^ c5;
    sum[0] ^= m0 ^ c4; /* x^4 = x + 1 */
    sum[1] ^= c1 ^ c4 ^ c5;
    sum[2] ^= c2 ^ c5 ^ m3;
    sum[3] ^= c3 ^ m3;
}

/* Do the blocks b and b + 1. Their planes in the row are replaced by the later factors. */
static void multiply_pair(mvec *sums, mvec *row, size_t count, vector_group *groups,
                          size_t group_count, size_t b)
{
    multiply_planes(groups, group_count, 0, 4, BLOCK(row, b), count);
    for (mvec *entry = row; entry < row + count; entry++) {
        add_in_pairs(BLOCK(entry, b), BLOCK(entry, b));
        add_in_pairs(BLOCK(entry, b + 1), BLOCK(entry, b + 1));
    }
    multiply_planes(groups, group_count, 4, 4, BLOCK(row, b), count);
    for (mvec *entry = row; entry < row + count; entry++) {
        BLOCK(entry, b)[0] ^= BLOCK(entry, b)[1];
        BLOCK(entry, b + 1)[0] ^= BLOCK(entry, b + 1)[1];
    }
    multiply_planes(groups, group_count, 8, 1, BLOCK(row, b), count);
    for (vector_group *group = groups; group < groups + group_count; group++)
        for (size_t j = 0; j < group->width; j++, sums++) {
            const uint32_t *products = (const uint32_t *)group->products + 2 * j;
            combine(BLOCK(sums, b), products);
            combine(BLOCK(sums, b + 1), products + 1);
        }
}

void mayo_multiply_row(mvec *sums, mvec *row, size_t r, vector_group *groups, size_t group_count)
{
    for (size_t pair = 0; pair != BLOCK_PAIRS; pair++)
        multiply_pair(sums, row, V - r, groups, group_count, 2 * pair);
    for (vector_group *group = groups; group < groups + group_count; sums += group++->width) {
#if WHOLE_BLOCKS % 2
        mayo_dot_block(BLOCK(sums, WHOLE_BLOCKS - 1), BLOCK(row, WHOLE_BLOCKS - 1),
                       group->scalars + r, V - r, group->width);
#endif
#if HALF_BLOCK
        mayo_dot_half(HALF(sums), HALF(row), group->scalars + r, V - r, group->width);
#endif
    }
}
