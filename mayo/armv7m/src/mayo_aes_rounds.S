/* AES-128 in counter mode, by table. MAYO's AES keys are all public, so the lookups leak nothing.
 *
 * A column is a little-endian word. One table serves all four rows, since EOR rotates for free.
 *
 * On a Cortex-M4, a run of loads takes one cycle more than its length, if each starts on a word
 * and none needs the result of the instruction before the run. So a round has only two runs,
 * 16-bit instructions come in pairs, and one EOR is always held back until just before a run.
 */
#include "mayo_macros.inc"

x1      .req r0                     @ rows 1 to 3 of one column
x2      .req r1
x3      .req r2
y1      .req r9                     @ and of another
y2      .req r8
y3      .req r3
col0    .req r4
col1    .req r5
col2    .req r6
col3    .req r7
sum1    .req r10                    @ a round key's word, and then what is added to it
sum2    .req r11
sum3    .req r12
table   .req lr

/* The stack frame: the output, the first eight words of a mayo_aes_cursor, and the round keys. */
#define OUT 0
#define COUNTER 4
#define ROUND_1 16
#define ROUND_2 20
#define KEYS 36
#define FRAME (KEYS + 8 * 16)

/* Leave row 0 of a column in its register, and put the other rows in three more. */
.macro SPLIT column, row1, row2, row3
    ubfx    \row1, \column, #8, #8
    ubfx    \row2, \column, #16, #8
    lsrs.n  \row3, \column, #24
.endm

.macro LOOK_UP load, index:vararg
  .irp byte, \index
    \load\().w \byte, [table, \byte, lsl #2]
  .endr
.endm

/* Add the lookup of a row. Without MixColumns it is one byte, which rotates to the same place. */
.macro ADD_ROW sum, lookup, row
    eor.w   \sum, \sum, \lookup, ror #32 - 8 * \row
.endm

/* 54 cycles. Column 3 of the state is col3 + sum3, before and after. */
.macro ROUND load, key
    SPLIT   col0, x1, x2, x3
    SPLIT   col1, y1, y2, y3
    uxtb.n  col0, col0
    uxtb.n  col1, col1
    eor.w   col3, col3, sum3
    LOOK_UP \load, col0, x1, x2, x3, col1, y1, y2, y3
    ldr.w   sum1, [sp, #\key + 4]
    ldr.w   sum2, [sp, #\key + 8]
    ldr.w   sum3, [sp, #\key + 12]
    ADD_ROW col0, y1, 1
    eor.w   col1, col1, sum1
    ADD_ROW col1, x3, 3
    ADD_ROW sum2, x2, 2
    ADD_ROW sum2, y3, 3
    ADD_ROW sum3, x1, 1

    SPLIT   col2, x1, x2, x3
    SPLIT   col3, y1, sum1, y3
    uxtb.n  col2, col2
    uxtb.n  col3, col3
    ADD_ROW sum3, y2, 2
    LOOK_UP \load, col2, x1, x2, x3, col3, y1, sum1, y3
    ldr.w   y2, [sp, #\key]
    eor.w   col0, col0, y2
    ADD_ROW col0, x2, 2
    ADD_ROW col0, y3, 3
    ADD_ROW col1, x1, 1
    ADD_ROW col1, sum1, 2
    eor.w   col2, col2, sum2
    ADD_ROW col2, y1, 1
    ADD_ROW col3, x3, 3
.endm

/* Encrypt the counters whose last byte runs from the cursor's `first` up to its `end`. That byte
 * reaches one lookup of round 1 and four of round 2; mayo_aes.c has made the other 27.
 * r0 out, r1 cursor, r2 table, r3 the end of the round keys */
FUNCTION mayo_aes_blocks
    push    {r4-r11, lr}
    mov     table, r2
  .rept 4
    ldmdb   r3!, {r4-r11}
    push    {r4-r11}
  .endr
    ldm     r1, {r4-r11}
    push    {r0, r4-r11}
    mov     x2, r4
    eor     y1, r4, r6
    .balign 4
1:  LOOK_UP ldr, y1                 @ x2 is the counter's last byte, and y1 that with its key
    ldr.w   col0, [sp, #ROUND_1]
    ADD_ROW col0, y1, 3             @ the first column after round 1
    SPLIT   col0, x1, y2, x3
    uxtb.n  col0, col0
    add.w   x2, x2, #1
    LOOK_UP ldr, col0, x1, y2, x3
    ldr.w   sum1, [sp, #ROUND_2]
    ldr.w   col1, [sp, #ROUND_2 + 4]
    ldr.w   col2, [sp, #ROUND_2 + 8]
    ldr.w   sum3, [sp, #ROUND_2 + 12]
    str.w   x2, [sp, #COUNTER]
    eor.w   col0, col0, sum1
    ADD_ROW col1, x3, 3
    ADD_ROW col2, y2, 2
    ror.w   col3, x1, #24
  .irp round, 0, 1, 2, 3, 4, 5, 6
    ROUND   ldr, (KEYS+16*\round)
  .endr
    add.w   table, table, #1        @ byte 1 of the table's entries is the S-box
    ROUND   ldrb, (KEYS+16*7)
    eor     col3, sum3
    sub     table, #1
    ldm     sp, {x1, x2, x3, y1}    @ the output, the counter, its end, and its key
    stm     x1!, {col0, col1, col2, col3}
    eor     y1, x2
    str     x1, [sp, #OUT]
    cmp     x2, x3
    bne     1b
    add     sp, #FRAME
    pop     {r4-r11, pc}
