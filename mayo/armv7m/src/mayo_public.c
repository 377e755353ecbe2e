/* Verification's evaluation, by the method of the Four Russians. Its addresses show the signature.
 *
 * As in mayo_shared.c, row r of P gives entry r of every P s_j. The row is cut into groups of four
 * entries, counted from its end, and each group gets a table of its 16 sums. One bit from each of
 * four elements of s_j then picks a sum, so four lookups take the place of four products. Four
 * entries of P s_j are a group in the same way, for the products s_i^T (P s_j).
 */
#include "mayo_scheme.h"

typedef block table[16];

/* For each j, each bit from the highest down and each group: which sum it picks, as an offset into
 * a sweep's tables. The kernels read into one more row of offsets, and ignore it. */
typedef uint16_t choices[(K * 4 + 1) * GROUPS];

/* Four entries of each P s_j. */
typedef mvec partial_products[K][4];

/* mayo_public_kernels.S */
typedef void row_kernel(uint32_t *sums, const table *tables, const uint16_t *offsets,
                        size_t groups);
typedef void group_kernel(uint32_t *sums, uintptr_t tables, const uint16_t *offsets);
row_kernel mayo_look_up_block, mayo_look_up_half;
group_kernel mayo_look_up_group_block, mayo_look_up_group_half;
void mayo_tabulate(uint32_t *tables, const uint32_t *last_vector, size_t groups); /* two words */

static NOINLINE void choose_sums(choices out, const uint8_t *signature)
{
    for (size_t j = 0; j < K; j++)
        for (size_t g = 0; g < GROUPS; g++) {
            uint32_t elements = 0; /* a byte each, the last column's the lowest */
            for (size_t e = 0; e < 4 && 4 * g + e < N; e++)
                elements |= mayo_nibble(signature, j * N + N - 1 - 4 * g - e) << 8 * e;
            for (unsigned bit = 0; bit < 4; bit++) {
                uint32_t sum = (elements >> bit & 0x01010101) * 0x01020408 >> 24;
                size_t offset = g % SWEEP_GROUPS * sizeof(table) + sum * sizeof(block);
                out[(4 * j + 3 - bit) * GROUPS + g] = (uint16_t)offset;
            }
        }
}

static inline void tabulate_block(table *tables, const mvec *last, size_t b, size_t groups)
{
    mayo_tabulate(tables[0][0], BLOCK(last, b), groups);
    mayo_tabulate(tables[0][0] + 2, BLOCK(last, b) + 2, groups);
}

/* sums[4 j] += the product of s_j and a row that ends at `end`. A frame of its own lets the tables
 * share their stack with the keystream. */
static NOINLINE void add_row(mvec *sums, const mvec *end, size_t groups, const choices offsets)
{
    table tables[SWEEP_GROUPS];
    for (size_t first = 0; first < groups; first += SWEEP_GROUPS) {
        size_t count = smaller(SWEEP_GROUPS, groups - first);
        const mvec *last = end - 1 - 4 * first;
        EACH_WHOLE_BLOCK(b) {
            tabulate_block(tables, last, b, count);
            mayo_look_up_block(BLOCK(sums, b), (const table *)tables, offsets + first, count);
        }
#if HALF_BLOCK
        mayo_tabulate(tables[0][0], HALF(last), count);
        mayo_look_up_half(HALF(sums), (const table *)tables, offsets + first, count);
#endif
    }
}

/* U[j][i] += the product of s_i and P s_j, over the rows of group g. */
static NOINLINE void add_terms(pair_terms U, partial_products Ps, size_t g, const choices offsets)
{
    table sums;
    uintptr_t as_in_a_sweep = (uintptr_t)sums - g % SWEEP_GROUPS * sizeof(table);
    for (size_t j = 0; j < K; j++) {
        EACH_WHOLE_BLOCK(b) {
            tabulate_block(&sums, &Ps[j][3], b, 1);
            mayo_look_up_group_block(BLOCK(U[j], b), as_in_a_sweep, offsets + g);
        }
#if HALF_BLOCK
        mayo_tabulate(sums[0], HALF(&Ps[j][3]), 1);
        mayo_look_up_group_half(HALF(U[j]), as_in_a_sweep, offsets + g);
#endif
    }
}

NOINLINE void mayo_evaluate_signature(pair_terms U, sequence *key, const uint8_t *P3,
                                      const uint8_t *signature)
{
    choices offsets;
    partial_products Ps;
    mvec padded[4 * GROUPS];
    mvec *row = padded + (4 * GROUPS - N); /* it is zero before the diagonal */
    choose_sums(offsets, signature);
    ZERO(padded);
    ZERO(Ps);
    for (size_t r = 0; r < N; r++) {
        if (r < V) {
            mayo_read(row + r, key, P1_ROW(r), V - r);
            mayo_read(row + V, key, P2_ROW(r), O);
        } else {
            mayo_load(row + r, P3 + TRIANGLE_ROW(O, r - V) * M_BYTES, N - r);
        }
        size_t g = (N - 1 - r) / 4, rows_left_in_group = (N - 1 - r) % 4;
        add_row(&Ps[0][3 - rows_left_in_group], row + N, g + 1, offsets);
        ZERO(row[r]);
        if (rows_left_in_group == 0) {
            add_terms(U, Ps, g, offsets);
            ZERO(Ps);
        }
    }
}
