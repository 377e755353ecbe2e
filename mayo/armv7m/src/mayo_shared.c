/* Evaluation that computes each P s_i once and shares it among all the pairs.
 *
 * P is read once, a row at a time. Row r gives entry r of every P s_j, and that entry goes at
 * once into every s_i^T (P s_j), so neither P nor the P s_j are ever stored.
 */
#include "mayo_scheme.h"

/* With L = (P1 + P1^T) O + P2, a compact key's v_j^T L is found without L, as
 *     (P1 v_j)^T O + v_j^T (P1 O + P2)     at a cost of o products an entry of P1, or as
 *     (P1 v_j + P1^T v_j)^T O + v_j^T P2   at a cost of k, and the memory for P1^T v_j. */
#define THROUGH_TRANSPOSE (K < O && V * K * MVEC_BYTES <= 64 * 1024)

void mayo_evaluate_vinegar(pair_terms U, mvec VL[K][O], sequence *key, const oil_matrix *oil,
                           const whipped_input *v)
{
    mvec row[V];
    struct {
        mvec Pv[K];
        mvec right[O];       /* row r of what v_j^T multiplies: L, P2 or P1 O + P2 */
        mvec right_v[O][K];  /* those products, transposed */
        mvec PTv[THROUGH_TRANSPOSE ? V : 1][K];
    } secret;
    ZERO(secret);
    for (size_t r = 0; r < V; r++) {
        mayo_read(row, key, P1_ROW(r), V - r);
        mayo_read(secret.right, key, P2_ROW(r), O);
        ZERO(secret.Pv);
        for (size_t j = 0; j < K; j++)
            mayo_dot(&secret.Pv[j], row, &v->s[j][r], V - r);
        mayo_outer_k(U, secret.Pv, v->at[r], K);
        if (!key->stored) {
#if THROUGH_TRANSPOSE
            mayo_outer_k(&secret.PTv[r], row, v->at[r], V - r);
            for (size_t j = 0; j < K; j++)
                mayo_add(&secret.Pv[j], &secret.PTv[r][j]);
#else
            for (size_t c = 0; c < O; c++)
                mayo_dot(&secret.right[c], row, &oil->columns[c][r], V - r);
#endif
            mayo_outer_o(VL, secret.Pv, oil->rows[r], K);
        }
        mayo_outer_k(secret.right_v, secret.right, v->at[r], O);
    }
    for (size_t j = 0; j < K; j++)
        for (size_t c = 0; c < O; c++)
            mayo_add(&VL[j][c], &secret.right_v[c][j]);
    ZERO(secret);
}

void mayo_evaluate_signature(pair_terms U, sequence *key, const uint8_t *P3,
                             const whipped_input *s)
{
    mvec row[N], Ps[K];
    for (size_t r = 0; r < N; r++) {
        if (r < V) {
            mayo_read(row, key, P1_ROW(r), V - r);
            mayo_read(row + V - r, key, P2_ROW(r), O);
        } else {
            mayo_load(row, P3 + TRIANGLE_ROW(O, r - V) * M_BYTES, N - r);
        }
        ZERO(Ps);
        for (size_t j = 0; j < K; j++)
            mayo_public_dot(&Ps[j], row, &s->s[j][r], N - r);
        mayo_outer_k(U, Ps, s->at[r], K);
    }
}
