/* The little that would otherwise come from a C library. */
#ifndef MAYO_MEMORY_H
#define MAYO_MEMORY_H

#include <stddef.h>
#include <stdint.h>

#define ALIGNED __attribute__((aligned(4)))
#define NOINLINE __attribute__((noinline))
#define ROLLED _Pragma("GCC unroll 1") /* for a loop that is not worth its flash unrolled */

typedef uint32_t __attribute__((may_alias, aligned(1))) unaligned_word;

static inline uint32_t load_word(const uint8_t *bytes)
{
    return *(const unaligned_word *)bytes;
}

static inline void store_word(uint8_t *bytes, uint32_t word)
{
    *(unaligned_word *)bytes = word;
}

static inline size_t smaller(size_t a, size_t b)
{
    return a < b ? a : b;
}

/* Clear whole aligned words. It is assembly, so no compiler drops the wiping of a secret. */
void mayo_zero(void *words, size_t bytes);
#define ZERO(object)                                                                    \
    do {                                                                                \
        _Static_assert(sizeof(object) % 4 == 0, "mayo_zero clears whole words");        \
        mayo_zero(&(object), sizeof(object));                                           \
    } while (0)

void mayo_copy(uint8_t *to, const uint8_t *from, size_t bytes);

/* Wipe the registers that finished calls have spilled below the caller's frame. */
void mayo_wipe_spills(void);

/* Hide a value from the optimiser, which could otherwise turn a mask back into a branch. */
static inline uint32_t opaque(uint32_t value)
{
    __asm__("" : "+r"(value));
    return value;
}

/* All ones unless the word is zero. */
static inline uint32_t nonzero_mask(uint32_t word)
{
    return opaque((uint32_t)((int32_t)opaque(word | -word) >> 31));
}

#endif
