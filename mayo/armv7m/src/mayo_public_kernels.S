/* The kernels of mayo_public.c: tables of sums, and lookups in them by public scalars. */
#include "mayo_layout.h"
#include "mayo_macros.inc"

/* Add an entry of the group to the sum in r3 and r12, and store that as the table's `index`. */
.macro NEXT_SUM index, a0, a1
    eor     r3, \a0
    str     r3, [r0, #16 * \index]
    eor     r12, \a1
    str     r12, [r0, #16 * \index + 4]
.endm

/* Four steps of the Gray code, of which the last adds (a0, a1). */
.macro FOUR_SUMS first, second, third, fourth, a0, a1
    NEXT_SUM \first, r4, r5
    NEXT_SUM \second, r6, r7
    NEXT_SUM \third, r4, r5
    NEXT_SUM \fourth, \a0, \a1
.endm

/* Two words of each sum. Bit e of a sum's index stands for the vector e places before the last.
 * r0 tables, r1 the last vector, r2 groups */
FUNCTION mayo_tabulate
    push    {r4-r11, lr}
    sub     r1, #3 * MVEC_BYTES
    movs    r3, #0
    mov     r12, r3
    .balign 4
1:  ldr.w   r10, [r1]
    ldr.w   r11, [r1, #4]
    ldr.w   r8, [r1, #MVEC_BYTES]
    ldr.w   r9, [r1, #MVEC_BYTES + 4]
    ldr.w   r6, [r1, #2 * MVEC_BYTES]
    ldr.w   r7, [r1, #2 * MVEC_BYTES + 4]
    ldr.w   r4, [r1, #3 * MVEC_BYTES]
    ldr.w   r5, [r1, #3 * MVEC_BYTES + 4]
    FOUR_SUMS 1, 3, 2, 6, r8, r9
    FOUR_SUMS 7, 5, 4, 12, r10, r11
    FOUR_SUMS 13, 15, 14, 10, r8, r9
    FOUR_SUMS 11, 9, 8, 0, r10, r11
    sub     r1, #4 * MVEC_BYTES
    add     r0, #256
    subs    r2, #1
    bne     1b
    pop     {r4-r11, pc}

/* The lookups. The sum is r4..r7, and r8..r11 are the addresses of the tables' first four words.
 * r12 is the next offset, and lr the address of the one after. */
.macro START_LOOKUPS
    mov     r8, r1
    add     r9, r1, #4
    add     r10, r1, #8
    add     r11, r1, #12
    mov     lr, r2
.endm

.macro BLOCK_STEP
    ldr.w   r0, [r8, r12]
    ldr.w   r1, [r9, r12]
    ldr.w   r2, [r10, r12]
    ldr.w   r3, [r11, r12]
    ldrh    r12, [lr], #2
    BLOCK_ADD
.endm
#define BLOCK_STEP_BYTES 28

.macro BLOCK_ADD
    eors.n  r4, r0
    eors.n  r5, r1
    eors.n  r6, r2
    eors.n  r7, r3
.endm

.macro BLOCK_TIMES_X
    mov     r3, r7
    mov     r7, r6
    mov     r6, r5
    eor     r5, r4, r3
    mov     r4, r3
.endm

.macro BLOCK_FINISH
    ldm     r12, {r0-r3}
    BLOCK_ADD
    stm     r12, {r4-r7}
.endm

.macro HALF_STEP
    ldr.w   r0, [r8, r12]
    ldr.w   r1, [r9, r12]
    ldrh    r12, [lr], #2
    eors.n  r4, r0
    eors.n  r5, r1
.endm
#define HALF_STEP_BYTES 16

.macro HALF_TIMES_X_IN_PLACE
    HALF_TIMES_X r3, r5, r4, r5
    mov     r4, r3
.endm

.macro HALF_FINISH
    ldrd    r0, r1, [r12]
    eors    r4, r0
    eors    r5, r1
    strd    r4, r5, [r12]
.endm

/* Each of the k sums takes four passes, one for each bit, joined by Horner's rule. The steps are
 * all unrolled, and a pass jumps to as many as there are groups.
 * r0 sums, four m-vectors apart; r1 tables, r2 offsets, r3 groups */
.macro LOOK_UP name, shape, step_bytes, times_x
FUNCTION \name
    push    {r0, r4-r11, lr}
    START_LOOKUPS
    adr.w   r0, 3f
    movs    r1, #\step_bytes
    mls     r0, r3, r1, r0          @ the first step
    rsb     r1, r3, #GROUPS - 1
    lsls    r1, #1                  @ from the end of one pass's offsets to the next pass's
    movs    r2, #4 * K              @ the passes left
    push    {r0-r2}
1:  ldrh    r12, [lr], #2
    movs    r4, #0
    movs    r5, #0
  .ifc \shape, BLOCK
    movs    r6, #0
    movs    r7, #0
  .endif
    mov     pc, r0
    .balign 4
  .rept SWEEP_GROUPS
    \shape\()_STEP
  .endr
3:  ldm     sp, {r0-r2}
    add     lr, r1
    subs    r2, #1
    str     r2, [sp, #8]
    lsls    r2, #30
    beq     4f
    ldrh    r12, [lr], #2
    \times_x
    mov     pc, r0
4:  ldr     r12, [sp, #12]
    \shape\()_FINISH
    ldm     sp, {r0-r3}
    add     r3, #4 * MVEC_BYTES
    str     r3, [sp, #12]
    cmp     r2, #0
    bne     1b
    add     sp, #16
    pop     {r4-r11, pc}
.endm

LOOK_UP mayo_look_up_block, BLOCK, BLOCK_STEP_BYTES, BLOCK_TIMES_X
LOOK_UP mayo_look_up_half, HALF, HALF_STEP_BYTES, HALF_TIMES_X_IN_PLACE

/* The same for a single group, with its four passes in a line. Multiplying by x is then one EOR,
 * after which the planes c0, c1, c2, c3 are named c3, c0, c1, c2. */
.macro FETCH_BLOCK a0, a1, a2, a3, next_pass
    ldr.w   \a0, [r8, r12]
    ldr.w   \a1, [r9, r12]
    ldr.w   \a2, [r10, r12]
    ldr.w   \a3, [r11, r12]
    FETCH_OFFSET \next_pass
.endm

/* After the last pass, fetch the address of the sum. */
.macro FETCH_OFFSET pass
  .if \pass < 4
    ldrh.w  r12, [lr, #2 * GROUPS * \pass]
  .else
    ldr.w   r12, [sp]
  .endif
.endm

.macro BLOCK_PASS pass, c0, c1, c2, c3
    FETCH_BLOCK r0, r1, r2, r3, (\pass+1)
    eor.w   \c0, \c0, \c3
    eors.n  \c3, r0
    eors.n  \c0, r1
    eors.n  \c1, r2
    eors.n  \c2, r3
.endm

.macro BLOCK_GROUP
    FETCH_BLOCK r7, r4, r5, r6, 1
    BLOCK_PASS 1, r7, r4, r5, r6
    BLOCK_PASS 2, r6, r7, r4, r5
    BLOCK_PASS 3, r5, r6, r7, r4
.endm

.macro HALF_GROUP
    ldr.w   r4, [r8, r12]
    ldr.w   r5, [r9, r12]
    FETCH_OFFSET 1
  .irp next_pass, 2, 3, 4
    ldr.w   r0, [r8, r12]
    ldr.w   r1, [r9, r12]
    FETCH_OFFSET \next_pass
    eor.w   r1, r1, r4              @ HALF_TIMES_X, with the lookup added
    eor.w   r4, r0, r5, ror #16
    eor.w   r5, r1, r5, lsr #16
  .endr
.endm

/* r0 k sums, r1 tables, r2 the group's first offset */
.macro LOOK_UP_GROUP name, shape
FUNCTION \name
    push    {r4-r11, lr}
    START_LOOKUPS
    movs    r1, #K
    push    {r0, r1}
    ldrh    r12, [lr]
    .balign 4
1:  \shape\()_GROUP
    add     lr, #8 * GROUPS
    \shape\()_FINISH
    add     r0, r12, #MVEC_BYTES
    ldrh    r12, [lr]
    ldr.n   r1, [sp, #4]
    str     r0, [sp]
    subs    r1, #1
    str     r1, [sp, #4]
    bne     1b
    add     sp, #8
    pop     {r4-r11, pc}
.endm

LOOK_UP_GROUP mayo_look_up_group_block, BLOCK
LOOK_UP_GROUP mayo_look_up_group_half, HALF
