/* Conversions of m-vectors, away from the inner loops. */
#include "mayo_field.h"

void mayo_trim(mvec *a)
{
    for (size_t w = M / 8; w < MVEC_WORDS; w++)
        a->words[w] &= w == M / 8 ? (1u << 4 * (M % 8)) - 1 : 0;
}

#if MAYO_BITSLICED_KEYS

/* Round 1 keeps element j at bit j of each plane, where Algorithm 7 interleaves four words. */
static void pack_block(block a)
{
    const uint32_t planes[4] = {a[0], a[1], a[2], a[3]};
    for (unsigned w = 0; w < 4; w++) {
        a[w] = 0;
        for (unsigned bit = 0; bit < 4; bit++) {
            uint32_t bits = planes[bit] >> 8 * w & 255;
            bits = (bits | bits << 12) & 0x000F000F;
            bits = (bits | bits << 6) & 0x03030303;
            a[w] |= ((bits | bits << 3) & 0x11111111) << bit;
        }
    }
}

void mayo_encode(uint8_t out[M_BYTES], mvec *a)
{
    for (size_t bit = 0; bit < 4; bit++)
        for (size_t i = 0; i < M / 8; i++)
            *out++ = (uint8_t)(BLOCK(a, i / 4)[bit] >> 8 * (i % 4));
}

#else

#define pack_block mayo_bitslice_block

void mayo_encode(uint8_t out[M_BYTES], mvec *a)
{
    mayo_pack(a);
    mayo_copy(out, a->bytes, M_BYTES);
}

#endif

void mayo_pack(mvec *a)
{
    EACH_WHOLE_BLOCK(b) pack_block(BLOCK(a, b));
    if (HALF_BLOCK)
        mayo_pack_half(HALF(a));
    mayo_trim(a);
}
