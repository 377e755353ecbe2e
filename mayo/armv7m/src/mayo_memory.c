#include "mayo_memory.h"

void mayo_copy(uint8_t *to, const uint8_t *from, size_t bytes)
{
    for (; bytes >= 4; bytes -= 4, to += 4, from += 4)
        store_word(to, load_word(from));
    while (bytes--)
        *to++ = *from++;
}

NOINLINE void mayo_wipe_spills(void)
{
    uint32_t below[256];
    ZERO(below);
}
