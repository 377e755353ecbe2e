"""The top level: packets in, packets out."""

from amaranth import Module, Mux, ResetInserter, Signal
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

from mayo.hw.lib.axis import AXI_STREAM, BeatWriter, PacketWriter
from mayo.hw.lib.commands import WITH_MESSAGE, WITH_SLOT, Command, Status
from mayo.hw.lib.framing import Form, RequestReader
from mayo.hw.lib.sharing import Platform
from mayo.hw.lib.timing import BEAT_BYTES
from mayo.hw.mayo.circuit.engine import WideEngine
from mayo.hw.mayo.circuit.keys import KeySlots
from mayo.hw.mayo.circuit.masked.engine import MaskedEngine
from mayo.hw.mayo.circuit.narrow.engine import NarrowEngine
from mayo.hw.mayo.config import Config
from mayo.hw.mayo.isa import Job, Phase
from mayo.hw.mayo.protocol import field_beats


def _forms(config: Config) -> list[Form]:
    return [
        Form(
            command,
            slot,
            BEAT_BYTES * field_beats(config.params, command, masked=config.masked),
            has_message=command in WITH_MESSAGE,
            needs_key=command is Command.SIGN_WITH_SLOT,
        )
        for command in config.commands
        for slot in range(config.key_slots if command in WITH_SLOT else 1)
    ]


class Core(wiring.Component):
    """Answer each request on ``s_axis`` with one response on ``m_axis``, and show its ``phase``.

    Between jobs the engine is held in reset, which clears every register that a secret has passed
    through. After a reset the first job is to wipe the memories. Only the key slots outlast a job.

    Latency: see ``latency.predict``. Throughput: one request at a time. Nothing is ready or valid
    in reset, and no output depends combinationally on any other input.
    """

    def __init__(self, config: Config) -> None:
        self._config = config
        super().__init__({"s_axis": In(AXI_STREAM), "m_axis": Out(AXI_STREAM), "phase": Out(Phase)})

    def elaborate(self, platform: Platform | None) -> Module:
        m = Module()
        config, p, stopped = self._config, self._config.params, Signal(name="stopped")
        m.submodules.reader = reader = RequestReader(_forms(config))
        longest = 8 * max(p.m_bytes, p.salt_bytes)
        m.submodules.output = output = (
            PacketWriter(longest) if config.sees_secrets else BeatWriter()
        )
        kind = MaskedEngine if config.masked else NarrowEngine if config.narrow else WideEngine
        engine = kind(config, output.i.payload.shape())
        m.submodules.engine = ResetInserter(stopped)(engine)
        wiring.connect(m, wiring.flipped(self.s_axis), reader.i)
        wiring.connect(m, reader.o, engine.request)
        wiring.connect(m, output.o, wiring.flipped(self.m_axis))

        if config.key_slots:
            m.submodules.keys = keys = KeySlots(config.key_slots, len(engine.seed))
            m.d.comb += [
                keys.slot.eq(reader.set),
                keys.store.eq(engine.commit & ~stopped),
                keys.erasing.eq(reader.command == Command.ZEROISE),
                keys.seed.eq(engine.seed),
                reader.occupied.eq(keys.occupied),
                engine.key.eq(keys.key),
                engine.slot.eq(reader.set),
                engine.receiving.eq(reader.busy),
            ]

        wiping = Signal(init=1)  # there has been no request since the reset
        with m.If(reader.accepted | reader.refused):
            m.d.sync += wiping.eq(0)
        with m.If(wiping):
            m.d.comb += engine.job.eq(Job.WIPE)
        with m.Elif(reader.status.any()):
            m.d.comb += engine.job.eq(Job.REFUSE)
        for command in config.commands:
            with m.Elif(reader.command == command):
                m.d.comb += engine.job.eq(Job[command.name])

        m.d.comb += [
            engine.command.eq(reader.command),
            engine.refusal.eq(reader.status),
            output.i.payload.eq(engine.response.payload),
            output.i.valid.eq(engine.response.valid & ~stopped & ~reader.busy),
            engine.response.ready.eq(output.i.ready & ~reader.busy),
            self.phase.eq(Mux(stopped, Mux(output.o.tvalid, Phase.OUTPUT, 0), engine.phase)),
        ]
        with m.FSM():
            with m.State("RESTART"):
                m.d.comb += stopped.eq(1)
                with m.If(~reader.busy):
                    m.next = "RUN"
            with m.State("IDLE"):
                m.d.comb += [stopped.eq(1), reader.listening.eq(1)]
                with m.If(reader.accepted):
                    m.next = "RUN"
                with m.Elif(reader.refused):
                    m.next = "RESTART"
            with m.State("RUN"):
                with m.If(engine.finished):
                    m.next = "IDLE"
                with m.Elif(reader.refused | engine.alarm if config.masked else reader.refused):
                    m.next = "RESTART"
        if config.masked:
            self._answer_alarm(m, engine, reader, wiping)
        return m

    def _answer_alarm(
        self, m: Module, engine: MaskedEngine, reader: RequestReader, wiping: Signal
    ) -> None:
        """Drop the request and refuse it, or only wipe if its response has gone."""
        faulted, response = Signal(name="faulted"), engine.response
        answered = Signal(name="answered")
        with m.If(response.valid & response.ready & response.payload.last):
            m.d.sync += answered.eq(1)
        with m.If(engine.alarm):
            m.d.sync += faulted.eq(1)
        with m.If(reader.listening):
            m.d.sync += [faulted.eq(0), answered.eq(0)]
        with m.If(faulted):
            m.d.comb += [
                engine.job.eq(Mux(answered | wiping, Job.WIPE, Job.REFUSE)),
                engine.refusal.eq(Status.FAULT_DETECTED),
                reader.o.ready.eq(1),
            ]
