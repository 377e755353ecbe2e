"""The top level: packets in, packets out."""

from amaranth import Const, Module, Mux, ResetInserter, Signal, Value
from amaranth.lib import stream, wiring

from mayo.hw.lib.axis import BeatWriter, FieldWriter
from mayo.hw.lib.commands import WITH_DIGEST, Command
from mayo.hw.lib.expressions import select, wire
from mayo.hw.lib.framing import RequestReader
from mayo.hw.lib.sharing import Platform
from mayo.hw.mayo.circuit.engine import Engine
from mayo.hw.mayo.circuit.forms import core_ports, named_set, request_reader
from mayo.hw.mayo.circuit.keys import KeySlots
from mayo.hw.mayo.config import Config
from mayo.hw.mayo.isa import Job, Phase
from mayo.hw.mayo.linker import Image


class Core(wiring.Component):
    """Answer each request on ``s_axis`` with one response on ``m_axis``, and show its ``phase``.

    Between jobs the engine is held in reset, and a job that saw a secret ends by wiping the
    memories. After a reset the first job is that wipe. Only the key slots outlast a job.

    Latency: the engine leaves its reset 2 cycles after a request's header is taken, and ``phase``
    follows the engine's by 1 cycle. A header is taken from 2 cycles after the engine has finished.
    Throughput: one request at a time.

    Ports:
        s_axis: In, the requests. It is not ready in reset.
        m_axis: Out, the responses. It is not valid in reset.
        phase: Out, a ``Phase``, from a register.

    ``protocol.side_ports`` lists the further ports that some cores have.
    No output depends combinationally on an input, other than the reset.
    """

    def __init__(self, config: Config, program: Image) -> None:
        self._config, self._program = config, program
        super().__init__(core_ports(config))

    def elaborate(self, platform: Platform | None) -> Module:
        m = Module()
        config = self._config
        stopped, job = Signal(init=1, name="stopped"), Signal(Job, init=Job.WIPE)
        m.submodules.reader = reader = request_reader(config)
        m.submodules.output = output = FieldWriter() if config.sees_secrets else BeatWriter()
        engine = Engine(config, self._program, output.i.payload.shape())
        m.submodules.engine = ResetInserter(stopped)(engine)
        wiring.connect(m, wiring.flipped(self.s_axis), reader.i)
        wiring.connect(m, reader.o, engine.request)
        wiring.connect(m, output.o, wiring.flipped(self.m_axis))

        from_side = Signal()  # the side port has the key slots, and no request is under way
        if config.key_slots:
            self._add_keys(m, engine, reader, stopped, from_side)
        if len(config.sets) > 1:
            self._choose_set(m, engine.set, reader, from_side)
        if config.pinned_key:
            m.d.comb += engine.key_hash.eq(self.key_hash)

        wiping = Signal(init=1)  # there has been no request since the reset
        with m.If(reader.listening):
            m.d.sync += wiping.eq(0)
        with m.If(wiping):
            m.d.sync += job.eq(Job.WIPE)
        with m.Elif(from_side):
            m.d.sync += job.eq(Job.SIDE_LOAD)
        with m.Elif(reader.status.any()):
            m.d.sync += job.eq(Job.REFUSE)
        for command in config.commands:
            with m.Elif(reader.command == command):
                m.d.sync += job.eq(Job[command.ordinary.name])
        m.d.sync += engine.prehashed.eq(reader.command.matches(*WITH_DIGEST))

        m.d.comb += [
            engine.job.eq(job),
            engine.command.eq(reader.command),
            engine.refusal.eq(reader.status),
            output.i.payload.eq(engine.response.payload),
            output.i.valid.eq(engine.response.valid & ~stopped & ~reader.busy),
            engine.response.ready.eq(output.i.ready & ~reader.busy),
        ]
        self._show_phase(m, engine.phase, stopped, output.i)

        faulted = Signal()
        aborting = reader.refused | engine.alarm
        with m.FSM():
            with m.State("CHOOSE_JOB"):
                # A request that is refused is answered only when it has ended.
                dropping = reader.busy & (reader.status.any() | faulted)
                with m.If(~dropping & ~reader.refused):
                    m.d.sync += stopped.eq(0)
                    m.next = "RUN"
            with m.State("RUN"):
                with m.If(engine.finished & ~engine.alarm):
                    m.d.sync += stopped.eq(1)
                    m.next = "CLEAR"
                with m.Elif(aborting):
                    m.d.sync += stopped.eq(1)
                    m.next = "CHOOSE_JOB"
            with m.State("CLEAR"):
                m.d.sync += [reader.listening.eq(1), from_side.eq(0)]
                m.next = "LISTEN"
            with m.State("LISTEN"):
                with m.If(self.s_axis.tvalid):
                    m.d.sync += reader.listening.eq(0)
                    m.next = "CHOOSE_JOB"
                if config.side_port:
                    with m.Elif(self.side_valid):
                        m.d.sync += [reader.listening.eq(0), from_side.eq(1), self.side_ready.eq(1)]
                        m.next = "TAKE_KEY"
            if config.side_port:
                with m.State("TAKE_KEY"):
                    m.d.sync += self.side_ready.eq(0)
                    with m.If(self.side_refused | (Job.SIDE_LOAD not in self._program.entries[0])):
                        m.next = "CLEAR"
                    with m.Else():
                        m.next = "CHOOSE_JOB"
        return m

    def _choose_set(
        self, m: Module, number: Signal, reader: RequestReader, from_side: Signal
    ) -> None:
        """Hold the number of the job's set. The first set's program refuses an unknown one."""
        named = wire(m, named_set(self._config, reader), "named_set")
        with m.If(~from_side):
            m.d.sync += number.eq(Mux(named < len(self._config.sets), named, 0))
        if self._config.side_port:
            with m.If(reader.listening):
                m.d.sync += number.eq(self.side_set)

    def _add_keys(
        self, m: Module, engine: Engine, reader: RequestReader, stopped: Signal, from_side: Signal
    ) -> None:
        """Add the key slots, which requests change through the engine, and the side port itself."""
        sets = len(self._config.sets)
        m.submodules.keys = keys = KeySlots(self._config.key_slots, len(engine.seed), sets)
        committed, locking = engine.commit & ~stopped, reader.command == Command.LOCK
        m.d.comb += [
            keys.slot.eq(reader.set),
            keys.store.eq(committed & ~locking),
            keys.lock.eq(committed & locking),
            keys.erasing.eq(reader.command == Command.ZEROISE),
            keys.seed.eq(engine.seed),
            reader.occupied.eq(keys.occupied),
            reader.locked.eq(keys.locked),
            engine.key.eq(keys.key),
            engine.slot.eq(keys.slot),
            engine.receiving.eq(reader.busy),
        ]
        if sets > 1:
            m.d.comb += [keys.set.eq(engine.set), reader.slot_sets.eq(keys.slot_sets.as_value())]
        if not self._config.side_port:
            return
        slot = Signal.like(self.side_slot, name="slot_from_side")
        missing = [Const(1)] * ((1 << len(slot)) - self._config.key_slots)
        with m.If(~from_side):
            m.d.sync += slot.eq(self.side_slot)
        refused = select([*keys.locked, *missing], slot)
        if sets > 1:
            refused |= engine.set >= sets
        m.d.comb += self.side_refused.eq(self.side_ready & refused)
        with m.If(from_side):
            taking = self.side_ready & ~self.side_refused
            m.d.comb += [
                keys.slot.eq(slot),
                keys.store.eq(taking),
                keys.lock.eq(taking & self.side_lock),
                keys.erasing.eq(0),
                keys.seed.eq(self.side_key),
            ]

    def _show_phase(
        self, m: Module, phase: Value, stopped: Signal, fields: stream.Interface
    ) -> None:
        """Show the engine's phase, or else OUTPUT until the response's last beat has gone."""
        o, was_draining = self.m_axis, Signal()
        answered = fields.valid & fields.ready & fields.payload.last
        draining = wire(m, was_draining & ~(o.tvalid & o.tready & o.tlast), "draining")
        m.d.sync += [
            was_draining.eq(answered | draining),
            self.phase.eq(Mux(stopped, Mux(draining, Phase.OUTPUT, Phase.HASHING), phase)),
        ]
