/* The specification's SampleSolution, in constant time, on bitsliced columns.
 *
 * Rows are never moved. A pivot is a mask with one lane set, or none if its column depends on
 * earlier ones, and then the same steps change nothing. So the matrix is neither transposed nor
 * converted again, and the pivot columns are the leftmost independent ones, as specified.
 */
#include "mayo_scheme.h"

#define EACH_BLOCK(b) _Pragma("GCC unroll 5") for (size_t b = 0; b < BLOCKS; b++)

typedef uint32_t row_mask[BLOCKS];

/* Return a plane of a block. A half block's has other bits above its 16. */
static inline uint32_t plane(const mvec *column, size_t b, unsigned bit)
{
    if (HALF_BLOCK && b == WHOLE_BLOCKS && bit >= 2)
        return HALF(column)[bit - 2] >> 16;
    return BLOCK(column, b)[bit];
}

static inline uint32_t rotate_left(uint32_t word, unsigned by)
{
    return word << (by & 31) | word >> (-by & 31);
}

/* Read the columns' entries in a row. CLZ and rotations take a fixed time. */
static NOINLINE void read_row(uint8_t *entries, const mvec *columns, size_t count,
                              const row_mask row)
{
    uint32_t masks[BLOCKS], lanes = 1; /* a row with no pivot reads as zeros */
    EACH_BLOCK(b) lanes |= masks[b] = row[b];
    unsigned to_lane_0 = (unsigned)__builtin_clz(lanes) + 1;
    for (size_t j = 0; j < count; j++) {
        uint32_t bits = 0;
        EACH_BLOCK(b)
            _Pragma("GCC unroll 4") for (unsigned bit = 0; bit < 4; bit++)
                bits |= rotate_left(plane(&columns[j], b, bit) & masks[b], bit);
        entries[j] = (uint8_t)rotate_left(bits, to_lane_0);
    }
}

/* Choose a row, not yet used, where the column is not zero. Return 1, or 0 if there is none. */
static uint32_t choose_pivot(row_mask pivot, row_mask used, const mvec *column)
{
    uint32_t found = 0;
    EACH_BLOCK(b) {
        uint32_t rows = 0;
        for (unsigned bit = 0; bit < 4; bit++)
            rows |= plane(column, b, bit);
        if (HALF_BLOCK && b == WHOLE_BLOCKS)
            rows &= 0xFFFF;
        rows &= ~used[b] & ~found;
        pivot[b] = rows & -rows;
        used[b] |= pivot[b];
        found |= nonzero_mask(rows);
    }
    return found & 1;
}

int mayo_solve(uint8_t x[K * O], mvec system[K * O + 1])
{
    mvec *y = &system[K * O];
    struct {
        row_mask pivots[K * O], used;
        mvec step;
        uint8_t entries[IN_WORDS(K * O + 1)];
    } secret;
    ZERO(secret);
    for (size_t c = 0; c <= K * O; c++) {
        EACH_WHOLE_BLOCK(b) mayo_bitslice_block(BLOCK(&system[c], b));
        if (HALF_BLOCK)
            mayo_bitslice_half(HALF(&system[c]));
    }
    mayo_dots(y, system, x, K * O, 1);

    uint32_t rank = 0;
    for (size_t c = 0; c < K * O; c++) {
        uint32_t *pivot = secret.pivots[c];
        rank += choose_pivot(pivot, secret.used, &system[c]);
        /* The row operations that make column c the unit vector e add, to each column, its
         * entry in the pivot row times (column c + e) / pivot. */
        read_row(secret.entries + c, &system[c], K * O + 1 - c, pivot);
        uint8_t inverse = (uint8_t)mayo_invert(secret.entries[c]);
        EACH_BLOCK(b) BLOCK(&system[c], b)[0] ^= pivot[b];
        ZERO(secret.step);
        mayo_multiply(&secret.step, &system[c], inverse);
        /* Columns go k at a time. That may spoil some up to c, which are not read again. */
        for (size_t first = (c + 1) / K * K; first < K * O; first += K)
            mayo_outer_k(&system[first], &secret.step, secret.entries + first, 1);
        mayo_multiply(y, &secret.step, secret.entries[K * O]);
    }
    for (size_t c = 0; c < K * O; c++) {
        read_row(secret.entries, y, 1, secret.pivots[c]);
        x[c] ^= secret.entries[0];
    }
    ZERO(secret);
    return rank == M;
}
