/* Reading the m-vectors of a key: from memory, or from AES as they are needed. */
#include "mayo_scheme.h"

void mayo_open_keystream(sequence *out, const uint8_t key[16], const uint8_t *iv)
{
    out->stored = NULL;
    mayo_aes_init(&out->aes, key, iv);
}

NOINLINE void mayo_read(mvec *out, sequence *from, size_t first, size_t count)
{
    uint32_t buffer[KEYSTREAM_WORDS(LONGEST_READ * M_BYTES)];
    size_t offset = first * M_BYTES, cursor = first >= P2_ROW(0);
    if (from->stored)
        mayo_load(out, from->stored + offset, count);
    else
        mayo_load(out, mayo_keystream(&from->aes, cursor, buffer, offset, count * M_BYTES), count);
}
