"""A MAYO core in the instrumented simulator."""

import random
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cache, cached_property
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from mayo.hw import Accelerator, Response, SimulationHung, Status, decode_response
from mayo.hw.host import BoundCore
from mayo.hw.mayo.isa import Phase
from mayo.hw.mayo.routines import ScalarMap
from mayo.hw.sim import instrumented
from mayo.physical.targets.base import Bench, Measured, Released, Request

if TYPE_CHECKING:
    from mayo.physical.faults import Fault

# A masked core's shares meet only in its openers. A plain core has registers for the public values
# that come from the seed, but makes P3 and the signature in the datapath that holds its secrets.
_PUBLIC = {
    "masked": r".*\.opener\.opened",
    "none": r"engine\.intake\.(public_seed|salt|target)",
}
_OUTPUT_FORMS = {"keygen": ("P2",), "sign": ("transpose", "eliminate")}
_SEED = r"engine\.(ctr|intake\.(seed1?|salt|digest|keccak\.(lane|own|crossed|B)[\d_]+))"
_COUNTERS = (
    r"engine\.(ctr|place|.*\.(counter\d?|pc|cursor|offset|number|following|step|position|spent))"
)
_INSTRUCTION = "engine.selecting"


class CoreBench(Bench):
    unit = "cycle"

    def __init__(self, core: Accelerator) -> None:
        self._core, self._view, self.params = core, BoundCore.of(core), core.params
        self._cycle_limit = cache(self._view.cycle_limit)
        self._protection = core.options["protection"]
        kind = "masked" if self._protection == "masked" else "plain"
        self.label = f"the {kind} core for {self.params.name}"

    @cached_property
    def _program(self) -> Path:
        return instrumented.program(self._view.design)

    @cached_property
    def identity(self) -> str:  # type: ignore[override]
        return self._view.design.digest

    @cached_property
    def _listing(self) -> instrumented.Listing:
        with instrumented.start(self._program) as instrument:
            return instrument.listing()

    @property
    def places(self) -> dict[str, instrumented.Place]:  # type: ignore[override]
        return self._listing.places

    @cached_property
    def _watched(self) -> dict[str, str]:
        """The block of each register and memory port."""
        known = self._view.blocks

        def block(name: str) -> str:
            path = name.split(".")[:-1]
            return next((known[x] for x in reversed(path) if x in known), "control")

        registers = [name for name, x in self.places.items() if not x.depth]
        return {name: block(name) for name in [*registers, *self._listing.ports]}

    @cached_property
    def blocks(self) -> tuple[str, ...]:  # type: ignore[override]
        order = [*self._view.blocks.values(), "control"]
        return tuple(x for x in order if x in self._watched.values())

    def _named(self, pattern: str) -> list[str]:
        return [name for name in self.places if re.fullmatch(pattern, name)]

    def _packet(self, request: Request) -> bytes:
        rng = bytes if request.masks is None else random.Random(request.masks).randbytes
        packets = self._core.packets.masked_by(rng)
        if request.operation == "keygen":
            return packets.keygen(request.secret_key)
        return packets.sign(request.secret_key, request.message, request.randomizer)

    @contextmanager
    def _watching(self) -> Iterator[instrumented.Instrument]:
        with instrumented.start(self._program) as instrument:
            for name, block in self._watched.items():
                instrument.watch(self._listing.numbers[name], self.blocks.index(block))
            yield instrument

    def _run(self, instrument: instrumented.Instrument, request: Request) -> tuple[Response, int]:
        packet = self._packet(request)
        limit = self._cycle_limit(len(packet))
        response, cycles = instrument.send(packet, limit)
        if not cycles:
            raise SimulationHung(limit)
        return decode_response(response), cycles

    def phases(self, request: Request, *, comparable: bool = False) -> np.ndarray:
        self._view.require(request.operation)  # before anything is built
        with self._watching() as instrument:
            _, cycles = self._run(instrument, request)
            labels = [Phase.OUTPUT.label if x is Phase.WIPE else x.label for x in Phase]
            phases = np.array(labels)[instrument.trace(cycles)[0]]
        if comparable and self._protection == "none":
            return phases[: np.isin(phases, _OUTPUT_FORMS[request.operation]).argmax()]
        return phases

    def measure(
        self, requests: Sequence[Request], samples: int, public: Request | None = None
    ) -> Measured:
        counts = np.empty((len(requests), len(self.blocks), samples), np.uint16)
        responses = []
        with self._watching() as instrument:
            if public:
                for name in self._named(_PUBLIC[self._protection]):
                    instrument.pin(self._listing.numbers[name])
                self._run(instrument, public)
            for number, request in enumerate(requests):
                responses.append(self._run(instrument, request)[0])
                counts[number] = instrument.trace(samples)[1]
        return Measured(counts, [x.payload for x in responses], [x.restarts for x in responses])

    def groups(self) -> dict[str, list[tuple[str, range]]]:
        scalars = ScalarMap(self.params)
        vinegar = range(scalars.O_words, scalars.O_words + scalars.vinegar_words)
        memories = [x for x in self._named(r"engine\.scalars\..*") if self.places[x].depth]
        per_word = 64 // self.places[memories[0]].width
        words = range(vinegar.start * per_word, vinegar.stop * per_word)

        def whole(pattern: str) -> list[tuple[str, range]]:
            return [(x, range(self.places[x].depth or 1)) for x in self._named(pattern)]

        return {
            "vinegar": [(name, words) for name in memories],
            "seed": whole(_SEED),
            "counters": whole(_COUNTERS),
        }

    def disturb(self, request: Request, fault: "Fault", limit: int) -> Released:
        with instrumented.start(self._program) as instrument:
            bit = fault.bit if fault.kind == "flip" else None
            number = self._listing.numbers[fault.place or _INSTRUCTION]
            instrument.fault(fault.at, number, fault.word, bit)
            packet, _ = instrument.send(self._packet(request), limit)
        if packet[:1] != bytes([Status.OK]):
            return Released(packet[8:] or None, packet[:1] == bytes([Status.FAULT_DETECTED]))
        cut_short = len(packet) - 8 < self.params.signature_bytes
        return Released(packet[8:], detected=cut_short and self._protection == "masked")
