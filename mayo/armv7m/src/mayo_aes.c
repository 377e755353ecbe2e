/* The AES key schedule, and the work that 256 consecutive counters share. */
#include "mayo_memory.h"
#include "mayo_symmetric.h"

extern const uint32_t mayo_aes_table[256];
void mayo_aes_blocks(uint32_t *out, const void *rounds, uint32_t first, uint32_t end);

static uint32_t rotate_left(uint32_t word, unsigned by)
{
    return word << by | word >> (-by & 31);
}

/* What the byte in this row of a column adds to its column of the next round. */
static uint32_t lookup(uint32_t column, unsigned row)
{
    return rotate_left(mayo_aes_table[column >> 8 * row & 255], 8 * row);
}

static uint32_t sub_word(uint32_t word)
{
    uint32_t result = 0;
    for (unsigned shift = 0; shift < 32; shift += 8)
        result |= (mayo_aes_table[word >> shift & 255] >> 8 & 255) << shift;
    return result;
}

static uint32_t *round_key(mayo_aes *aes, unsigned round)
{
    return round < 3 ? aes->early_keys[round] : aes->rounds.keys[round - 3];
}

void mayo_aes_init(mayo_aes *aes, const uint8_t key[16], const uint8_t *iv)
{
    for (unsigned c = 0; c < 4; c++) {
        aes->iv[c] = iv ? load_word(iv + 4 * c) : 0;
        aes->early_keys[0][c] = load_word(key + 4 * c);
    }
    uint32_t constant = 1;
    for (unsigned round = 1; round <= 10; round++) {
        const uint32_t *previous = round_key(aes, round - 1);
        uint32_t word = sub_word(rotate_left(previous[3], 24)) ^ constant;
        for (unsigned c = 0; c < 4; c++)
            round_key(aes, round)[c] = word ^= previous[c];
        constant = constant << 1 ^ (constant >> 7) * 0x11B;
    }
    aes->run = UINT32_MAX;
}

static void prepare_run(mayo_aes *aes, uint32_t run)
{
    uint32_t input[4], first[4];
    for (unsigned c = 0; c < 4; c++)
        input[c] = aes->iv[c] ^ aes->early_keys[0][c];
    input[3] ^= __builtin_bswap32(run << 8);
    for (unsigned c = 0; c < 4; c++) {
        first[c] = aes->early_keys[1][c];
        for (unsigned row = 0; row < 4; row++)
            if (c != 0 || row != 3)
                first[c] ^= lookup(input[(c + row) % 4], row);
    }
    for (unsigned c = 0; c < 4; c++) {
        aes->rounds.round_2[c] = aes->early_keys[2][c];
        for (unsigned row = 0; row < 4; row++)
            if ((c + row) % 4 != 0)
                aes->rounds.round_2[c] ^= lookup(first[(c + row) % 4], row);
    }
    aes->rounds.last_byte = input[3] >> 24;
    aes->rounds.round_1 = first[0];
    aes->run = run;
}

const uint8_t *mayo_keystream(mayo_aes *aes, uint32_t *buffer, size_t offset, size_t bytes)
{
    uint32_t *out = buffer;
    for (size_t next = offset / 16, end = (offset + bytes + 15) / 16; next < end;) {
        size_t first = next % 256, count = smaller(end - next, 256 - first);
        if (aes->run != next / 256)
            prepare_run(aes, next / 256);
        mayo_aes_blocks(out, &aes->rounds, first, first + count);
        out += 4 * count;
        next += count;
    }
    return (const uint8_t *)buffer + offset % 16;
}
