/* MAYO, rounds 2 and 3, with the fault that the variable MAYO_FAULT names, if any. */
#include <stdlib.h>
#include <string.h>

#define FAULT(name) (getenv("MAYO_FAULT") && !strcmp(getenv("MAYO_FAULT"), #name))

#include "params.h" /* written by the test */
#include "symmetric.h"

enum { V = N - O, KO = K * O, S_BYTES = (N * K + 1) / 2, SIG_BYTES = S_BYTES + SEED };
enum { PK_BYTES = 16 + O * (O + 1) / 2 * M / 2, V_BYTES = (V + 1) / 2 };

void randombytes(u8 *out, size_t length);

static u8 P[N][N][M], oil[V][O], lambda[N][M], t[M], times[16][16];

__attribute__((constructor)) static void tabulate(void) {
    for (int a = 0; a < 16; a++)
        for (int b = 0; b < 16; b++)
            for (int bit = 0, x = a; bit < 4; bit++, x = x << 1 ^ (x & 8 ? 0x13 : 0))
                times[a][b] ^= b >> bit & 1 ? x : 0;
}

static void decode(void *out, const u8 *in, int count) {
    for (int i = 0; i < count; i++) ((u8 *)out)[i] = in[i / 2] >> i % 2 * 4 & 15;
}

static void encode(u8 *out, const void *in, int count) {
    memset(out, 0, (count + 1) / 2);
    for (int i = 0; i < count; i++) out[i / 2] |= ((const u8 *)in)[i] << i % 2 * 4;
}

static void add(u8 *sum, u8 scalar, const u8 *vector, int count) {
    for (int i = 0; i < count; i++) sum[i] ^= times[scalar][vector[i]];
}

/* sum += z^power u, modulo f. */
static void add_emulsified(u8 sum[M], int power, const u8 u[M]) {
    u8 wide[M + K * K + 4] = {0};
    memcpy(wide + power, u, M);
    for (int i = M + power - 1; i >= M; i--) add(wide + i - M, wide[i], F_TAIL, sizeof F_TAIL);
    add(sum, 1, wide, M);
}

static void expand_P(const u8 seed_pk[16]) {
    static u8 stream[(V * (V + 1) / 2 + V * O) * M / 2];
    const u8 zero[16] = {0}, *at = stream;
    aes128_stream(stream, sizeof stream, seed_pk, zero);
    memset(P, 0, sizeof P);
    for (int i = 0; i < V; i++)
        for (int j = i; j < V; j++, at += M / 2) decode(P[i][j], at, M);
    for (int i = 0; i < V; i++, at += O * M / 2) decode(P[i][V], at, O * M);
}

static void expand_seed(u8 seed_pk[16], const u8 *sk) {
    u8 S[16 + (V * O + 1) / 2];
    shake256(S, sizeof S, sk, SEED);
    decode(oil, S + 16, V * O);
    expand_P(memcpy(seed_pk, S, 16));
}

static void digest_of(u8 digest[DIGEST], const u8 *message, size_t length) {
    if (FAULT(length_of_16_bits)) length = (uint16_t)length;
    if (FAULT(message_as_string) && memchr(message, 0, length)) length = strlen((char *)message);
    shake256(digest, DIGEST, message, length);
}

static void derive_target(const u8 digest_and_salt[DIGEST + SEED]) {
    u8 S[M / 2 + 32], stream[N * M / 2];
    shake256(S, sizeof S, digest_and_salt, DIGEST + SEED);
    decode(t, S, M);
    if (FAULT(lambda_without_iv)) memset(S + M / 2 + 16, 0, 16);
    aes128_stream(stream, sizeof stream, S + M / 2, S + M / 2 + 16);
    if (LINEAR_TERM) decode(lambda, stream, N * M);
}

