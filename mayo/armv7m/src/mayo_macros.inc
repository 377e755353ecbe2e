/* The instruction sequences that the kernels are made of. Algorithm numbers are the ARM paper's.
 *
 * F = GF(2)[x]/(x^4 + x + 1). Bitsliced, 32 elements take four registers, one for each power of
 * x. An instruction in an IT block takes its cycle whether or not its condition holds, so a
 * secret may be the condition of an EOR, though never of a branch, a load or a store.
 */
    .syntax unified
    .thumb

.macro FUNCTION name
    .section .text.\name, "ax", %progbits
    .global \name
    .type \name, %function
    .balign 4
    .thumb_func
\name:
.endm

/* Algorithm 7, 28 instructions: nibble q of a_w goes to bit 4q + w of the planes p0..p3.
 * It is its own inverse, and overwrites a3. */
.macro BITSLICE_32 p0, p1, p2, p3, a0, a1, a2, a3
    and.w   \p0, \a0, #0x11111111
    and.w   \p3, \a1, #0x11111111
    orr.w   \p0, \p0, \p3, lsl #1
    and.w   \p3, \a2, #0x11111111
    orr.w   \p0, \p0, \p3, lsl #2
    and.w   \p3, \a3, #0x11111111
    orr.w   \p0, \p0, \p3, lsl #3

    and.w   \p1, \a1, #0x22222222
    and.w   \p3, \a0, #0x22222222
    orr.w   \p1, \p1, \p3, lsr #1
    and.w   \p3, \a2, #0x22222222
    orr.w   \p1, \p1, \p3, lsl #1
    and.w   \p3, \a3, #0x22222222
    orr.w   \p1, \p1, \p3, lsl #2

    and.w   \p2, \a2, #0x44444444
    and.w   \p3, \a0, #0x44444444
    orr.w   \p2, \p2, \p3, lsr #2
    and.w   \p3, \a1, #0x44444444
    orr.w   \p2, \p2, \p3, lsr #1
    and.w   \p3, \a3, #0x44444444
    orr.w   \p2, \p2, \p3, lsl #1

    and.w   \p3, \a3, #0x88888888
    and.w   \a3, \a0, #0x88888888
    orr.w   \p3, \p3, \a3, lsr #3
    and.w   \a3, \a1, #0x88888888
    orr.w   \p3, \p3, \a3, lsr #2
    and.w   \a3, \a2, #0x88888888
    orr.w   \p3, \p3, \a3, lsr #1
.endm

/* Algorithm 10, 7 instructions: the same for the 8 elements of one word. */
.macro BITSLICE_8 p0, p1, p2, p3, a
    and.w   \p0, \a, #0x11111111
    and.w   \p1, \a, #0x22222222
    lsr.w   \p1, \p1, #1
    and.w   \p2, \a, #0x44444444
    lsr.w   \p2, \p2, #2
    and.w   \p3, \a, #0x88888888
    lsr.w   \p3, \p3, #3
.endm

/* Exchange the bits of b under the mask with those of a, `by` places higher. */
.macro SWAP_BITS a, b, by, mask, t
    eor     \t, \b, \a, lsr #\by
    and     \t, \t, #\mask
    eor     \b, \b, \t
    eor     \a, \a, \t, lsl #\by
.endm

/* What Algorithm 7 computes is eight 4 x 4 transpositions. In place, they take 16 instructions. */
.macro TRANSPOSE a0, a1, a2, a3, t
    SWAP_BITS \a0, \a1, 1, 0x55555555, \t
    SWAP_BITS \a2, \a3, 1, 0x55555555, \t
    SWAP_BITS \a0, \a2, 2, 0x33333333, \t
    SWAP_BITS \a1, \a3, 2, 0x33333333, \t
.endm

.macro ADD_IF condition, c0, c1, c2, c3, a0, a1, a2, a3
    itttt   \condition
    eor\condition \c0, \c0, \a0
    eor\condition \c1, \c1, \a1
    eor\condition \c2, \c2, \a2
    eor\condition \c3, \c3, \a3
.endm

.macro ADD_PAIR_IF condition, c0, c1, a0, a1
    itt     \condition
    eor\condition \c0, \c0, \a0
    eor\condition \c1, \c1, \a1
.endm

/* With a0..a3, these three sums are all the planes of x a, x^2 a and x^3 a. */
.macro MULTIPLES t0, t1, t2, a0, a1, a2, a3
    eor.w   \t0, \a0, \a3
    eor.w   \t1, \a2, \a3
    eor.w   \t2, \a1, \a2           @ as in Algorithm 2; Algorithm 8 misprints a3 for a2
.endm

/* Algorithm 8, 27 instructions: c += b a. */
.macro MULTIPLY c0, c1, c2, c3, a0, a1, a2, a3, b, t0, t1, t2
    MULTIPLES \t0, \t1, \t2, \a0, \a1, \a2, \a3
    tst.w   \b, #1
    ADD_IF  ne, \c0, \c1, \c2, \c3, \a0, \a1, \a2, \a3
    tst.w   \b, #2
    ADD_IF  ne, \c0, \c1, \c2, \c3, \a3, \t0, \a1, \a2
    tst.w   \b, #4
    ADD_IF  ne, \c0, \c1, \c2, \c3, \a2, \t1, \t0, \a1
    tst.w   \b, #8
    ADD_IF  ne, \c0, \c1, \c2, \c3, \a1, \t2, \t1, \t0
.endm

/* 22 instructions: c += b a, unreduced, in seven planes. One shift puts two bits of b into the
 * flags, and a sum of products is reduced only once. It overwrites b. */
.macro MULTIPLY_WIDE c0, c1, c2, c3, c4, c5, c6, a0, a1, a2, a3, b
    lsls    \b, \b, #29
    ADD_IF  cs, \c3, \c4, \c5, \c6, \a0, \a1, \a2, \a3
    ADD_IF  mi, \c2, \c3, \c4, \c5, \a0, \a1, \a2, \a3
    lsls    \b, \b, #2
    ADD_IF  cs, \c1, \c2, \c3, \c4, \a0, \a1, \a2, \a3
    ADD_IF  mi, \c0, \c1, \c2, \c3, \a0, \a1, \a2, \a3
.endm

.macro INVERSE_BIT b, a, bit, table, t
    movw    \t, #\table
    lsr.w   \t, \t, \a
    and.w   \t, \t, #1
    orr.w   \b, \b, \t, lsl #\bit
.endm

/* Algorithm 9, 15 instructions: b = 1/a, or 0 for 0. Bit a of each constant is one bit of b. */
.macro INVERT b, a, t
    movw    \t, #0x4976
    lsr.w   \b, \t, \a
    and.w   \b, \b, #1
    INVERSE_BIT \b, \a, 1, 0x53E8, \t
    INVERSE_BIT \b, \a, 2, 0x2DD8, \t
    INVERSE_BIT \b, \a, 3, 0x953C, \t
.endm

/* The half block (b0, b1) = x (a0, a1). Planes 0 to 3 become planes 3, 0 + 3, 1 and 2. */
.macro HALF_TIMES_X b0, b1, a0, a1
    ror     \b0, \a1, #16
    eor     \b1, \a0, \a1, lsr #16
.endm
