"""Matrices from SHAKE256. Only which words and matrices are rejected steers a branch."""

from mayo.meds.kernels.elimination import is_invertible
from mayo.meds.kernels.field import WORDS, spread, words_below_q
from mayo.meds.kernels.workspace import SEED_BYTES, Fields, field_of
from mayo.primitives.jit import Address, kernel
from mayo.primitives.keccak import shake256, squeeze
from mayo.primitives.vector import load, store


@kernel
def keep_elements(w: Fields, out: Address, wanted: int, words: Address, length: int) -> int:
    """Take field elements from ``length`` bytes. Return how many are still wanted, or <= 0."""
    F, low_bits, end = field_of(w), spread((1 << w.bits) - 1), words + length
    while wanted > 0 and words < end:
        candidates = load(words) & low_bits
        store(out, candidates)
        kept = min(words_below_q(F, candidates), (end - words) >> 1)
        out, wanted, words = out + 2 * kept, wanted - kept, words + 2 * min(kept + 1, WORDS)
    return wanted


@kernel
def open_stream(w: Fields, seed: Address) -> None:
    """Start the stream of a seed, from which ``sample`` takes elements."""
    shake256(w.sponge, w.words, 0, seed, SEED_BYTES)


@kernel
def sample(w: Fields, out: Address, count: int) -> None:
    """Take the next elements of the open stream, and not a word more."""
    while count:
        length = min(2 * count, w.stream_bytes)
        squeeze(w.sponge, w.words, length)
        missing = keep_elements(w, out, count, w.words, length)
        out, count = out + 2 * (count - missing), missing


@kernel
def expand_inv_mat(w: Fields, M: Address, seed: Address) -> None:
    """Write the first invertible n x n matrix in a seed's stream to M."""
    open_stream(w, seed)
    while True:
        sample(w, M, w.n * w.n)
        if is_invertible(w, M):
            return
