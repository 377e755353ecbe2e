/* The AES key schedule, and the work that 256 consecutive counters share. */
#include "mayo_memory.h"
#include "mayo_symmetric.h"

extern const uint32_t mayo_aes_table[256];
void mayo_aes_blocks(uint32_t *out, const mayo_aes_cursor *cursor, const uint32_t *table,
                     const void *end_of_keys);

#if MAYO_VERIFY_ONLY
#define TABLE(aes) mayo_aes_table
#else
#define TABLE(aes) (aes)->table
#endif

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

void mayo_aes_init(mayo_aes *aes, const uint8_t key[16], const uint8_t *iv)
{
    for (unsigned c = 0; c < 4; c++) {
        aes->iv[c] = iv ? load_word(iv + 4 * c) : 0;
        aes->keys[0][c] = load_word(key + 4 * c);
    }
    uint32_t constant = 1;
    for (unsigned round = 1; round <= 10; round++) {
        const uint32_t *previous = aes->keys[round - 1];
        uint32_t word = sub_word(rotate_left(previous[3], 24)) ^ constant;
        for (unsigned c = 0; c < 4; c++)
            aes->keys[round][c] = word ^= previous[c];
        constant = constant << 1 ^ (constant >> 7) * 0x11B;
    }
    for (unsigned i = 0; i < 2; i++)
        aes->cursors[i].run = aes->cursors[i].kept_counter = UINT32_MAX;
#if !MAYO_VERIFY_ONLY
    mayo_copy((uint8_t *)aes->table, (const uint8_t *)mayo_aes_table, sizeof aes->table);
#endif
}

static NOINLINE void prepare_run(mayo_aes_cursor *cursor, const mayo_aes *aes, uint32_t run)
{
    uint32_t input[4], first[4];
    for (unsigned c = 0; c < 4; c++)
        input[c] = aes->iv[c] ^ aes->keys[0][c];
    input[3] ^= __builtin_bswap32(run << 8);
    for (unsigned c = 0; c < 4; c++) {
        first[c] = aes->keys[1][c];
        for (unsigned row = 0; row < 4; row++)
            if (c != 0 || row != 3)
                first[c] ^= lookup(input[(c + row) % 4], row);
    }
    for (unsigned c = 0; c < 4; c++) {
        cursor->round_2[c] = aes->keys[2][c];
        for (unsigned row = 0; row < 4; row++)
            if ((c + row) % 4 != 0)
                cursor->round_2[c] ^= lookup(first[(c + row) % 4], row);
    }
    cursor->last_byte = input[3] >> 24;
    cursor->round_1 = first[0];
    cursor->run = run;
}

static inline void copy_block(uint32_t *to, const uint32_t *from)
{
    for (unsigned c = 0; c < 4; c++)
        to[c] = from[c];
}

const uint8_t *mayo_keystream(mayo_aes *aes, size_t cursor, uint32_t *buffer, size_t offset,
                              size_t bytes)
{
    mayo_aes_cursor *at = &aes->cursors[cursor];
    uint32_t *out = buffer;
    size_t next = offset / 16, end = (offset + bytes + 15) / 16;
    if (next == at->kept_counter) {
        copy_block(out, at->kept);
        out += 4;
        next++;
    }
    while (next < end) {
        size_t count = smaller(end - next, 256 - next % 256);
        if (at->run != next / 256)
            prepare_run(at, aes, next / 256);
        at->first = next % 256;
        at->end = at->first + count;
        mayo_aes_blocks(out, at, TABLE(aes), aes->keys + 11);
        out += 4 * count;
        next += count;
    }
    at->kept_counter = end - 1;
    copy_block(at->kept, out - 4);
    return (const uint8_t *)buffer + offset % 16;
}
