"""The cycle counts of the library's circuits, for latency models that build none."""

BEAT_BYTES = 8
# From the cycle in which a writer takes a packet's last field to the one that offers its beat.
FIELD_WRITER_LATENCY = 2  # one more if that field overflows into a further beat
BEAT_WRITER_LATENCY = 1
KECCAK_STATE_BITS = 1600
# The bits of that state which a hash works on in a cycle: a lane, or 4, 8 or 16 slices. With 32
# slices a hash has 95% of the LUTs of one that does a whole round.
SERIAL_KECCAK_WIDTH = 64
FOLDED_KECCAK_WIDTHS = (100, 200, 400)
KECCAK_ROUNDS = 24
SHAKE256_RATE_WORDS = 17
AES_ROUNDS = 10
MASKS_AT_ONCE = 64  # the steps of a copy of Trivium in one cycle, and so the bits that it gives
TRIVIUM_WARM_UP = 4 * 288 // MASKS_AT_ONCE + 1  # 4 turns of its state, and a register
SERIAL_ROUND_CYCLES = 25 + 25 + 35  # a lane a cycle: parities, then theta to pi, then chi
SERIAL_CLEAR_CYCLES = 2 * 25  # a lane a cycle, of the state and of its copy after pi
SERIAL_OUTPUT_CYCLES = 3  # of a word: it is read, loaded into a register, and offered
MASKED_SERIAL_ROUND_CYCLES = SERIAL_ROUND_CYCLES + 2  # chi does the middle row in two parts
SERIAL_SHARING_CYCLES = 1 + 25  # a hash's first word is noticed, and then each lane is masked
OPENER_CYCLES = 2  # what it adds to a word of a hash that is unmasked

AES_ITERATIVE_PERIOD = AES_ROUNDS - 2  # cycles a block: two rounds are computed beside the others
AES_ITERATIVE_REFILL = 2  # from reading a block until the next, if it is done, is valid
# From `start` to its first blocks: a register, three steps for the constants, a period for the
# blocks' first two rounds, and one for their others.
AES_ITERATIVE_LATENCY = 1 + 3 + 2 * AES_ITERATIVE_PERIOD
AES_PAGE_BLOCKS = 256  # so many counter blocks differ only in their last byte
TOWER_ROUND_CYCLES = 3


def aes_page_cycles(sbox_cycles: int) -> int:
    """Return the cycles for a page's constants: two registers, and two rounds of four columns."""
    return 2 + 2 * (4 + sbox_cycles)


def aes_issue_cycles(sbox_cycles: int) -> int:
    """Return the cycles from a pipeline's ``start`` until its first blocks may enter.

    They then leave round 2 just after a register, the first page's constants, and a copy of them.
    """
    return 1 + aes_page_cycles(sbox_cycles) + 1 - 2 * sbox_cycles


def most_paged_cores(sbox_cycles: int) -> int:
    """Return the most AES cores whose page lasts while the next is made, and a cycle to turn it."""
    return AES_PAGE_BLOCKS // (aes_page_cycles(sbox_cycles) + 1)


# From `start` to the first blocks: the wait, the rounds, and an output register. The tower's
# pipeline also ends in a queue.
AES_PIPELINED_LATENCY = aes_issue_cycles(1) + AES_ROUNDS + 1
TOWER_LATENCY = aes_issue_cycles(TOWER_ROUND_CYCLES) + AES_ROUNDS * TOWER_ROUND_CYCLES + 2
MOST_TOWER_CORES = most_paged_cores(TOWER_ROUND_CYCLES)


