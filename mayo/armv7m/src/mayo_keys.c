/* Key generation and the key expansions. */
#include "mayo_scheme.h"

void mayo_decode_oil(oil_matrix *oil, const uint8_t bytes[O_BYTES])
{
    ZERO(*oil);
    for (size_t r = 0; r < V; r++)
        for (size_t c = 0; c < O; c++)
            oil->columns[c][r] = (uint8_t)mayo_nibble(bytes, r * O + c);
}

/* Also give out the public seed and O's bytes, to a caller who asks. */
static NOINLINE void expand_seed(sequence *P, oil_matrix *oil, const uint8_t *seed,
                                 uint8_t *seed_pk, uint8_t *oil_bytes)
{
    uint8_t S[IN_WORDS(PK_SEED_BYTES + O_BYTES)] ALIGNED;
    mayo_shake256(S, PK_SEED_BYTES + O_BYTES, seed, MAYO_SECRET_KEY_BYTES);
    mayo_open_keystream(P, S, NULL);
    mayo_decode_oil(oil, S + PK_SEED_BYTES);
    if (seed_pk)
        mayo_copy(seed_pk, S, PK_SEED_BYTES);
    if (oil_bytes)
        mayo_copy(oil_bytes, S + PK_SEED_BYTES, O_BYTES);
    ZERO(S);
}

void mayo_expand_seed(sequence *P, oil_matrix *oil, const uint8_t seed[MAYO_SECRET_KEY_BYTES])
{
    expand_seed(P, oil, seed, NULL, NULL);
}

/* P3 = Upper(O^T (P1 O + P2)) */
void mayo_keygen(uint8_t public_key[MAYO_PUBLIC_KEY_BYTES],
                 const uint8_t secret_key[MAYO_SECRET_KEY_BYTES])
{
    sequence P;
    mvec row[V];
    struct {
        oil_matrix oil;
        uint8_t oil_row[IN_WORDS(O)];
        vector_group columns[GROUPS_OF(O)];
        mvec sums[O], P3[O][O];
    } secret;
    ZERO(secret);
    expand_seed(&P, &secret.oil, secret_key, public_key, NULL);
    mayo_group_vectors(secret.columns, secret.oil.columns[0], O);
    for (size_t r = 0; r < V; r++) {
        mayo_read(secret.sums, &P, P2_ROW(r), O);
        mayo_read(row, &P, P1_ROW(r), V - r);
        mayo_multiply_row(secret.sums, row, r, secret.columns, GROUPS_OF(O));
        mayo_gather(secret.oil_row, secret.oil.columns[0], O, r);
        mayo_outer_o(secret.P3[0], secret.sums, secret.oil_row, O);
    }
    uint8_t *out = public_key + PK_SEED_BYTES;
    for (size_t i = 0; i < O; i++)
        for (size_t j = i; j < O; j++, out += M_BYTES) {
            if (j > i)
                mayo_add(&secret.P3[i][j], &secret.P3[j][i]);
            mayo_encode(out, &secret.P3[i][j]);
        }
    ZERO(secret);
    mayo_wipe_spills();
}

/* Copy m-vectors as they are encoded, but for an odd m's padding nibble, which becomes zero. */
static void copy_vectors(uint8_t *out, const uint8_t *encoded, size_t count)
{
    mayo_copy(out, encoded, count * M_BYTES);
    for (size_t i = 1; M % 2 && i <= count; i++)
        out[i * M_BYTES - 1] &= 15;
}

static NOINLINE void store_keystream(uint8_t *out, sequence *P, size_t count)
{
    uint32_t buffer[KEYSTREAM_WORDS(N * M_BYTES)];
    for (size_t first = 0; first < count; first += N) {
        size_t offset = first * M_BYTES, now = smaller(N, count - first);
        const uint8_t *encoded = mayo_keystream(&P->aes, 0, buffer, offset, now * M_BYTES);
        copy_vectors(out + offset, encoded, now);
    }
}

/* L = (P1 + P1^T) O + P2 takes the place of P2. Row r of P1 adds to the rows of L from r on. */
void mayo_expand_secret_key(uint8_t expanded[MAYO_EXPANDED_SECRET_KEY_BYTES],
                            const uint8_t secret_key[MAYO_SECRET_KEY_BYTES])
{
    uint8_t *matrices = expanded + MAYO_SECRET_KEY_BYTES + O_BYTES;
    sequence P;
    mvec row[V];
    struct {
        oil_matrix oil;
        uint8_t oil_row[IN_WORDS(O)];
        mvec L[V][O];
    } secret;
    ZERO(secret);
    mayo_copy(expanded, secret_key, MAYO_SECRET_KEY_BYTES);
    expand_seed(&P, &secret.oil, secret_key, NULL, expanded + MAYO_SECRET_KEY_BYTES);
    store_keystream(matrices, &P, P2_ROW(V));
    mayo_load(secret.L[0], matrices + P2_ROW(0) * M_BYTES, V * O);
    for (size_t r = 0; r < V; r++) {
        mayo_load(row, matrices + P1_ROW(r) * M_BYTES, V - r);
        mayo_dots(secret.L[r], row, &secret.oil.columns[0][r], V - r, O);
        mayo_gather(secret.oil_row, secret.oil.columns[0], O, r);
        mayo_outer_o(secret.L[r], row, secret.oil_row, V - r);
        for (size_t c = 0; c < O; c++)
            mayo_encode(matrices + (P2_ROW(r) + c) * M_BYTES, &secret.L[r][c]);
    }
    ZERO(secret);
    mayo_wipe_spills();
}

void mayo_expand_public_key(uint8_t expanded[MAYO_EXPANDED_PUBLIC_KEY_BYTES],
                            const uint8_t public_key[MAYO_PUBLIC_KEY_BYTES])
{
    sequence P;
    mayo_open_keystream(&P, public_key, NULL);
    store_keystream(expanded, &P, P2_ROW(V));
    copy_vectors(expanded + P3_ROW(0) * M_BYTES, public_key + PK_SEED_BYTES, TRIANGLE_ROW(O, O));
}
