/* The specification's SampleSolution, in constant time, on bitsliced columns.
 *
 * Rows are never moved. A pivot is a mask with one lane set, or none if its column depends on
 * earlier ones, and then the same steps change nothing. So the matrix is neither transposed nor
 * converted again, and the pivot columns are the leftmost independent ones, as specified.
 */
#include "mayo_scheme.h"

typedef uint32_t row_mask[BLOCKS];

static inline uint32_t entry(const mvec *column, const row_mask row)
{
    uint32_t value = 0;
    for (unsigned bit = 0; bit < 4; bit++) {
        uint32_t lane = 0;
        EACH_BLOCK(b) lane |= column->blocks[b][bit] & row[b];
        value |= opaque(-lane) >> 31 << bit;
    }
    return value;
}

/* Choose a row, not yet used, where the column is not zero. Return 1, or 0 if there is none. */
static uint32_t choose_pivot(row_mask pivot, row_mask used, const mvec *column)
{
    uint32_t found = 0;
    EACH_BLOCK(b) {
        const uint32_t *planes = column->blocks[b];
        uint32_t rows = (planes[0] | planes[1] | planes[2] | planes[3]) & ~used[b] & ~found;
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
    } secret;
    ZERO(secret);
    for (size_t c = 0; c <= K * O; c++)
        EACH_BLOCK(b) mayo_bitslice_block(system[c].blocks[b]);
    mayo_dot(y, system, x, K * O);

    uint32_t rank = 0;
    for (size_t c = 0; c < K * O; c++) {
        uint32_t *pivot = secret.pivots[c];
        rank += choose_pivot(pivot, secret.used, &system[c]);
        /* The row operations that make column c the unit vector e add, to each column, its
         * entry in the pivot row times (column c + e) / pivot. */
        uint32_t inverse = mayo_invert(entry(&system[c], pivot));
        EACH_BLOCK(b) system[c].blocks[b][0] ^= pivot[b];
        ZERO(secret.step);
        mayo_multiply(&secret.step, &system[c], inverse);
        for (size_t j = c + 1; j <= K * O; j++)
            mayo_multiply(&system[j], &secret.step, entry(&system[j], pivot));
    }
    for (size_t c = 0; c < K * O; c++)
        x[c] ^= (uint8_t)entry(y, secret.pivots[c]);
    ZERO(secret);
    return rank == M;
}
