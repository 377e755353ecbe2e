/* The field kernels that mayo_field.h declares. Each works on one block of its m-vectors. */
#include "mayo_layout.h"
#include "mayo_macros.inc"

/* Load as much of a word as the vector has, so that nothing is read beyond a key's end. */
.macro LOAD_WORD word, from, offset, bytes, t
  .if \bytes >= 4
    ldr     \word, [\from, #\offset]
  .elseif \bytes == 3
    ldrh    \word, [\from, #\offset]
    ldrb    \t, [\from, #\offset + 2]
    orr     \word, \word, \t, lsl #16
  .elseif \bytes == 2
    ldrh    \word, [\from, #\offset]
  .elseif \bytes == 1
    ldrb    \word, [\from, #\offset]
  .else
    mov     \word, #0
  .endif
.endm

/* Bitslice one block of an encoded m-vector into r4..r7. It overwrites r8..r11. */
.macro LOAD_BLOCK from, elements
  .set .Lbytes, (\elements + 1) / 2
  .if MAYO_BITSLICED_KEYS
    LOAD_WORD r4, \from, 0, (\elements/8), r8
    LOAD_WORD r5, \from, (M/8), (\elements/8), r8
    LOAD_WORD r6, \from, (2*M/8), (\elements/8), r8
    LOAD_WORD r7, \from, (3*M/8), (\elements/8), r8
  .elseif \elements <= 8
    LOAD_WORD r8, \from, 0, .Lbytes, r9
    BITSLICE_8 r4, r5, r6, r7, r8
  .elseif MAYO_PAIRWISE
    LOAD_WORD r8, \from, 0, .Lbytes, r4
    LOAD_WORD r9, \from, 4, (.Lbytes-4), r4
    LOAD_WORD r10, \from, 8, (.Lbytes-8), r4
    LOAD_WORD r11, \from, 12, (.Lbytes-12), r4
    BITSLICE_32 r4, r5, r6, r7, r8, r9, r10, r11
  .else
    LOAD_WORD r4, \from, 0, .Lbytes, r8
    LOAD_WORD r5, \from, 4, (.Lbytes-4), r8
    LOAD_WORD r6, \from, 8, (.Lbytes-8), r8
    LOAD_WORD r7, \from, 12, (.Lbytes-12), r8
    TRANSPOSE r4, r5, r6, r7, r8
  .endif
.endm

/* r0 out, r1 encoded, r2 count */
.macro LOAD name, elements
FUNCTION \name
    push    {r4-r11, lr}
1:  LOAD_BLOCK r1, \elements
    stm     r0, {r4-r7}
    add     r0, #MVEC_BYTES
    add     r1, #M_BYTES
    subs    r2, #1
    bne     1b
    pop     {r4-r11, pc}
.endm

LOAD mayo_load_block, 32
LOAD mayo_load_last_block, LAST_ELEMENTS

/* r0 block */
FUNCTION mayo_bitslice_block
    push    {r4-r8, lr}
    ldm     r0, {r1-r4}
  .if MAYO_PAIRWISE
    BITSLICE_32 r5, r6, r7, r8, r1, r2, r3, r4
    stm     r0, {r5-r8}
  .else
    TRANSPOSE r1, r2, r3, r4, r5
    stm     r0, {r1-r4}
  .endif
    pop     {r4-r8, pc}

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

/* Take a step for each scalar at r2: singly up to the address [sp], then in eights up to
 * [sp, #4]. The steps leave no register free for a counter. */
.macro FOR_EACH_SCALAR step, t
    b       2f
1:  \step
2:  ldr     \t, [sp]
    cmp     r2, \t
    bne     1b
    b       4f
3:  .rept 8
    \step
    .endr
4:  ldr     \t, [sp, #4]
    cmp     r2, \t
    bne     3b
.endm

.macro PUSH_BOUNDS
    and     r4, r3, #7
    add     r4, r2
    add     r5, r2, r3
    push    {r4, r5}
.endm

.macro DOT_STEP
    ldm     r1, {r10-r12, lr}
    ldrb    r0, [r2], #1
    add     r1, #MVEC_BYTES
    MULTIPLY_WIDE r3, r4, r5, r6, r7, r8, r9, r10, r11, r12, lr, r0
.endm

/* r0 sum, r1 vectors, r2 scalars, r3 count */
FUNCTION mayo_dot_block
    push    {r0, r4-r11, lr}
    PUSH_BOUNDS
    ldm     r0, {r3-r6}
    mov     r7, #0
    mov     r8, #0
    mov     r9, #0
    FOR_EACH_SCALAR DOT_STEP, r0
    eor     r3, r7                  @ x^4 = x + 1
    eor     r4, r7
    eor     r4, r8                  @ x^5 = x^2 + x
    eor     r5, r8
    eor     r5, r9                  @ x^6 = x^3 + x^2
    eor     r6, r9
    ldr     r0, [sp, #8]
    stm     r0, {r3-r6}
    add     sp, #12
    pop     {r4-r11, pc}

.macro BUCKET_STEP
    ldrb    r0, [r2], #1
    ldm     r1, {r8-r11}
    add     r0, r3, r0, lsl #4
    ldm     r0, {r4-r7}
    add     r1, #MVEC_BYTES
    eor     r4, r8
    eor     r5, r9
    eor     r6, r10
    eor     r7, r11
    stm     r0, {r4-r7}
.endm

.macro ADD_PLANES c0, c1, c2, c3
    eor     \c0, r8
    eor     \c1, r9
    eor     \c2, r10
    eor     \c3, r11
.endm

/* c = x c + bucket. Multiplying by x is one EOR, after which the planes are c3, c0, c1, c2. */
.macro HORNER_STEP bucket, c0, c1, c2, c3
    ldrd    r8, r9, [r3, #16 * \bucket]
    ldrd    r10, r11, [r3, #16 * \bucket + 8]
    eor     \c0, \c3
    ADD_PLANES \c3, \c0, \c1, \c2
.endm

/* As mayo_dot_block, for public scalars: each vector is added to its scalar's bucket. Since x
 * generates F's units, Horner's rule then weighs the buckets with no multiplication. */
FUNCTION mayo_public_dot_block
    push    {r0, r4-r11, lr}
    mov     r4, #0
    mov     r5, #0
    mov     r6, #0
    mov     r7, #0
    .rept 16
    push    {r4-r7}
    .endr
    PUSH_BOUNDS
    add     r3, sp, #8
    FOR_EACH_SCALAR BUCKET_STEP, r0
    add     r0, r3, #16 * 9         @ x^14, x^13, ... are 9, 13, ...
    ldm     r0, {r4-r7}
    HORNER_STEP 13, r4, r5, r6, r7
    HORNER_STEP 15, r7, r4, r5, r6
    HORNER_STEP 14, r6, r7, r4, r5
    HORNER_STEP 7, r5, r6, r7, r4
    HORNER_STEP 10, r4, r5, r6, r7
    HORNER_STEP 5, r7, r4, r5, r6
    HORNER_STEP 11, r6, r7, r4, r5
    HORNER_STEP 12, r5, r6, r7, r4
    HORNER_STEP 6, r4, r5, r6, r7
    HORNER_STEP 3, r7, r4, r5, r6
    HORNER_STEP 8, r6, r7, r4, r5
    HORNER_STEP 4, r5, r6, r7, r4
    HORNER_STEP 2, r4, r5, r6, r7
    HORNER_STEP 1, r7, r4, r5, r6
    add     sp, #8 + 16 * 16
    pop     {r0}
    ldm     r0, {r8-r11}
    ADD_PLANES r6, r7, r4, r5
    strd    r6, r7, [r0]
    strd    r4, r5, [r0, #8]
    pop     {r4-r11, pc}

/* r0 sums, r1 vectors, r2 scalars, r3 count. A vector's multiples serve all `width` scalars. */
.macro OUTER name, width
FUNCTION \name
    push    {r4-r11, lr}
1:  ldm     r1, {r7-r10}
    add     r1, #MVEC_BYTES
    push    {r1, r3}
    MULTIPLES r11, r12, lr, r7, r8, r9, r10
  .set .Lscalar, 0
  .rept \width
    ldrb    r1, [r2, #.Lscalar]
    ldm     r0, {r3-r6}
    lsls    r1, r1, #29
    ADD_IF  cs, r3, r4, r5, r6, r8, lr, r12, r11
    ADD_IF  mi, r3, r4, r5, r6, r9, r12, r11, r8
    lsls    r1, r1, #2
    ADD_IF  cs, r3, r4, r5, r6, r10, r11, r8, r9
    ADD_IF  mi, r3, r4, r5, r6, r7, r8, r9, r10
    stm     r0, {r3-r6}
    add     r0, #MVEC_BYTES
    .set .Lscalar, .Lscalar + 1
  .endr
    pop     {r1, r3}
    subs    r3, #1
    bne     1b
    pop     {r4-r11, pc}
.endm

OUTER mayo_outer_k_block, K
OUTER mayo_outer_o_block, O

/* The paper's inner loop: convert, then multiply, for every coefficient of the key.
 * r0 sum, r1 encoded, r2 scalars, r3 count, [sp] stride */
.macro ENCODED_DOT name, elements
FUNCTION \name
    push    {r0, r4-r11, lr}
    ldr     r4, [sp, #40]
    add     r5, r2, r3
    push    {r4, r5}
    ldm     r0, {r0, r3, r12, lr}
1:  LOAD_BLOCK r1, \elements
    ldrb    r8, [r2], #1
    MULTIPLY r0, r3, r12, lr, r4, r5, r6, r7, r8, r9, r10, r11
    ldrd    r4, r5, [sp]
    add     r1, r4
    cmp     r2, r5
    bne     1b
    ldr     r1, [sp, #8]
    stm     r1, {r0, r3, r12, lr}
    add     sp, #12
    pop     {r4-r11, pc}
.endm

ENCODED_DOT mayo_encoded_dot_block, 32
ENCODED_DOT mayo_encoded_dot_last_block, LAST_ELEMENTS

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
