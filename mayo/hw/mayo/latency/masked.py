"""The masked engine's cycles."""

from collections import Counter

from mayo.hw.lib.timing import (
    KECCAK_ROUNDS,
    SHAKE256_RATE_WORDS,
    TRIVIUM_WARM_UP,
    beats,
    ceil_div,
    search_levels,
)
from mayo.hw.mayo.config import Config
from mayo.hw.mayo.isa import Phase
from mayo.hw.mayo.latency.model import triangle
from mayo.hw.mayo.latency.wide import Pass, WideModel


def _shake(absorbed_bytes: int, squeezed_bytes: int, opened_bytes: int) -> int:
    """A round takes 2 cycles, and a word that is opened 3."""
    absorbed, squeezed = absorbed_bytes // 8 + 1, beats(squeezed_bytes)
    blocks = ceil_div(absorbed, SHAKE256_RATE_WORDS) + ceil_div(squeezed, SHAKE256_RATE_WORDS)
    return absorbed + squeezed + 2 * beats(opened_bytes) + 2 * KECCAK_ROUNDS * (blocks - 1)


class MaskedModel(WideModel):
    def __init__(self, config: Config, message_bytes: int, restarts: int) -> None:
        super().__init__(config, message_bytes, restarts)
        p, self.seed = self.p, beats(self.p.salt_bytes)
        salted, target = p.digest_bytes + 2 * p.salt_bytes, p.m_bytes + 32 * p.linear_term
        vinegar = p.k * p.v_bytes + p.r_bytes
        expand = _shake(p.salt_bytes, p.pk_seed_bytes + p.O_bytes, p.pk_seed_bytes)
        digest = _shake(message_bytes, p.digest_bytes, p.digest_bytes)
        t = _shake(p.digest_bytes + p.salt_bytes, target, target)
        shares = 2 + TRIVIUM_WARM_UP + 2 * self.seed

        self.read_seed = shares + expand
        self.hash_message = digest + t
        self.derive = _shake(salted, p.salt_bytes, p.salt_bytes) + t + expand
        self.start_signing = shares + self.seed + digest + self.derive
        self.hash_vinegar = _shake(salted + 1, vinegar, 0)
        secret_words = beats(p.O_bytes) + beats(vinegar)
        self.refresh = 2 + secret_words
        self.clear = 2 + max(secret_words, beats(p.signature_bytes))

    def secret_product(self, columns: int, terms: int) -> int:
        """A mask for each column, and two passes with a cycle between them."""
        return columns + 2 * terms * self.alu(columns) + 1

    def fill_slot(self) -> None:
        self.start(self.read_seed + 1)

    def derive_P3(self) -> None:
        p, o = self.p, self.p.o
        self.stream_P(self.product(Phase.P1, triangle(p.v), o), Pass(Phase.P2, [o] * p.v, 1))
        self.cycles[Phase.P3] += self.refresh + o * self.secret_product(o, p.v) + o * o + 1

    def load_key(self) -> None:
        self.fill_slot()
        self.cycles[Phase.HASHING] += 1
        self.respond(0, 16, 16)

    def public_key(self) -> None:
        p = self.p
        self.derive_P3()
        self.respond(2 + p.o * (p.o + 1) // 2 * beats(p.m_bytes), 2 * p.P3_bytes, 2 * p.m_bytes)

    def sign(self, *, resident: bool = False) -> None:
        p, o, k = self.p, self.p.o, self.p.k
        # From a slot there is one move of the shares, and a cycle to put them back.
        self.start(self.start_signing + resident * (1 - self.seed))
        for _ in range(self.restarts + 1):
            self.linear_system(from_L=False)
            self.eliminate()
        self.cycles[Phase.ELIMINATE] += 3 * self.restarts + 1 + 1 + k * o + 5
        self.cycles[Phase.HASHING] += 3 + self.derive + self.hash_vinegar

        gather = p.v * self.alu(o) + p.n * self.alu(k)
        products = len(self.pieces(p.v)) * (self.secret_product(k, o) + self.alu(k))
        self.cycles[Phase.SIGNATURE] += gather + self.refresh + products
        self.check()
        self.cycles[Phase.OUTPUT] += p.n * self.alu(k)
        self.send_signature()

    def linear_system(self, *, from_L: bool) -> None:
        """The plain one, but for its three products of secrets."""
        super().linear_system(from_L=from_L)
        v, o, k = self.p.v, self.p.o, self.p.k

        def further(columns: int, terms: int) -> int:
            return self.secret_product(columns, terms) - terms * self.alu(columns)

        self.cycles[Phase.M] += self.refresh + k * further(o, v)
        self.cycles[Phase.EMULSIFY_Y] += self.refresh + further(o, k) + k * further(k, v)

    def eliminate(self) -> None:
        unknowns, search = self.p.k * self.p.o, 2 * search_levels(self.p.m)
        feed, reductions = unknowns + 1, unknowns * (unknowns + 1) // 2
        pivot, rank = 3 + search + 7 + 7, 2 + search
        self.cycles[Phase.ELIMINATE] += feed + unknowns * pivot + reductions + rank

    def check(self) -> None:
        """Key generation, opening the signature an element a cycle, and verification."""
        p, k = self.p, self.p.k
        before, self.cycles = self.cycles, Counter()
        self.derive_P3()
        pieces = len(self.pieces(p.v) + self.pieces(p.o))
        self.cycles[Phase.CHECK] += self.clear + k * (p.n + 2 * pieces) + 2
        P1, P2 = self.product(Phase.P1, triangle(p.v), k), self.product(Phase.P2, [p.o] * p.v, k)
        self.stream_P(P1, P2)
        self.finish_verifying()
        waiting = self.cycles[Phase.KEYSTREAM]
        before.update({Phase.KEYSTREAM: waiting, Phase.CHECK: self.cycles.total() - waiting})
        self.cycles = before
