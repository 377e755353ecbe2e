/* The ARM paper's solver: its Algorithm 4 on the first m columns, with the other unknowns zero.
 *
 * Rows stay packed, so that pivots can be read, and each product is converted back.
 */
#include "mayo_scheme.h"

#define ROW_BLOCKS (M / 32 + 1) /* m + 1 elements */

typedef union {
    block blocks[ROW_BLOCKS];
    uint32_t words[4 * ROW_BLOCKS];
    uint8_t bytes[16 * ROW_BLOCKS];
} row;

/* Add `scalar` times a bitsliced row to a packed one, from the block of column i on. */
static void add_multiple(row *sum, const row *a, uint32_t scalar, size_t i, block product)
{
    for (size_t b = i / 32; b < ROW_BLOCKS; b++) {
        product[0] = product[1] = product[2] = product[3] = 0;
        mayo_multiply_block(product, a->blocks[b], scalar);
        mayo_bitslice_block(product);
        for (size_t w = 0; w < 4; w++)
            sum->blocks[b][w] ^= product[w];
    }
}

int mayo_solve(uint8_t x[K * O], mvec system[K * O + 1])
{
    struct {
        row A[M], pivot_row;
        block product;
    } secret;
    row *A = secret.A;
    ZERO(secret);
    for (size_t c = 0; c <= M; c++) {
        const mvec *column = &system[c < M ? c : K * O];
        for (size_t i = 0; i < M; i++)
            A[i].bytes[c / 2] |= (uint8_t)(mayo_nibble(column->bytes, i) << 4 * (c % 2));
    }

    uint32_t solved = 1;
    for (size_t i = 0; i < M; i++) {
        for (size_t j = i + 1; j < M; j++) {
            uint32_t missing = ~nonzero_mask(mayo_nibble(A[i].bytes, i));
            for (size_t w = i / 8; w <= M / 8; w++)
                A[i].words[w] ^= A[j].words[w] & missing;
        }
        uint32_t pivot = mayo_nibble(A[i].bytes, i), inverse = mayo_invert(pivot);
        solved &= nonzero_mask(pivot);
        ZERO(secret.pivot_row);
        for (size_t b = i / 32; b < ROW_BLOCKS; b++) {
            mayo_bitslice_block(A[i].blocks[b]);
            mayo_multiply_block(secret.pivot_row.blocks[b], A[i].blocks[b], inverse);
            for (size_t w = 0; w < 4; w++)
                A[i].blocks[b][w] = secret.pivot_row.blocks[b][w];
            mayo_bitslice_block(A[i].blocks[b]);
        }
        for (size_t j = 0; j < M; j++)
            if (j != i)
                add_multiple(&A[j], &secret.pivot_row, mayo_nibble(A[j].bytes, i), i,
                             secret.product);
    }
    for (size_t c = 0; c < K * O; c++)
        x[c] = c < M ? (uint8_t)mayo_nibble(A[c].bytes, M) : 0;
    ZERO(secret);
    return (int)solved;
}
