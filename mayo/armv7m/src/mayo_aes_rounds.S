/* AES-128 in counter mode, by table. MAYO's AES keys are all public, so the lookups leak nothing.
 *
 * A column is a little-endian word. One table serves all four rows, since EOR rotates for free.
 */
#include "mayo_macros.inc"

/* Add to the round key in t the lookups of row 0 of s0, row 1 of s1, and so on. r0: the table. */
.macro COLUMN t, s0, s1, s2, s3
    uxtb    r2, \s0
    ubfx    r3, \s1, #8, #8
    ubfx    r12, \s2, #16, #8
    lsr     lr, \s3, #24
    ldr     r2, [r0, r2, lsl #2]
    ldr     r3, [r0, r3, lsl #2]
    ldr     r12, [r0, r12, lsl #2]
    ldr     lr, [r0, lr, lsl #2]
    eor     \t, \t, r2
    eor     \t, \t, r3, ror #24
    eor     \t, \t, r12, ror #16
    eor     \t, \t, lr, ror #8
.endm

/* The same without MixColumns. r0: byte 1 of the table's entries, which is the S-box. */
.macro LAST_COLUMN t, s0, s1, s2, s3
    uxtb    r2, \s0
    ubfx    r3, \s1, #8, #8
    ubfx    r12, \s2, #16, #8
    lsr     lr, \s3, #24
    ldrb    r2, [r0, r2, lsl #2]
    ldrb    r3, [r0, r3, lsl #2]
    ldrb    r12, [r0, r12, lsl #2]
    ldrb    lr, [r0, lr, lsl #2]
    eor     \t, \t, r2
    eor     \t, \t, r3, lsl #8
    eor     \t, \t, r12, lsl #16
    eor     \t, \t, lr, lsl #24
.endm

.macro ROUND column, t0, t1, t2, t3, s0, s1, s2, s3
    ldm     r1!, {\t0, \t1, \t2, \t3}
    \column \t0, \s0, \s1, \s2, \s3
    \column \t1, \s1, \s2, \s3, \s0
    \column \t2, \s2, \s3, \s0, \s1
    \column \t3, \s3, \s0, \s1, \s2
.endm

/* Encrypt the counters whose last byte runs from r2 up to r3, exclusive. That byte reaches one
 * lookup of round 1 and four of round 2; mayo_aes.c has made the other 27.
 * r0 out, r1 the `rounds` of a mayo_aes */
FUNCTION mayo_aes_blocks
    push    {r0-r11, lr}
    movw    r0, #:lower16:mayo_aes_table
    movt    r0, #:upper16:mayo_aes_table
1:  ldm     r1!, {r3-r8}
    eor     r3, r2
    ldr     r3, [r0, r3, lsl #2]
    eor     r4, r4, r3, ror #8      @ round 1's first column
    uxtb    r2, r4
    ubfx    r3, r4, #8, #8
    ubfx    r12, r4, #16, #8
    lsr     lr, r4, #24
    ldr     r2, [r0, r2, lsl #2]
    ldr     r3, [r0, r3, lsl #2]
    ldr     r12, [r0, r12, lsl #2]
    ldr     lr, [r0, lr, lsl #2]
    eor     r4, r5, r2              @ round 2
    eor     r5, r6, lr, ror #8
    eor     r6, r7, r12, ror #16
    eor     r7, r8, r3, ror #24
  .rept 3
    ROUND   COLUMN, r8, r9, r10, r11, r4, r5, r6, r7
    ROUND   COLUMN, r4, r5, r6, r7, r8, r9, r10, r11
  .endr
    ROUND   COLUMN, r8, r9, r10, r11, r4, r5, r6, r7
    add     r0, #1
    ROUND   LAST_COLUMN, r4, r5, r6, r7, r8, r9, r10, r11
    sub     r0, #1
    ldrd    r8, r1, [sp]
    ldrd    r2, r3, [sp, #8]
    stm     r8!, {r4-r7}
    add     r2, #1
    str     r8, [sp]
    str     r2, [sp, #8]
    cmp     r2, r3
    bne     1b
    add     sp, #16
    pop     {r4-r11, pc}
