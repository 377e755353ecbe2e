/* SHAKE256, FIPS 202. */
#include "mayo_memory.h"
#include "mayo_symmetric.h"

#define RATE 136
#define UNROLLED _Pragma("GCC unroll 5")

extern const uint64_t mayo_keccak_constants[24];

static const uint8_t rho[5][5] = {
    {0, 1, 62, 28, 27},
    {36, 44, 6, 55, 20},
    {3, 10, 43, 25, 39},
    {41, 45, 15, 21, 8},
    {18, 2, 61, 56, 14},
};

static inline uint64_t rotate_left(uint64_t lane, unsigned by)
{
    return lane << by | lane >> (-by & 63);
}

/* Lanes are indexed [y][x]. A row of the output is finished at a time, to spare registers. */
static NOINLINE void keccak_round(uint64_t out[5][5], uint64_t in[5][5], uint64_t constant)
{
    uint64_t C[5], D[5], B[5];
    UNROLLED for (unsigned x = 0; x < 5; x++)
        C[x] = in[0][x] ^ in[1][x] ^ in[2][x] ^ in[3][x] ^ in[4][x];
    UNROLLED for (unsigned x = 0; x < 5; x++)
        D[x] = C[(x + 4) % 5] ^ rotate_left(C[(x + 1) % 5], 1);
    UNROLLED for (unsigned y = 0; y < 5; y++) {
        __asm__("" ::: "memory"); /* reloading a lane is cheaper than spilling it */
        UNROLLED for (unsigned x = 0; x < 5; x++) {
            unsigned source = (x + 3 * y) % 5;
            B[x] = rotate_left(in[x][source] ^ D[source], rho[x][source]);
        }
        UNROLLED for (unsigned x = 0; x < 5; x++)
            out[y][x] = B[x] ^ (~B[(x + 1) % 5] & B[(x + 2) % 5]);
    }
    out[0][0] ^= constant;
}

static void permute(uint64_t state[2][5][5])
{
    for (unsigned round = 0; round < 24; round += 2) {
        keccak_round(state[1], state[0], mayo_keccak_constants[round]);
        keccak_round(state[0], state[1], mayo_keccak_constants[round + 1]);
    }
}

void mayo_shake256(uint8_t *out, size_t out_bytes, const uint8_t *in, size_t in_bytes)
{
    uint64_t state[2][5][5]; /* the sponge, and room for every other round */
    uint8_t *sponge = (uint8_t *)state;
    ZERO(state[0]);
    for (; in_bytes >= RATE; in_bytes -= RATE, in += RATE) {
        for (size_t i = 0; i < RATE; i += 4)
            store_word(sponge + i, load_word(sponge + i) ^ load_word(in + i));
        permute(state);
    }
    ROLLED for (size_t i = 0; i < in_bytes; i++)
        sponge[i] ^= in[i];
    sponge[in_bytes] ^= 0x1F;
    sponge[RATE - 1] ^= 0x80;
    for (size_t done = 0; done < out_bytes; done += RATE) {
        permute(state);
        mayo_copy(out + done, sponge, smaller(RATE, out_bytes - done));
    }
#if !MAYO_VERIFY_ONLY /* which has no secrets */
    ZERO(state);
    mayo_wipe_spills();
#endif
}
