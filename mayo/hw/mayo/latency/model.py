"""What takes as long in either engine: the intake's routines, and the end of a response."""

from collections import Counter

from mayo.hw.lib.timing import AES_ROUNDS, aes_start_cycles, beats, shake256_cycles
from mayo.hw.mayo.config import Config
from mayo.hw.mayo.isa import Phase


def triangle(size: int) -> range:
    """The lengths of a triangular matrix's rows."""
    return range(size, 0, -1)


def spills(nibbles: int, last_field: int) -> bool:
    """Whether the last piece of a response's last field overflows into a further beat."""
    last_piece = (last_field - 1) % 16 + 1
    return (nibbles - last_piece) % 16 + last_piece > 16


class Model:
    """A subclass has a method for each command, which adds to ``cycles``."""

    def __init__(self, config: Config, message_bytes: int, restarts: int) -> None:
        self.config, self.p, self.restarts = config, config.params, restarts
        self.cycles: Counter[Phase] = Counter()
        self.serial, pipelined = config.keccak_width == 64, config.aes != "iterative"
        self.aes_start = aes_start_cycles(pipelined=pipelined, tower=config.aes == "tower")
        self.aes_period = 1 if pipelined else AES_ROUNDS

        def shake(absorbed: int, squeezed: int) -> int:
            return shake256_cycles(absorbed, squeezed, serial=self.serial)

        p, seed = self.p, beats(self.p.salt_bytes)
        salted = p.digest_bytes + 2 * p.salt_bytes
        self.read_seed = seed + shake(p.salt_bytes, p.pk_seed_bytes + p.O_bytes)
        self.read_signature = beats(p.signature_bytes) + 2
        self.hash_message = shake(message_bytes, p.digest_bytes)
        self.hash_message += shake(p.digest_bytes + p.salt_bytes, p.m_bytes + 32 * p.linear_term)
        self.start_signing = self.read_seed + seed + self.hash_message + shake(salted, p.salt_bytes)
        self.hash_vinegar = shake(salted + 1, p.k * p.v_bytes + p.r_bytes)

    def pieces(self, elements: int) -> list[int]:
        """A vector of the signature is gathered at most m elements at a time."""
        return [min(self.p.m, elements - i) for i in range(0, elements, self.p.m)]
