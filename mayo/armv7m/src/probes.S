/* Each instruction sequence alone, to be counted and checked in the emulator. Not exported.
 * Inputs: a in r0..r3, b in r8, c in r4..r7. Results: r4 onwards. */
#include "mayo_macros.inc"

FUNCTION bitslice_32
    BITSLICE_32 r4, r5, r6, r7, r0, r1, r2, r3
    bx      lr

FUNCTION bitslice_8
    BITSLICE_8 r4, r5, r6, r7, r0
    bx      lr

FUNCTION multiply
    MULTIPLY r4, r5, r6, r7, r0, r1, r2, r3, r8, r9, r10, r11
    bx      lr

FUNCTION invert
    INVERT  r4, r0, r1
    bx      lr

/* In place, on r4..r7. */
FUNCTION transpose
    TRANSPOSE r4, r5, r6, r7, r0
    bx      lr

/* The three high planes are r9..r11. */
FUNCTION multiply_wide
    MULTIPLY_WIDE r4, r5, r6, r7, r9, r10, r11, r0, r1, r2, r3, r8
    bx      lr
