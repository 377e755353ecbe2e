/* Signing's evaluation, which computes each P s_i once and shares it among all the pairs.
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
        vector_group groups[GROUPS_OF(K) + (THROUGH_TRANSPOSE ? 0 : GROUPS_OF(O))];
        uint8_t v_row[IN_WORDS(K)], oil_row[IN_WORDS(O)];
        mvec products[K + O];
        mvec right_v[O][K]; /* the products of v_j^T and `right`, transposed */
        mvec PTv[THROUGH_TRANSPOSE ? V : 1][K];
    } secret;
    mvec *Pv = secret.products;
    mvec *right = Pv + K; /* row r of what v_j^T multiplies: L, P2 or P1 O + P2 */
    size_t group_count = GROUPS_OF(K);
    ZERO(secret);
    mayo_group_vectors(secret.groups, v->s[0], K);
    if (!THROUGH_TRANSPOSE && !key->stored) {
        mayo_group_vectors(secret.groups + group_count, oil->columns[0], O);
        group_count += GROUPS_OF(O);
    }
    for (size_t r = 0; r < V; r++) {
        mayo_read(row, key, P1_ROW(r), V - r);
        mayo_read(right, key, P2_ROW(r), O);
        mayo_gather(secret.v_row, v->s[0], K, r);
        if (THROUGH_TRANSPOSE && !key->stored)
            mayo_outer_k(secret.PTv[r], row, secret.v_row, V - r);
        mayo_zero(Pv, K * sizeof(mvec));
        mayo_multiply_row(secret.products, row, r, secret.groups, group_count);
        mayo_outer_k(U[0], Pv, secret.v_row, K);
        if (!key->stored) {
            for (size_t j = 0; THROUGH_TRANSPOSE && j < K; j++)
                mayo_add(&Pv[j], &secret.PTv[r][j]);
            mayo_gather(secret.oil_row, oil->columns[0], O, r);
            mayo_outer_o(VL[0], Pv, secret.oil_row, K);
        }
        mayo_outer_k(secret.right_v[0], right, secret.v_row, O);
    }
    for (size_t j = 0; j < K; j++)
        for (size_t c = 0; c < O; c++)
            mayo_add(&VL[j][c], &secret.right_v[c][j]);
    mayo_wipe_spills();
    ZERO(secret);
}
