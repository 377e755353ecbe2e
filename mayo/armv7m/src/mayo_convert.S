/* Conversions between a key's encoding, packed m-vectors and bitsliced ones. */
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

/* Exchange the high half of a with the low half of b. */
.macro SWAP_HALVES a, b, t
    lsr     \t, \a, #16
    bfi     \a, \b, #16, #16
    bfi     \b, \t, #0, #16
.endm

/* Turn 16 packed elements into a half block: planes 0 and 2 in a, and planes 1 and 3 in b. */
.macro BITSLICE_HALF a, b, t
    SWAP_BITS \a, \b, 2, 0x33333333, \t
    SWAP_HALVES \a, \b, \t
    SWAP_BITS \a, \b, 1, 0x55555555, \t
.endm

.macro PACK_HALF a, b, t
    SWAP_BITS \a, \b, 1, 0x55555555, \t
    SWAP_HALVES \a, \b, \t
    SWAP_BITS \a, \b, 2, 0x33333333, \t
.endm

#if MAYO_BITSLICED_KEYS
#define ENCODED_BLOCK_BYTES 4
#else
#define ENCODED_BLOCK_BYTES 16
#endif

/* r0 out, r1 encoded, r2 count */
FUNCTION mayo_load
    push    {r4-r11, lr}
1:
  .rept BLOCKS - 1
    LOAD_BLOCK r1, 32
    adds    r1, #ENCODED_BLOCK_BYTES
    stm     r0!, {r4-r7}
  .endr
  .if HALF_BLOCK
    LOAD_WORD r4, r1, 0, ((LAST_ELEMENTS+1)/2), r6
    LOAD_WORD r5, r1, 4, ((LAST_ELEMENTS+1)/2-4), r6
    BITSLICE_HALF r4, r5, r6
    stm     r0!, {r4, r5}
  .else
    LOAD_BLOCK r1, LAST_ELEMENTS
    stm     r0!, {r4-r7}
  .endif
    add     r1, #M_BYTES - (BLOCKS - 1) * ENCODED_BLOCK_BYTES
    subs    r2, #1
    bne     1b
    pop     {r4-r11, pc}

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

/* r0 half block */
.macro CONVERT_HALF name, conversion
FUNCTION \name
    ldrd    r1, r2, [r0]
    \conversion r1, r2, r3
    strd    r1, r2, [r0]
    bx      lr
.endm

CONVERT_HALF mayo_bitslice_half, BITSLICE_HALF
CONVERT_HALF mayo_pack_half, PACK_HALF

#if MAYO_PAIRWISE

/* The ARM paper's inner loop: convert, then multiply, for every coefficient of the key.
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

#endif
