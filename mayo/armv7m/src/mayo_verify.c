/* MAYO.Verify. All its inputs are public, so it need not take constant time. */
#include "mayo_scheme.h"

static int verify(sequence *key, const uint8_t *P3, const uint8_t *signature,
                  size_t signature_bytes, const uint8_t *message, size_t message_bytes)
{
    if (signature_bytes != MAYO_SIGNATURE_BYTES)
        return -1;

    uint8_t hashed[MAYO_DIGEST_BYTES + MAYO_SALT_BYTES];
    mayo_shake256(hashed, MAYO_DIGEST_BYTES, message, message_bytes);
    mayo_copy(hashed + MAYO_DIGEST_BYTES, signature + PACKED(N * K), MAYO_SALT_BYTES);
    mvec t, y;
    sequence lambda;
    mayo_derive_target(&t, &lambda, hashed);

    whipped_input s;
    for (size_t i = 0; i < K; i++)
        for (size_t r = 0; r < N; r++)
            s.s[i][r] = s.at[r][i] = (uint8_t)mayo_nibble(signature, i * N + r);

    pair_terms U;
    ZERO(U);
    ZERO(y);
    mayo_evaluate_signature(U, key, P3, &s);
    if (MAYO_LINEAR_TERM)
        mayo_add_linear_term(U, NULL, &lambda, NULL, &s);
    mayo_whip_terms(&y, U);

    uint32_t difference = 0;
    for (size_t w = 0; w < 4 * BLOCKS; w++)
        difference |= y.words[w] ^ t.words[w];
    return difference ? -1 : 0;
}

int mayo_verify_expanded(const uint8_t expanded[MAYO_EXPANDED_PUBLIC_KEY_BYTES],
                         const uint8_t *signature, size_t signature_bytes,
                         const uint8_t *message, size_t message_bytes)
{
    sequence key;
    key.stored = expanded;
    const uint8_t *P3 = expanded + P3_ROW(0) * M_BYTES;
    return verify(&key, P3, signature, signature_bytes, message, message_bytes);
}

int mayo_verify(const uint8_t public_key[MAYO_PUBLIC_KEY_BYTES],
                const uint8_t *signature, size_t signature_bytes,
                const uint8_t *message, size_t message_bytes)
{
#if MAYO_PAIRWISE
    uint8_t expanded[MAYO_EXPANDED_PUBLIC_KEY_BYTES] ALIGNED;
    mayo_expand_public_key(expanded, public_key);
    return mayo_verify_expanded(expanded, signature, signature_bytes, message, message_bytes);
#else
    sequence key;
    mayo_open_keystream(&key, public_key, NULL);
    const uint8_t *P3 = public_key + PK_SEED_BYTES;
    return verify(&key, P3, signature, signature_bytes, message, message_bytes);
#endif
}
