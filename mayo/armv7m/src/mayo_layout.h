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
#define M_BYTES PACKED(M)

/* An m-vector is worked on in blocks of 32 elements, of which the last may be partly used. */
#define BLOCKS ((M + 31) / 32)
#define LAST_ELEMENTS (M - 32 * (BLOCKS - 1))
#define MVEC_BYTES (16 * BLOCKS)

#endif
