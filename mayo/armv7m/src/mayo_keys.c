/* Key generation, the key expansions, and reading a key a row at a time. */
#include "mayo_scheme.h"

void mayo_open_keystream(sequence *out, const uint8_t key[16], const uint8_t *iv)
{
    out->stored = NULL;
    mayo_aes_init(&out->aes, key, iv);
}

NOINLINE void mayo_read(mvec *out, sequence *from, size_t first, size_t count)
{
    uint32_t buffer[KEYSTREAM_WORDS(N * M_BYTES)];
    if (from->stored)
        mayo_load(out, from->stored + first * M_BYTES, count);
    else
        mayo_load(out, mayo_keystream(&from->aes, buffer, first * M_BYTES, count * M_BYTES), count);
}

void mayo_decode_oil(oil_matrix *oil, const uint8_t bytes[O_BYTES])
{
    ZERO(*oil);
    for (size_t r = 0; r < V; r++)
        for (size_t c = 0; c < O; c++)
            oil->rows[r][c] = oil->columns[c][r] = (uint8_t)mayo_nibble(bytes, r * O + c);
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

/* Add row r of P1 O + P2 to `sums`, and leave that of P1 in `row`. */
static void add_oil_row(mvec sums[O], mvec row[N], sequence *P, const oil_matrix *oil, size_t r)
{
    mayo_read(row, P, P2_ROW(r), O);
    for (size_t c = 0; c < O; c++)
        mayo_add(&sums[c], &row[c]);
    mayo_read(row, P, P1_ROW(r), V - r);
    for (size_t c = 0; c < O; c++)
        mayo_dot(&sums[c], row, &oil->columns[c][r], V - r);
}

/* P3 = Upper(O^T (P1 O + P2)) */
void mayo_keygen(uint8_t public_key[MAYO_PUBLIC_KEY_BYTES],
                 const uint8_t secret_key[MAYO_SECRET_KEY_BYTES])
{
    sequence P;
    mvec row[N];
    struct {
        oil_matrix oil;
        mvec sums[O], P3[O][O];
    } secret;
    ZERO(secret);
    expand_seed(&P, &secret.oil, secret_key, public_key, NULL);
    for (size_t r = 0; r < V; r++) {
        ZERO(secret.sums);
        add_oil_row(secret.sums, row, &P, &secret.oil, r);
        mayo_outer_o(secret.P3, secret.sums, secret.oil.rows[r], O);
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
        copy_vectors(out + offset, mayo_keystream(&P->aes, buffer, offset, now * M_BYTES), now);
    }
}

/* L = (P1 + P1^T) O + P2 takes the place of P2. Row r of P1 adds to the rows of L from r on. */
void mayo_expand_secret_key(uint8_t expanded[MAYO_EXPANDED_SECRET_KEY_BYTES],
                            const uint8_t secret_key[MAYO_SECRET_KEY_BYTES])
{
    uint8_t *matrices = expanded + MAYO_SECRET_KEY_BYTES + O_BYTES;
    sequence P;
    mvec row[N];
    struct {
        oil_matrix oil;
        mvec L[V][O];
    } secret;
    ZERO(secret);
    mayo_copy(expanded, secret_key, MAYO_SECRET_KEY_BYTES);
    expand_seed(&P, &secret.oil, secret_key, NULL, expanded + MAYO_SECRET_KEY_BYTES);
    store_keystream(matrices, &P, P2_ROW(V));
    P.stored = matrices;
    for (size_t r = 0; r < V; r++) {
        add_oil_row(secret.L[r], row, &P, &secret.oil, r);
        mayo_outer_o(&secret.L[r], row, secret.oil.rows[r], V - r);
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
