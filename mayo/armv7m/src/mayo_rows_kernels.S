/* The kernel of mayo_rows.c: sums of a row's bit planes, under secret bits, in constant time.
 *
 * A step loads one plane of two blocks into r0 and r1, and takes a column's four bits from the top
 * of r2. The four sums are r3..r10. As in mayo_kernels.S, a 16-bit instruction comes before each
 * IT, and every step starts on a word.
 */
#include "mayo_layout.h"
#include "mayo_macros.inc"

/* A shift by one would put the top two bits into the flags. `shift` also drops those before. */
.macro STEP step, width, shift
    ldr.w   r0, [r11, #\step * MVEC_BYTES]
    ldr.w   r1, [r11, #\step * MVEC_BYTES + 16]
    lsls    r2, r2, #\shift
    itt     cs
    eorcs.w r3, r3, r0
    eorcs   r4, r4, r1
    ADD_PAIR_IF mi, r5, r6, r0, r1
  .if \width == 4
    lsls    r2, r2, #2
    ADD_PAIR_IF cs, r8, r7, r1, r0
    ADD_PAIR_IF mi, r9, r10, r0, r1
  .endif
.endm

/* A word of bits serves eight steps, and each plane's first pass jumps into the middle of them.
 * r11 is the row, lr its end, and r12 the bits.
 * r0 products, r1 row, r2 bits, r3 count, [sp] planes */
.macro PLANES name, width
FUNCTION \name
    push    {r4-r11, lr}
    ldr     r7, [sp, #36]
    mov     r12, r2
    negs    r4, r3
    and     r4, r4, #7              @ the steps to skip
    movw    r5, #MVEC_BYTES
    mla     lr, r3, r5, r1
    mls     r11, r4, r5, r1
    add     r1, r0, r7, lsl #5      @ the end of the products
    add     r3, r4
    movw    r2, #4 * BIT_WORDS
    sub     r2, r2, r3, lsr #1      @ from the end of one plane's bits to the next plane's
    sub     r3, lr, r11             @ the bytes of the row
    ldr     r5, 5f
    adr     r6, 3f
    mla     r5, r4, r5, r6          @ the first step
    lsls    r6, r4, #2
    it      ne
    subne   r6, #5 - \width         @ how far the skipped steps would have shifted the bits
    push    {r0-r3, r5, r6}
    b       1f
    .balign 4
5:  .word   (4f - 3f) / 8
1:  ldrd    r0, r1, [sp, #16]
    ldr     r2, [r12], #4
    movs    r3, #0
    movs    r4, #0
    movs    r5, #0
    movs    r6, #0
  .if \width == 4
    movs    r7, #0
    mov     r8, r3
    mov     r9, r3
    mov     r10, r3
  .endif
    lsls    r2, r1
    mov     pc, r0
    .balign 4
2:  ldr     r2, [r12], #4
3:  STEP    0, \width, 1
  .irp step, 1, 2, 3, 4, 5, 6, 7
    STEP    \step, \width, (6-\width)
  .endr
4:  add     r11, #8 * MVEC_BYTES
    cmp     r11, lr
    bne     2b
    ldm     sp, {r0-r2, r11}
  .if \width == 4
    stm     r0!, {r3-r10}
  .else
    stm     r0, {r3-r6}
    adds    r0, #32
  .endif
    add     r12, r2
    str     r0, [sp]
    add     lr, #4
    sub     r11, lr, r11
    cmp     r0, r1
    bne     1b
    add     sp, #24
    pop     {r4-r11, pc}
.endm

PLANES mayo_planes_4, 4
PLANES mayo_planes_2, 2
