"""The top level of a protected core that has secrets."""

from amaranth import Cat, Module, Mux, ResetInserter, Value
from amaranth.lib import wiring

from mayo.hw.lib.axis import FieldWriter
from mayo.hw.lib.expressions import registered, wire
from mayo.hw.mayo.circuit.engine import Engine
from mayo.hw.mayo.circuit.forms import core_ports
from mayo.hw.mayo.circuit.guarded.alarm import Alarm
from mayo.hw.mayo.circuit.guarded.guard import Guard
from mayo.hw.mayo.circuit.guarded.vault import Vault
from mayo.hw.mayo.circuit.masked.randomness import MaskSource
from mayo.hw.mayo.config import Config
from mayo.hw.mayo.cycles.guarded import patience
from mayo.hw.mayo.linker import Image
from mayo.hw.mayo.script import FIRST_COPY, SECOND_COPY


class GuardedCore(wiring.Component):
    """A ``Core`` in which no single fault can release a wrong result or damage a key unnoticed.

    The engine computes each result twice, from reset, so a fault in it changes at most one of the
    two. All else exists twice: two guards, each with a vault, must agree in every cycle. One keeps
    the first result and the other the second, so their agreement is also that of the results.

    Latency: see ``cycles.guarded``. Throughput: one request at a time.

    Ports: those of ``Core``.
    """

    def __init__(self, config: Config, program: Image, escrow_beats: int) -> None:
        self._config, self._alarm = config, Alarm(patience(config, program))
        self._guards = [Guard(config, escrow_beats, copy) for copy in (FIRST_COPY, SECOND_COPY)]
        self._vaults = [Vault(config) for _ in self._guards]
        self._output = FieldWriter()
        self._engine = Engine(config, program, self._output.i.payload.shape())
        super().__init__(core_ports(config))

    def elaborate(self, platform: object) -> Module:
        m = Module()
        m.submodules.alarm = alarm = self._alarm
        wiring.connect(m, wiring.flipped(self.s_axis), alarm.s_axis)
        wiring.connect(m, alarm.m_axis, wiring.flipped(self.m_axis))
        self._add_engine(m)
        self._add_guards(m)
        self._compare_guards(m)
        if self._config.masked:
            self._add_masks(m)
        else:
            m.d.comb += [guard.seeded.eq(1) for guard in self._guards]
        return m

    def _add_engine(self, m: Module) -> None:
        """Add the engine and the packing of its response, which the first guard drives."""
        engine, output, guard = self._engine, self._output, self._guards[0]
        control = guard.control
        m.submodules.engine = ResetInserter(control.stopped | self._alarm.raised)(engine)
        m.submodules.output = ResetInserter(control.stopped | self._alarm.raised)(output)
        wiring.connect(m, engine.response, output.i)
        m.d.comb += [
            engine.job.eq(control.job),
            engine.set.eq(control.set),
            engine.command.eq(control.command),
            engine.prehashed.eq(control.prehashed),
            engine.request.payload.eq(guard.request.payload),
            engine.request.valid.eq(guard.request.valid),
            output.o.tready.eq(1),
            self._alarm.progress.eq(control.progress | engine.working),
        ]
        m.d.sync += self.phase.eq(Mux(control.shows_engine, engine.phase, control.phase))
        if self._config.pinned_key:
            m.d.comb += engine.key_hash.eq(self.key_hash)

    def _add_guards(self, m: Module) -> None:
        """Add both guards, each with its vault, and give them the same inputs."""
        engine, beats = self._engine, self._output.o
        m.d.comb += self._guards[0].finished.eq(engine.finished)
        m.d.comb += self._guards[1].finished.eq(engine.twin_finished)
        for prefix, guard, vault, other in zip(
            ("", "twin_"), self._guards, self._vaults, reversed(self._vaults), strict=True
        ):
            m.submodules[f"{prefix}guard"] = ResetInserter(self._alarm.raised)(guard)
            m.submodules[f"{prefix}vault"] = vault
            for port in ("tdata", "tkeep", "tlast", "tvalid"):
                m.d.comb += getattr(guard.s_axis, port).eq(getattr(self.s_axis, port))
            m.d.comb += [
                *(getattr(guard, port).eq(getattr(self, port)) for port in guard.side_inputs),
                guard.response.ready.eq(self._alarm.i.ready),
                guard.request.ready.eq(engine.request.ready),
                guard.beats.payload.eq(Cat(beats.tdata, beats.tkeep, beats.tlast)),
                guard.beats.valid.eq(beats.tvalid),
                guard.digest.eq(engine.digest),
                vault.order.eq(guard.order),
                Cat(vault.i).eq(Cat(guard.to_vault)),
                Cat(guard.from_vault).eq(Cat(vault.o)),
                guard.occupied.eq(vault.occupied),
                guard.locked.eq(vault.locked),
                guard.slot_sets.eq(vault.slot_sets),
                vault.other_occupied.eq(other.occupied),
            ]

    def _compare_guards(self, m: Module) -> None:
        """Raise the alarm if any output differs. Until it is up, such an output has no effect."""
        alarm, (first, second) = self._alarm, self._guards

        def outputs(guard: Guard) -> Value:
            request = guard.request
            handshakes = Cat(guard.s_axis.tready, request.valid, guard.response.valid)
            return Cat(guard.control, request.payload, handshakes)

        same_order = wire(m, first.order == second.order, "same_order")
        same_beat = wire(m, first.response.payload == second.response.payload, "same_beat")
        stored = zip(first.from_vault, second.from_vault, strict=True)
        differences = Cat(
            outputs(first) != outputs(second),
            ~same_order,
            first.response.valid & ~same_beat,
            *(first.order.keep & (word != other) for word, other in stored),  # share by share
        )
        disagreed = registered(m, Mux(alarm.raised, 0, differences), "disagreed")
        fault = wire(m, disagreed.any() | self._engine.alarm, "fault")
        releasing = [guard.response.valid & guard.control.releasing for guard in self._guards]
        sound = wire(m, ~fault & ~alarm.raised, "sound")
        m.d.comb += [
            alarm.fault.eq(fault),
            alarm.accepting.eq(first.s_axis.tready & second.s_axis.tready),
            alarm.i.valid.eq(Cat(releasing).all() & same_beat),
            alarm.i.payload.eq(first.response.payload),
            *(vault.agreed.eq(same_order & sound) for vault in self._vaults),
        ]
        if self._config.side_port:
            for port in ("side_ready", "side_refused"):
                both = first.control[port] & second.control[port]
                m.d.comb += getattr(self, port).eq(both & sound)

    def _add_masks(self, m: Module) -> None:
        """Add the generator of masks, which no alarm or job resets."""
        engine, control = self._engine, self._guards[0].control
        m.submodules.masks = masks = MaskSource(len(engine.mask), off=self._config.masks_off)
        m.d.comb += [
            masks.word.eq(self.s_axis.tdata),
            masks.stir.eq(control.stir),
            masks.load.eq(control.key_masks),
            masks.ratchet.eq(control.warm_up),
            masks.take.eq(control.take_mask | engine.take_mask),
            engine.mask.eq(masks.o),
            *(vault.mask.eq(masks.o) for vault in self._vaults),
            *(guard.seeded.eq(masks.seeded) for guard in self._guards),
        ]
        if not self._config.masks_off:
            m.d.comb += [masks.entropy.eq(self.entropy), masks.entropy_valid.eq(self.entropy_valid)]