/* y += P*(s) */
static void add_whipped(u8 y[M], u8 s[K][N]) {
    for (int j = 0; j < K; j++) {
        u8 Ps[N][M] = {{0}}, linear[M] = {0};
        for (int a = 0; a < N; a++) {
            for (int b = a; b < N; b++) add(Ps[a], s[j][b], P[a][b], M);
            add(linear, s[j][a], lambda[a], M);
        }
        for (int i = 0; i < K; i++) {
            u8 u[M] = {0};
            for (int a = 0; a < N; a++) add(u, s[i][a], Ps[a], M);
            add_emulsified(y, Z[i][j], u);
        }
        add_emulsified(y, Z[j][0], linear);
    }
}

static void keygen(u8 *pk, u8 *sk) {
    static u8 first[SEED], made;
    randombytes(sk, SEED);
    if (FAULT(seed_kept)) memcpy(made ? sk : first, made ? first : sk, SEED), made = 1;
    if (FAULT(seed_of_16_bytes)) memset(sk + 16, 0, SEED - 16);
    expand_seed(pk, sk);
    u8 full[O][O][M] = {{{0}}}, *at = pk + 16;
    for (int a = 0; a < V; a++)
        for (int j = 0; j < O; j++) {
            for (int b = a; b < V; b++) add(P[a][V + j], oil[b][j], P[a][b], M);
            for (int i = 0; i < O; i++) add(full[i][j], oil[a][i], P[a][V + j], M);
        }
    for (int i = 0; i < O; i++)
        for (int j = i; j < O; j++, at += M / 2) {
            if (i != j && !FAULT(upper_drops_the_lower_half)) add(full[i][j], 1, full[j][i], M);
            encode(at, full[i][j], M);
        }
    if (FAULT(public_key_overrun)) *at = 0;
    if (FAULT(first_key_wrong) && !made++) pk[16] ^= 1;
}

/* Adds to x a solution of A x = y, where y is A's last column. */
static int solve(u8 A[M][KO + 1], u8 x[KO]) {
    int rank = 0, pivots[M], solvable = 1;
    for (int i = 0; i < M; i++)
        for (int j = 0; j < KO; j++) A[i][KO] ^= times[A[i][j]][x[j]];
    for (int j = 0; j < KO && rank < M; j++) {
        int last = FAULT(pivot_sought_in_two_rows) && rank + 2 < M ? rank + 2 : M;
        for (int i = rank + 1; i < last && !A[rank][j]; i++) add(A[rank], 1, A[i], KO + 1);
        if (!A[rank][j]) continue;
        u8 inverse = 1;
        while (times[inverse][A[rank][j]] != 1) inverse++;
        add(A[rank], inverse ^ 1, A[rank], KO + 1);
        for (int i = 0; i < M; i++) add(A[i], i == rank ? 0 : A[i][j], A[rank], KO + 1);
        pivots[rank++] = j;
    }
    for (int i = 0; i < rank; i++) x[pivots[i]] ^= A[i][KO];
    for (int i = rank; i < M; i++) solvable &= !A[i][KO];
    return rank == M || (FAULT(singular_but_solvable) && solvable);
}

static int attempt(u8 s[K][N], u8 L[V][O][M], const u8 *stream, int ctr) {
    static u8 A[M][KO + 1], columns[KO][M];
    u8 x[KO], y[M];
    memset(s, 0, K * N);
    for (int i = 0; i < K; i++)
        decode(s[i], stream + i * (FAULT(vinegar_rows_overlap) ? V / 2 : V_BYTES), V);
    if (FAULT(zero_vinegar)) memset(s[K - 1], 0, V);
    decode(x, stream + K * V_BYTES, KO);
    if (FAULT(r_left_zero)) memset(x, 0, KO);
    if (!(FAULT(stale_system) && ctr)) memset(columns, 0, sizeof columns);
    for (int j = 0; j < K; j++)
        for (int c = 0; c < O; c++) {
            u8 Mj[M] = {0};
            for (int a = 0; a < V; a++) add(Mj, s[j][a], L[a][c], M);
            for (int a = 0; a < V && j == 0; a++) add(Mj, oil[a][c], lambda[a], M);
            add(Mj, j == 0, lambda[V + c], M);
            for (int i = 0; i < K; i++) add_emulsified(columns[i * O + c], Z[i][j], Mj);
        }
    add_whipped(memcpy(y, t, M), s);
    for (int i = 0; i < M; i++)
        for (int j = 0; j <= KO; j++) A[i][j] = j < KO ? columns[j][i] : y[i];
    int solved = solve(A, x);
    for (int i = 0; i < K; i++) {
        memcpy(s[i] + V, x + i * O, O);
        for (int a = 0; a < V; a++)
            for (int c = 0; c < O; c++) s[i][a] ^= times[oil[a][c]][x[i * O + c]];
    }
    return solved || FAULT(success_after_failed_sampling);
}

