"""The cycle counts of the library's circuits, for latency models that build none."""

BEAT_BYTES = 8
KECCAK_ROUNDS = 24
SHAKE256_RATE_WORDS = 17
AES_ROUNDS = 10


def ceil_div(a: int, b: int) -> int:
    return -(-a // b)


def beats(length: int) -> int:
    """The 64-bit words that hold ``length`` bytes."""
    return ceil_div(length, BEAT_BYTES)


def shake256_cycles(absorbed_bytes: int, squeezed_bytes: int) -> int:
    """A cycle for each word in or out, and 24 for each block in or out after the first."""
    absorbed, squeezed = absorbed_bytes // BEAT_BYTES + 1, beats(squeezed_bytes)
    blocks = ceil_div(absorbed, SHAKE256_RATE_WORDS) + ceil_div(squeezed, SHAKE256_RATE_WORDS)
    return absorbed + squeezed + KECCAK_ROUNDS * (blocks - 1)


def aes_start_cycles(*, pipelined: bool) -> int:
    """The cycles between ``start`` and the one in which the first blocks are valid."""
    return AES_ROUNDS + pipelined