def ceil_div(a: int, b: int) -> int:
    """Return a / b, rounded up."""
    return -(-a // b)


def beats(length: int) -> int:
    """Return the 64-bit words that hold ``length`` bytes."""
    return ceil_div(length, BEAT_BYTES)


def shake256_cycles(absorbed_bytes: int, squeezed_bytes: int) -> int:
    """Return the cycles of ``Shake256``, from its first word in to its last word out.

    Each word takes a cycle, and each block after the first takes a permutation.
    """
    absorbed, squeezed = absorbed_bytes // BEAT_BYTES + 1, beats(squeezed_bytes)
    blocks = ceil_div(absorbed, SHAKE256_RATE_WORDS) + ceil_div(squeezed, SHAKE256_RATE_WORDS)
    return absorbed + squeezed + KECCAK_ROUNDS * (blocks - 1)


def shake256_blocks(absorbed_bytes: int, squeezed_bytes: int) -> tuple[int, int]:
    """Return the blocks of a hash's input, with its padding, and those of its output."""
    absorbed, squeezed = absorbed_bytes // BEAT_BYTES + 1, beats(squeezed_bytes)
    return ceil_div(absorbed, SHAKE256_RATE_WORDS), ceil_div(squeezed, SHAKE256_RATE_WORDS)


def ring_shake256_cycles(absorbed_bytes: int, squeezed_bytes: int) -> int:
    """Return the cycles of ``RingShake256``, from its first word in to its last word out.

    Every block in takes a whole turn of the ring. The state follows its control by a cycle.
    """
    blocks_in, blocks_out = shake256_blocks(absorbed_bytes, squeezed_bytes)
    permutations = KECCAK_ROUNDS * (blocks_in + blocks_out - 1)
    return 1 + SHAKE256_RATE_WORDS * blocks_in + permutations + beats(squeezed_bytes)


def folded_pass_cycles(width: int) -> int:
    """Return the cycles in which ``FoldedShake256`` does a round, reads a word or clears itself.

    One cycle reads ahead for theta, and one writes the last chunk.
    """
    return KECCAK_STATE_BITS // width + 2


def folded_shake256_cycles(absorbed_bytes: int, squeezed_bytes: int, width: int) -> int:
    """Return the cycles of ``FoldedShake256``, from its first word in to the end of ``clearing``.

    Only the first block is waited for. A cycle passes after it, and one after the last word.
    """
    first_block = SHAKE256_RATE_WORDS * (1 + KECCAK_STATE_BITS // width)
    rounds = KECCAK_ROUNDS * (sum(shake256_blocks(absorbed_bytes, squeezed_bytes)) - 1)
    passes = rounds + beats(squeezed_bytes) + 1
    return first_block + 1 + passes * folded_pass_cycles(width) + 1


def masked_shake256_cycles(absorbed_bytes: int, squeezed_bytes: int, opened_bytes: int) -> int:
    """Return the same for ``MaskedShake256``: a round takes 2 cycles, and an opened word 3."""
    permutations = 2 * KECCAK_ROUNDS * (sum(shake256_blocks(absorbed_bytes, squeezed_bytes)) - 1)
    words = absorbed_bytes // BEAT_BYTES + 1 + beats(squeezed_bytes)
    return words + OPENER_CYCLES * beats(opened_bytes) + permutations


def serial_shake256_cycles(
    absorbed_bytes: int, squeezed_bytes: int, *, round_cycles: int = SERIAL_ROUND_CYCLES
) -> int:
    """Return the cycles of ``SerialShake256``, from its first word in to the end of ``clearing``.

    The padding fills the input's last block at a word a cycle.
    """
    blocks_in, blocks_out = shake256_blocks(absorbed_bytes, squeezed_bytes)
    permutations = blocks_in + blocks_out - 1
    permuting = permutations * (KECCAK_ROUNDS * round_cycles + 1)  # a cycle empties the window
    moving = SHAKE256_RATE_WORDS * blocks_in + SERIAL_OUTPUT_CYCLES * beats(squeezed_bytes)
    return moving + permuting + SERIAL_CLEAR_CYCLES


def masked_serial_shake256_cycles(
    absorbed_bytes: int, squeezed_bytes: int, opened_bytes: int
) -> int:
    """Return the cycles of ``MaskedSerialShake256``, which opens so much of what it squeezes.

    They run from the cycle in which the first word is offered to the end of ``clearing``.
    """
    rounds = MASKED_SERIAL_ROUND_CYCLES
    hashing = serial_shake256_cycles(absorbed_bytes, squeezed_bytes, round_cycles=rounds)
    return SERIAL_SHARING_CYCLES + hashing + OPENER_CYCLES * beats(opened_bytes)


def aes_start_cycles(*, pipelined: bool, tower: bool = False) -> int:
    """Return the cycles between ``start`` and the one in which the first blocks are valid."""
    if tower:
        return TOWER_LATENCY - 1
    return (AES_PIPELINED_LATENCY if pipelined else AES_ITERATIVE_LATENCY) - 1


def search_levels(rows: int) -> int:
    """Return the depth, in masked ANDs, of the search for a pivot among so many rows."""
    return 3 + (rows - 1).bit_length()
