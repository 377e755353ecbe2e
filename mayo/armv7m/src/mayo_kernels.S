/* The constant-time products that mayo_field.h declares. Each works on one block of its m-vectors.
 *
 * On a Cortex-M4, an IT instruction is free after a 16-bit one. The registers are chosen so that
 * the instruction before each IT has only r0..r7, which gives it 16 bits.
 */
#include "mayo_layout.h"
#include "mayo_macros.inc"

/* r0 sum, r1 a, r2 b */
FUNCTION mayo_multiply_block
    push    {r4-r11, lr}
    ldm     r0, {r4-r7}
    ldm     r1, {r8-r11}
    MULTIPLY r4, r5, r6, r7, r8, r9, r10, r11, r2, r1, r3, r12
    stm     r0, {r4-r7}
    pop     {r4-r11, pc}

/* r0 a */
FUNCTION mayo_invert
    INVERT  r1, r0, r2
    mov     r0, r1
    bx      lr

/* The dot products. r12 is the vectors and lr the scalars. A step loads a vector into r0..r3 and
 * its scalar into r4, and adds their product to a sum that is reduced only at the end. */
#if MAYO_VERIFY_ONLY
#define STEPS 2
#else
#define STEPS 8
#endif

/* Planes 0 to 6 of the sum are r8, r9, r10, r7, r5, r11 and r6. */
.macro BLOCK_START
    movs    r5, #0
    movs    r6, #0
    mov     r11, #0
    ldm     r0, {r8-r10}
    ldr     r7, [r0, #12]
.endm

.macro BLOCK_STEP step
    ldrb.w  r4, [lr, #\step]
    ldr.w   r0, [r12, #\step * MVEC_BYTES]
    ldr.w   r1, [r12, #\step * MVEC_BYTES + 4]
    ldr.w   r2, [r12, #\step * MVEC_BYTES + 8]
    ldr.w   r3, [r12, #\step * MVEC_BYTES + 12]
    MULTIPLY_WIDE r8, r9, r10, r7, r5, r11, r6, r0, r1, r2, r3, r4
.endm

.macro BLOCK_FINISH
    eor     r8, r5                  @ x^4 = x + 1
    eor     r9, r5
    str     r8, [r0]
    eor     r9, r11                 @ x^5 = x^2 + x
    str     r9, [r0, #4]
    eor     r10, r11
    eor     r10, r6                 @ x^6 = x^3 + x^2
    str     r10, [r0, #8]
    eors    r7, r6
    str     r7, [r0, #12]
.endm

/* Word i of the sum has planes i and i + 2. Words 0 to 4 are r8, r5, r9, r6 and r7. */
.macro HALF_START
    movs    r6, #0
    movs    r7, #0
    mov     r9, #0
    ldrd    r8, r5, [r0]
.endm

.macro HALF_STEP step
    ldrb.w  r4, [lr, #\step]
    ldr.w   r0, [r12, #\step * MVEC_BYTES]
    ldr.w   r1, [r12, #\step * MVEC_BYTES + 4]
    lsls    r4, r4, #29
    ADD_PAIR_IF cs, r6, r7, r0, r1
    ADD_PAIR_IF mi, r9, r6, r0, r1
    lsls    r4, r4, #2
    ADD_PAIR_IF cs, r9, r5, r1, r0
    itt     mi
    eormi   r8, r8, r0
    eormi.w r5, r5, r1              @ 32 bits, so that the next step starts on a word
.endm

.macro HALF_FINISH
    eor     r8, r8, r9, ror #16     @ planes 2 and 4
    eor     r5, r5, r9, lsr #16
    eor     r5, r5, r6, ror #16     @ planes 3 and 5
    lsrs    r6, #16
    eor     r8, r8, r6, lsl #16
    eor     r8, r7                  @ planes 4 and 6
    eors    r5, r7
    strd    r8, r5, [r0]
.endm

/* The loop takes STEPS vectors at a time, and the first pass jumps into its middle.
 * r0 sums, r1 vectors, r2 scalars, r3 count, [sp] the number of sums */
.macro DOT name, shape
FUNCTION \name
    push    {r4-r11, lr}
    ldr     r7, [sp, #36]
    negs    r4, r3
    and     r4, r4, #STEPS - 1      @ the steps to skip
    movw    r5, #MVEC_BYTES
    mla     r3, r3, r5, r1          @ the end of the vectors
    mls     r1, r4, r5, r1
    mla     r7, r7, r5, r0          @ the end of the sums
    subs    r2, r4
    ldr     r5, 4f
    adr     r6, 2f
    mla     r4, r4, r5, r6          @ the first step
    push    {r0-r4, r7}
    b       1f
    .balign 4
4:  .word   (3f - 2f) / STEPS
1:  \shape\()_START
    mov     r12, r1
    mov     lr, r2
    mov     pc, r4
    .balign 4
2:
  .set .Lstep, 0
  .rept STEPS
    \shape\()_STEP .Lstep
    .set .Lstep, .Lstep + 1
  .endr
3:  ldr     r0, [sp, #12]
    add     r12, #STEPS * MVEC_BYTES
    add     lr, #STEPS
    cmp     r12, r0
    bne     2b
    ldm     sp, {r0-r4, r12}
    add     r2, #SCALAR_STRIDE
    str     r2, [sp, #8]
    \shape\()_FINISH
    add     r0, #MVEC_BYTES
    str     r0, [sp]
    cmp     r0, r12
    bne     1b
    add     sp, #24
    pop     {r4-r11, pc}
.endm

DOT mayo_dot_block, BLOCK
DOT mayo_dot_half, HALF

/* The outer products. A vector's multiples by powers of x serve all `width` scalars. Between
 * steps, r0 is the end of the block that was stored last. */
.macro BLOCK_MULTIPLES
    ldm     r1, {r6, r8-r10}
    MULTIPLES r7, r11, r12, r6, r8, r9, r10
.endm

.macro BLOCK_UPDATE
    ldr     r2, [r0, #MVEC_BYTES - 16]
    ldr     r3, [r0, #MVEC_BYTES - 12]
    ldr     r4, [r0, #MVEC_BYTES - 8]
    ldr     r5, [r0, #MVEC_BYTES - 4]
    adds    r0, #MVEC_BYTES - 16
    lsls    r1, r1, #29
    ADD_IF  cs, r2, r3, r4, r5, r8, r12, r11, r7
    ADD_IF  mi, r2, r3, r4, r5, r9, r11, r7, r8
    lsls    r1, r1, #2
    ADD_IF  cs, r2, r4, r5, r3, r10, r8, r9, r7
    ADD_IF  mi, r2, r3, r4, r5, r6, r8, r9, r10
    stm     r0!, {r2-r5}
.endm

.macro HALF_MULTIPLES
    ldrd    r8, r9, [r1]
    HALF_TIMES_X r4, r5, r8, r9
    HALF_TIMES_X r10, r11, r4, r5
    HALF_TIMES_X r6, r7, r10, r11
.endm

.macro HALF_UPDATE
    ldr     r2, [r0, #MVEC_BYTES - 8]
    ldr     r3, [r0, #MVEC_BYTES - 4]
    adds    r0, #MVEC_BYTES - 8
    lsls    r1, r1, #29
    ADD_PAIR_IF cs, r2, r3, r6, r7
    ADD_PAIR_IF mi, r2, r3, r10, r11
    lsls    r1, r1, #2
    ADD_PAIR_IF cs, r2, r3, r4, r5
    ADD_PAIR_IF mi, r2, r3, r8, r9
    stm     r0!, {r2, r3}
.endm

/* r0 sums, r1 vectors, r2 scalars, r3 count */
.macro OUTER name, width, shape, bytes
FUNCTION \name
    push    {r4-r11, lr}
    mov     lr, r2
    sub     r0, #MVEC_BYTES - \bytes
1:  \shape\()_MULTIPLES
    add     r1, #MVEC_BYTES
    push    {r1, r3}
    .balign 4
  .set .Lscalar, 0
  .rept \width
    ldrb.w  r1, [lr, #.Lscalar]
    \shape\()_UPDATE
    .set .Lscalar, .Lscalar + 1
  .endr
    pop     {r1, r3}
    subs    r3, #1
    bne     1b
    pop     {r4-r11, pc}
.endm

#if !MAYO_VERIFY_ONLY
#if WHOLE_BLOCKS
OUTER mayo_outer_k_block, K, BLOCK, 16
OUTER mayo_outer_o_block, O, BLOCK, 16
#endif
#if HALF_BLOCK
OUTER mayo_outer_k_half, K, HALF, 8
OUTER mayo_outer_o_half, O, HALF, 8
#endif
#endif

/* r0 words, r1 bytes */
FUNCTION mayo_zero
    mov     r2, #0
    mov     r3, #0
    b       2f
1:  .rept 4
    stm     r0!, {r2, r3}
    .endr
2:  subs    r1, #32
    bhs     1b
    adds    r1, #32
    b       4f
3:  str     r2, [r0], #4
4:  subs    r1, #4
    bhs     3b
    bx      lr
