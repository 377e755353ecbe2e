/* What the steps of the scheme hand to each other. Symbols are the specification's. */
#ifndef MAYO_SCHEME_H
#define MAYO_SCHEME_H

#include "mayo.h"
#include "mayo_field.h"
#include "mayo_symmetric.h"

#define PK_SEED_BYTES 16
#define O_BYTES PACKED(V * O)
#define IN_WORDS(bytes) (((bytes) + 3) / 4 * 4)

/* Where row r of a matrix starts in P1 || P2 || P3, counted in m-vectors. */
#define TRIANGLE_ROW(size, r) ((r) * (2 * (size) + 1 - (r)) / 2)
#define P1_ROW(r) TRIANGLE_ROW(V, r)
#define P2_ROW(r) (P1_ROW(V) + (r) * O)
#define P3_ROW(r) (P2_ROW(V) + TRIANGLE_ROW(O, r))

/* A sequence of m-vectors. For a key it is P1 || P2, or P1 || L in an expanded secret key. */
typedef struct {
    const uint8_t *stored; /* or NULL, for the keystream of `aes` */
    mayo_aes aes;
} sequence;

/* Products with a matrix of scalars need its rows or its columns, so both are kept. */
typedef struct {
    uint8_t columns[O][IN_WORDS(V)];
    uint8_t rows[V][O];
} ALIGNED oil_matrix;

/* The signature's s_0 .. s_(k-1), or the vinegar vectors: s[i][r] is at[r][i]. */
typedef struct {
    uint8_t s[K][IN_WORDS(N)];
    uint8_t at[N][K];
} ALIGNED whipped_input;

/* The term of the pair i < j is U[i][j] + U[j][i], and that of i = j is U[i][i]. */
typedef mvec pair_terms[K][K];

/* mayo_keys.c */
void mayo_open_keystream(sequence *out, const uint8_t key[16], const uint8_t *iv);
void mayo_read(mvec *out, sequence *from, size_t first, size_t count); /* at most n */
void mayo_decode_oil(oil_matrix *oil, const uint8_t bytes[O_BYTES]);
void mayo_expand_seed(sequence *P, oil_matrix *oil, const uint8_t seed[MAYO_SECRET_KEY_BYTES]);

/* mayo_shared.c or mayo_pairwise.c. The outputs start at zero. Row j of VL is v_j^T L. */
void mayo_evaluate_vinegar(pair_terms U, mvec VL[K][O], sequence *key, const oil_matrix *oil,
                           const whipped_input *v);
void mayo_evaluate_signature(pair_terms U, sequence *key, const uint8_t *P3,
                             const whipped_input *s);

/* mayo_whipping.c. Results are packed, and the terms are overwritten. */
void mayo_derive_target(mvec *t, sequence *lambda, const uint8_t *digest_and_salt);
void mayo_add_linear_term(pair_terms U, mvec VL[K][O], sequence *lambda, const oil_matrix *oil,
                          const whipped_input *s);
void mayo_whip_terms(mvec *y, pair_terms U);
void mayo_whip_columns(mvec A[K * O], mvec VL[K][O]);

/* mayo_solve.c or mayo_solve_square.c. The system is A's packed columns, then y; it is
 * overwritten. x comes in as the random vector r. Return whether x is now a solution. */
int mayo_solve(uint8_t x[K * O], mvec system[K * O + 1]);

#endif
