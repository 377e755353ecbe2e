"""The state machine that takes the datapath through an operation's steps."""

from itertools import pairwise

from amaranth import Cat, Module, Mux, Signal, Value
from amaranth.lib import data, stream
from amaranth.lib.wiring import In, Out

from mayo.hw.lib.commands import Command
from mayo.hw.lib.sharing import Platform
from mayo.hw.lib.timing import BEAT_BYTES
from mayo.hw.meds.circuit.datapath import Datapath
from mayo.hw.meds.circuit.packing import BitPacker
from mayo.hw.meds.circuit.parts import Block, offer
from mayo.hw.meds.circuit.steps import Steps
from mayo.hw.meds.config import WORD_BITS, WORD_NIBBLES, Config
from mayo.hw.meds.protocol import PHASE_BITS, STAGES, Phase

# A beat of the request, with zeros above its `bytes`; and a field for the packet writer.
BEAT = data.StructLayout({"data": WORD_BITS, "bytes": range(BEAT_BYTES + 1)})
FIELD = data.StructLayout({"data": WORD_BITS, "nibbles": range(WORD_NIBBLES + 1), "last": 1})


class Engine(Block):
    """Run one operation after a reset, which must last until ``set`` and ``command`` are steady.

    A key or signature that proves malformed cuts the rounds short, but the request is always read
    to its end.

    - ``command`` (in, 8): ``Command.SIGN`` or ``Command.VERIFY``.
    - ``request`` (in, a stream of beats): what follows the request's header.
    - ``received`` (in, 1): high once the request's last beat has been taken.
    - ``response`` (out, a stream of fields): the operation is over when it takes the ``last``.
    - ``phase`` (out, 8): a ``Phase``, and above it a busy bit for each stage.

    Latency: ``latency.predict``. Throughput: 1 operation for each reset.
    """

    def __init__(self, config: Config) -> None:
        super().__init__(
            config,
            {
                "command": In(8),
                "request": In(stream.Signature(BEAT)),
                "received": In(1),
                "response": Out(stream.Signature(FIELD)),
                "phase": Out(PHASE_BITS + len(STAGES)),
            },
        )

    def _send_signature(
        self, m: Module, blocks: Datapath, exporting: Value, closing: Value
    ) -> None:
        """Send pi's responses, packed, and then the words that the XOF exports from its memory."""
        m.submodules.packer = packer = BitPacker(self.config.bits)
        entries, word, seeds = blocks.pi.response, packer.o.payload, blocks.xof.exported
        m.d.comb += [packer.i.valid.eq(entries.valid), packer.i.payload.eq(entries.payload)]
        m.d.comb += [entries.ready.eq(packer.i.ready), packer.o.ready.eq(self.response.ready)]
        with m.If(packer.o.valid):
            nibbles = Mux(word.last, word.bytes << 1, WORD_NIBBLES)
            offer(m, self.response, data=word.data, nibbles=nibbles)
        with m.Elif(exporting & seeds.valid):
            m.d.comb += seeds.ready.eq(self.response.ready)
            offer(
                m,
                self.response,
                data=seeds.payload,
                nibbles=WORD_NIBBLES,
                last=closing & blocks.xof_job.ready,
            )

    def elaborate(self, platform: Platform | None) -> Module:
        m = Module()
        config, blocks = self.config, Datapath(m, self)
        steps, programs = Steps(m, self, blocks), {}
        if config.signs:
            closing = Signal()
            programs[Command.SIGN] = steps.signing(closing)
            self._send_signature(m, blocks, steps.exporting, closing)
        if config.verifies:
            programs[Command.VERIFY] = steps.verification()
        states = {name: step for program in programs.values() for name, step in program.items()}

        store, pipeline = blocks.store, blocks.pipeline
        m.d.comb += [
            store.i.payload.eq(self.request.payload.data),
            store.i.valid.eq(self.request.valid),
            self.request.ready.eq(store.i.ready),
            pipeline.abandon.eq(steps.bad_key | steps.invalid),
            self.phase[PHASE_BITS:].eq(Cat(stage.valid for stage in pipeline.stages)),
        ]
        with m.If(store.malformed & ~pipeline.job.valid):
            m.d.sync += steps.bad_key.eq(1)
        with m.If(store.malformed & pipeline.job.valid | blocks.expand.singular | pipeline.invalid):
            m.d.sync += steps.invalid.eq(1)

        def leave(state: str) -> None:
            """Go to the step that follows this one in the present command's program."""
            for command, program in programs.items():
                if following := dict(pairwise(["START", *program, "DONE"])).get(state):
                    with m.If(self.command == command if len(programs) > 1 else 1):
                        m.next = following

        with m.FSM():
            with m.State("START"):
                m.d.comb += blocks.hash.clear.eq(1)
                leave("START")
            for state, step in states.items():
                with m.State(state):
                    m.d.comb += self.phase[:PHASE_BITS].eq(step.phase)
                    with m.If(step.run()):
                        leave(state)
            with m.State("DONE"):
                m.d.comb += self.phase[:PHASE_BITS].eq(Phase.OUTPUT)
        return m
