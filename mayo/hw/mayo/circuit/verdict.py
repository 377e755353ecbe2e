"""The status of a response, and the seal with which a hardened verifier vouches for it."""

from amaranth import Cat, Const, Module, Mux, Signal, Value
from amaranth.lib import data, wiring
from amaranth.lib.wiring import In, Out

from mayo.hw.lib.commands import Status
from mayo.hw.mayo.circuit.sources import not_zero
from mayo.hw.mayo.config import Config
from mayo.hw.mayo.isa import Action
from mayo.hw.mayo.linker import Image
from mayo.hw.mayo.protocol import KEY_HASH_WORDS, SEAL

HARDENED_COMPARISONS = 2


class Verdict(wiring.Component):
    """Judge a job by its COMPARE and FAIL instructions, and by its public key.

    A plain core's status is 0 until something fails. A hardened one needs evidence for a verdict:
    two comparisons that came out equal, and each word of a pinned key's hash. Every piece has a
    flip-flop that a reset clears, and gives several bits of the seal. An invalid signature or a
    wrong key lacks two pieces or more, so no one fault turns its seal into the right one.

    Latency: ``COMPARED``.

    Ports:
        steps: In, those in the pipeline.
        vector: In, the bus's slice for the step in ``EXECUTE``.
        key_matches: In, a bit for each word of the key's hash that has equalled the pinned one's.
        refusal: In(8), the status if it is not 0.
        verifying: In(1), only under a guard, whose other jobs need no evidence.
        status: Out(8).
        seal: Out(32), which is ``SEAL`` if a hardened core accepts, and zero in any other.
    """

    def __init__(self, config: Config, program: Image, steps: data.StructLayout) -> None:
        self._config, self._program = config, program
        super().__init__(
            {
                "steps": In(steps),
                "vector": In(4 * config.elements),
                "key_matches": In(KEY_HASH_WORDS),
                "refusal": In(8),
                **({"verifying": In(1)} if config.guarded else {}),
                "status": Out(8),
                "seal": Out(8 * len(SEAL)),
            }
        )

    def elaborate(self, platform: object) -> Module:
        m = Module()
        config, step, outcome = self._config, self.steps.WRITE, Signal(8)
        comparing = step.control.action == Action.COMPARE
        with m.If(step.control.action == Action.FAIL):
            m.d.sync += outcome.eq(Status.SIGNING_FAILED)
        if self._program.uses(Action.COMPARE) or config.sealed:
            differs = not_zero(m, self.steps, self.vector, Action.COMPARE)
            with m.If(differs):
                m.d.sync += outcome.eq(Status.INVALID_SIGNATURE)
            if config.pinned_key:
                with m.If(comparing & ~self.key_matches.all()):
                    m.d.sync += outcome.eq(Status.WRONG_KEY)

        status: Value = outcome
        if config.sealed:
            evidence = self._equalities(m, comparing, differs)
            if config.pinned_key:
                evidence = Cat(evidence, self.key_matches)
            status = Mux(outcome.any() | evidence.all(), outcome, Status.FAULT_DETECTED)
            if config.guarded:
                status = Mux(self.verifying, status, outcome)
            self._add_seal(m, evidence)
        m.d.comb += self.status.eq(Mux(self.refusal.any(), self.refusal, status))
        return m

    def _equalities(self, m: Module, comparing: Value, differs: Value) -> Value:
        """Return whether each of the last comparisons found all slices of the bus to be zero."""
        step, equal = self.steps.WRITE, Signal(HARDENED_COMPARISONS)
        so_far = Signal()  # the earlier slices of this comparison were zero
        all_zero = comparing & ~differs & ((step.slice == 0) | so_far)
        m.d.sync += so_far.eq(all_zero)
        with m.If(comparing & step.acts):
            m.d.sync += equal.eq(Cat(all_zero, equal))
        return equal

    def _add_seal(self, m: Module, evidence: Value) -> None:
        """Deal the seal's ones out to the pieces of evidence in turn."""
        seal = Const(int.from_bytes(SEAL, "little"), len(self.seal))
        ones = [bit for bit in range(len(seal)) if seal.value >> bit & 1]
        for number, bit in enumerate(ones):
            m.d.comb += self.seal[bit].eq(evidence[number % len(evidence)])
