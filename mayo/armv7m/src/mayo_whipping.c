/* The whipped equation: its target, its linear term, and the emulsifiers z^Z[i][j] mod f(z). */
#include "mayo_scheme.h"

static const uint16_t Z[K][K] = MAYO_SCHEDULE;
static const uint8_t f_tail[] = MAYO_F_TAIL;

/* A packed polynomial in z, not yet reduced. Two spare words take what shifts push out. */
#define WIDE_ELEMENTS (M + MAYO_LARGEST_EXPONENT)
typedef uint32_t wide_polynomial[WIDE_ELEMENTS / 8 + 2];

static inline void add_word_at(wide_polynomial sum, size_t position, uint32_t word)
{
    unsigned shift = 4 * (position % 8);
    sum[position / 8] ^= word << shift;
    sum[position / 8 + 1] ^= word >> 1 >> (31 - shift);
}

/* sum += z^exponent a */
static NOINLINE void add_shifted(wide_polynomial sum, const mvec *a, size_t exponent)
{
    unsigned shift = 4 * (exponent % 8);
    uint32_t *out = sum + exponent / 8, carry = 0;
    for (size_t w = 0; w < (M + 7) / 8; w++) {
        uint32_t word = a->words[w];
        *out++ ^= word << shift | carry;
        carry = word >> 1 >> (31 - shift);
    }
    *out ^= carry;
}

/* Replace z^m by f's tail, from the top down: a word at a time, or less if the tail is so long
 * that the replacement would reach the coefficients being replaced. This clears `sum`. */
static NOINLINE void reduce(mvec *out, wide_polynomial sum)
{
    const size_t widest = smaller(8, M + 1 - sizeof f_tail);
    for (size_t top = WIDE_ELEMENTS; top > M;) {
        size_t width = smaller(widest, top - M);
        top -= width;
        unsigned shift = 4 * (top % 8);
        uint32_t high = sum[top / 8] >> shift | sum[top / 8 + 1] << 1 << (31 - shift);
        high &= UINT32_MAX >> (32 - 4 * width);
        _Pragma("GCC unroll 8") for (size_t j = 0; j < sizeof f_tail; j++)
            if (f_tail[j])
                add_word_at(sum, top - M + j, mayo_scale_word(high, f_tail[j]));
    }
    for (size_t w = 0; w < (M + 7) / 8; w++)
        out->words[w] = sum[w];
    mayo_trim(out);
    mayo_zero(sum, sizeof(wide_polynomial));
}

void mayo_whip_terms(mvec *y, pair_terms U)
{
    wide_polynomial sum;
    ZERO(sum);
    for (size_t i = 0; i < K; i++)
        for (size_t j = i; j < K; j++) {
            if (j > i)
                mayo_add(&U[i][j], &U[j][i]);
            mayo_pack(&U[i][j]);
            add_shifted(sum, &U[i][j], Z[i][j]);
        }
    reduce(y, sum);
}

void mayo_whip_columns(mvec A[K * O], mvec VL[K][O])
{
    wide_polynomial sum;
    ZERO(sum);
    for (size_t c = 0; c < O; c++) {
        for (size_t j = 0; j < K; j++)
            mayo_pack(&VL[j][c]);
        for (size_t i = 0; i < K; i++) {
            for (size_t j = 0; j < K; j++)
                add_shifted(sum, &VL[j][c], Z[i][j]);
            reduce(&A[i * O + c], sum);
        }
    }
}

void mayo_derive_target(mvec *t, sequence *lambda, const uint8_t *digest_and_salt)
{
    uint8_t stream[M_BYTES + 32];
    mayo_shake256(stream, M_BYTES + (MAYO_LINEAR_TERM ? 32 : 0), digest_and_salt,
                  MAYO_DIGEST_BYTES + MAYO_SALT_BYTES);
    ZERO(*t);
    mayo_copy(t->bytes, stream, M_BYTES);
    mayo_trim(t);
    if (MAYO_LINEAR_TERM)
        mayo_open_keystream(lambda, stream + M_BYTES, stream + M_BYTES + 16);
}

/* Round 3's term in s_i has the emulsifier of the pair (0, i). Verification passes no oil. */
void mayo_add_linear_term(pair_terms U, mvec VL[K][O], sequence *lambda, const oil_matrix *oil,
                          const whipped_input *s)
{
    mvec vectors[N];
    mayo_read(vectors, lambda, 0, N);
    for (size_t i = 0; i < K; i++)
        mayo_dot(&U[0][i], vectors, s->s[i], oil ? V : N);
    for (size_t c = 0; oil && c < O; c++) {
        mayo_dot(&VL[0][c], vectors, oil->columns[c], V);
        mayo_add(&VL[0][c], &vectors[V + c]);
    }
}