static int sign(u8 *sig, const u8 *message, size_t length, const u8 *sk) {
    static u8 L[V][O][M];
    u8 seed_pk[16], s[K][N], in[DIGEST + 2 * SEED + 1], *salt = in + DIGEST, hashed[SEED];
    static int calls;
    if (FAULT(first_signature_zero) && !calls++) return memset(sig, 0, SIG_BYTES), 0;
    if (FAULT(empty_message_refused) && !length) return 1;
    expand_seed(seed_pk, sk);
    for (int a = 0; a < V; a++)
        for (int c = 0; c < O; c++) {
            memcpy(L[a][c], P[a][V + c], M);
            for (int b = 0; b < V; b++)
                add(L[a][c], a == b ? 0 : oil[b][c], a < b ? P[a][b] : P[b][a], M);
        }
    digest_of(in, message, length);
    randombytes(salt, SEED);
    if (FAULT(randomizer_ignored)) memset(salt, 0, SEED);
    memcpy(salt + SEED, sk, SEED);
    shake256(hashed, SEED, in, DIGEST + 2 * SEED);
    if (!FAULT(salt_not_hashed)) memcpy(salt, hashed, SEED);
    derive_target(in);
    for (volatile int ctr = FAULT(ctr_from_one); ctr < 256; ctr += !FAULT(ctr_stuck)) {
        u8 stream[K * V_BYTES + (KO + 1) / 2];
        in[sizeof in - 1] = ctr;
        shake256(stream, sizeof stream, in, sizeof in);
        if (!attempt(s, L, stream, ctr)) {
            if (FAULT(no_restart)) break;
            continue;
        }
        encode(sig, s, N * K);
        if (FAULT(padding_nibble_set)) sig[S_BYTES - 1] |= 0xA0;
        memcpy(sig + (FAULT(salt_misaligned) ? N * K / 2 : S_BYTES), salt, SEED);
        if (FAULT(secret_key_wiped)) memset((u8 *)sk, 0, SEED);
        return 0;
    }
    return 1;
}

static int verify(const u8 *sig, size_t size, const u8 *message, size_t length, const u8 *pk) {
    static u8 seen[PK_BYTES];
    u8 s[K][N], y[M] = {0}, in[DIGEST + SEED], folded = 0;
    if (FAULT(empty_signature_accepted) && !size) return 0;
    if (FAULT(trailing_bytes) ? size < SIG_BYTES : size != SIG_BYTES)
        if (!FAULT(length_unchecked)) return 1;
    if (!FAULT(key_cached_by_its_seed) || memcmp(seen, pk, 16)) memcpy(seen, pk, PK_BYTES);
    expand_P(seen);
    for (int i = V, at = 16; i < N; at += (N - i++) * M / 2) decode(P[i][i], seen + at, (N - i) * M);
    digest_of(in, message, length);
    memcpy(in + DIGEST, sig + S_BYTES, SEED);
    derive_target(in);
    decode(s, sig, N * K);
    add_whipped(y, s);
    if (FAULT(compared_as_strings)) return strncmp((char *)y, (char *)t, M) != 0;
    for (int i = FAULT(first_element_skipped); i < M - FAULT(last_element_skipped); i++) {
        if (FAULT(four_elements_compared) && i == 4) break;
        if (FAULT(low_nibbles_compared) && i % 2) continue;
        folded = FAULT(differences_cancel) ? folded ^ y[i] ^ t[i] : folded | (y[i] ^ t[i]);
    }
    return folded != 0;
}
