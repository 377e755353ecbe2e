/* The sizes that C and assembly share. */
#ifndef MAYO_LAYOUT_H
#define MAYO_LAYOUT_H

#include "mayo_params.h"

#define N MAYO_N
#define M MAYO_M
#define O MAYO_O
#define K MAYO_K
#define V (N - O)

#define PACKED(elements) (((elements) + 1) / 2)
#define IN_WORDS(bytes) (((bytes) + 3) / 4 * 4)
#define M_BYTES PACKED(M)

/* An m-vector is worked on in blocks of 32 elements, of which the last may be partly used. A last
 * block of 16 elements or fewer is a half block: two words in the place of four. */
#define BLOCKS ((M + 31) / 32)
#define LAST_ELEMENTS (M - 32 * (BLOCKS - 1))
#if LAST_ELEMENTS <= 16 && !MAYO_BITSLICED_KEYS && !MAYO_PAIRWISE
#define HALF_BLOCK 1
#else
#define HALF_BLOCK 0
#endif
#define WHOLE_BLOCKS (BLOCKS - HALF_BLOCK)
#define MVEC_WORDS (4 * WHOLE_BLOCKS + 2 * HALF_BLOCK)
#define MVEC_BYTES (4 * MVEC_WORDS)

/* The most m-vectors of a key that are read at once, and the distance between rows of scalars. */
#if MAYO_VERIFY_ONLY
#define LONGEST_READ 12
#else
#define LONGEST_READ N
#endif
#define SCALAR_STRIDE IN_WORDS(LONGEST_READ)

/* The words that hold four bits for each vinegar variable. */
#define BIT_WORDS ((V + 7) / 8)

/* Verification takes a row in groups of four entries, and keeps a table for each of SWEEP_GROUPS
 * groups at a time. With a small m or k, a whole row's tables would be most of its stack. */
#define GROUPS ((N + 3) / 4)
#if (M <= 64 || K < 6) && GROUPS <= 64
#define SWEEP_GROUPS ((GROUPS + 1) / 2)
#elif GROUPS <= 40
#define SWEEP_GROUPS GROUPS
#else
#define SWEEP_GROUPS 40
#endif

#endif
