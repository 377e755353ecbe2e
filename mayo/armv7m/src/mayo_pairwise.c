/* The ARM paper's evaluation: one pass over an expanded key for each of the k (k + 1) / 2 pairs.
 * Algorithm numbers are that paper's.
 */
#include "mayo_scheme.h"

extern const uint8_t mayo_products[16][16];

/* mayo_convert.S */
typedef void encoded_dot_kernel(uint32_t *sum, const uint8_t *encoded, const uint8_t *scalars,
                                size_t count, size_t stride);
encoded_dot_kernel mayo_encoded_dot_block, mayo_encoded_dot_last_block;

/* sum += scalars[j] vectors[j] for j < count, for vectors in a key, `stride` bytes apart */
static inline void encoded_dot(mvec *sum, const uint8_t *encoded, const uint8_t *scalars,
                               size_t count, size_t stride)
{
    EACH_WHOLE_BLOCK(b)
        (b + 1 < BLOCKS ? mayo_encoded_dot_block : mayo_encoded_dot_last_block)(
            BLOCK(sum, b), encoded + b * (MAYO_BITSLICED_KEYS ? 4 : 16), scalars, count, stride);
}

/* A sum of encoded m-vectors for each value of the monomial. */
typedef uint8_t buckets[16][IN_WORDS(M_BYTES)];

static inline void add_to_bucket(uint8_t *bucket, const uint8_t *encoded)
{
    size_t i = 0;
    _Pragma("GCC unroll 32") for (; i + 4 <= M_BYTES; i += 4)
        store_word(bucket + i, load_word(bucket + i) ^ load_word(encoded + i));
    for (; i < M_BYTES; i++)
        bucket[i] ^= encoded[i];
}

/* Sort the coefficients of x_i x_j, from <= j < to, by their monomial. */
static NOINLINE void sort_row(buckets sums, const uint8_t *encoded, const uint8_t *x,
                              const uint8_t *y, size_t i, size_t from, size_t to)
{
    const uint8_t *times_xi = mayo_products[x[i]];
    if (y) {
        const uint8_t *times_yi = mayo_products[y[i]];
        for (size_t j = from; j < to; j++, encoded += M_BYTES) {
            uint32_t t = times_xi[y[j]] ^ times_yi[x[j]];
            if (t)
                add_to_bucket(sums[t], encoded);
        }
    } else if (x[i]) {
        for (size_t j = from; j < to; j++, encoded += M_BYTES)
            if (x[j])
                add_to_bucket(sums[times_xi[x[j]]], encoded);
    }
}

/* EvalLeak (Algorithm 5) if y is NULL, else EvalPolarLeak (Algorithm 6). With no P3, the map
 * is P1's alone. */
static void evaluate_variable_time(mvec *out, const uint8_t *P, const uint8_t *P3,
                                   const uint8_t *x, const uint8_t *y)
{
    static const uint8_t weights[14] = {2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
    buckets sums ALIGNED;
    ZERO(sums);
    for (size_t i = 0; i < V; i++) {
        sort_row(sums, P + P1_ROW(i) * M_BYTES, x, y, i, i, V);
        if (P3)
            sort_row(sums, P + P2_ROW(i) * M_BYTES, x, y, i, V, N);
    }
    for (size_t i = V; P3 && i < N; i++)
        sort_row(sums, P3 + TRIANGLE_ROW(O, i - V) * M_BYTES, x, y, i, i, N);
    mayo_load(out, sums[1], 1);
    encoded_dot(out, sums[2], weights, sizeof weights, sizeof sums[0]);
}

/* out += x^T P1 y. It is EvalConst (Algorithm 5) for x = y, and half of EvalPolarConst. */
static void add_bilinear(mvec *out, const uint8_t *P1, const uint8_t *x, const uint8_t *y)
{
    mvec acc;
    for (size_t i = 0; i < V; i++) {
        ZERO(acc);
        encoded_dot(&acc, P1 + P1_ROW(i) * M_BYTES, y + i, V - i, M_BYTES);
        mayo_multiply(out, &acc, x[i]);
    }
    ZERO(acc);
}

void mayo_evaluate_vinegar(pair_terms U, mvec VL[K][O], sequence *key, const oil_matrix *oil,
                           const whipped_input *v)
{
    const uint8_t *P1 = key->stored, *L = key->stored + P2_ROW(0) * M_BYTES;
    (void)oil;
    for (size_t i = 0; i < K; i++) {
        for (size_t c = 0; c < O; c++) /* Algorithm 3 */
            encoded_dot(&VL[i][c], L + c * M_BYTES, v->s[i], V, O * M_BYTES);
        for (size_t j = i; j < K; j++) {
            if (MAYO_LEAKY_SIGNING) {
                evaluate_variable_time(&U[i][j], P1, NULL, v->s[i], j > i ? v->s[j] : NULL);
            } else {
                add_bilinear(&U[i][j], P1, v->s[i], v->s[j]);
                if (j > i)
                    add_bilinear(&U[i][j], P1, v->s[j], v->s[i]);
            }
        }
    }
}

void mayo_evaluate_signature(pair_terms U, sequence *key, const uint8_t *P3,
                             const uint8_t *signature)
{
    whipped_input s;
    mayo_unpack_signature(&s, signature);
    for (size_t i = 0; i < K; i++)
        for (size_t j = i; j < K; j++)
            evaluate_variable_time(&U[i][j], key->stored, P3, s.s[i], j > i ? s.s[j] : NULL);
}
