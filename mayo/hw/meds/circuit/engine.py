"""Signing and verification, each as a list of steps for the datapath."""

from collections.abc import Callable
from functools import partial
from itertools import pairwise
from typing import Any, NamedTuple

from amaranth import Cat, Const, Module, Mux, Signal, Value
from amaranth.lib import data, stream
from amaranth.lib.wiring import In, Out

from mayo.hw.lib.commands import Command, Status
from mayo.hw.lib.expressions import record
from mayo.hw.lib.framing import RESPONSE_HEADER
from mayo.hw.lib.timing import BEAT_BYTES, beats
from mayo.hw.meds.circuit import xof
from mayo.hw.meds.circuit.codes import Source
from mayo.hw.meds.circuit.datapath import Datapath
from mayo.hw.meds.circuit.packing import BitPacker
from mayo.hw.meds.circuit.parts import Block, order
from mayo.hw.meds.circuit.tree import Walk
from mayo.hw.meds.circuit.xof import Kind
from mayo.hw.meds.config import Config
from mayo.hw.meds.protocol import PHASE_BITS, STAGES, Phase, field_beats
from mayo.meds.params import Params

# A beat of the request, with zeros above its `bytes`; and a field for the packet writer.
BEAT = data.StructLayout({"data": 64, "bytes": range(BEAT_BYTES + 1)})
FIELD = data.StructLayout({"data": 64, "nibbles": range(2 * BEAT_BYTES + 1), "last": 1})


class Step(NamedTuple):
    """``run`` drives the blocks, and returns the condition on which the step ends."""

    phase: Phase
    run: Callable[[], Value]


class _Steps:
    """The steps of both operations, by name. A name in both is one state."""

    def __init__(self, m: Module, engine: "Engine", blocks: Datapath) -> None:
        self.m, self.engine, self.blocks = m, engine, blocks
        self.bad_key, self.invalid, self.exporting = Signal(), Signal(), Signal()
        self.digest_words = engine.constant(m, lambda p: beats(p.digest_bytes))

        self.load_G0 = {
            "IMPORT_SIGMA_G": self.move(
                Phase.LOAD, Kind.IMPORT, target=xof.SIGMA_G, count=xof.SEED_WORDS
            ),
            "EXPAND_G0": self.fed(
                Phase.EXPAND, blocks.loader.job, Kind.SAMPLE, xof.SIGMA_G, xof.SEED_WORDS
            ),
        }
        self.clear = self.job(Phase.CHALLENGE, blocks.challenge.job, clear=1)
        self.parse = self.fed(
            Phase.CHALLENGE, blocks.challenge.job, Kind.STREAM, xof.DIGEST, self.digest_words
        )
        self.commit = {
            "RUN_ROUNDS": self.job(Phase.ROUNDS, blocks.pipeline.job),
            "ABSORB_MESSAGE": Step(Phase.MESSAGE, self.absorb_message),
            "CLOSE_HASH": self.job(Phase.MESSAGE, blocks.hash.message, last=1),
        }

    def job(self, phase: Phase, port: Any, **fields: Any) -> Step:
        """A field may be a function of the set."""
        values = {
            name: self.engine.constant(self.m, x) if callable(x) else x
            for name, x in fields.items()
        }

        def run() -> Value:
            order(self.m, port, **values)
            return port.ready

        return Step(phase, run)

    def move(self, phase: Phase, kind: Kind, **fields: Any) -> Step:
        return self.job(phase, self.blocks.xof_job, kind=kind, **fields)

    def load(self, words: Callable[[Params], int]) -> Step:
        return self.job(Phase.LOAD, self.blocks.store.load, words=words)

    def seek(self, phase: Phase, byte: Callable[[Params], int]) -> Step:
        return self.job(phase, self.blocks.seek, offset=lambda p: byte(p) // 2)

    def fed(self, phase: Phase, port: Any, kind: Kind, source: int, words: Any) -> Step:
        """A job that reads the XOF's output for a seed."""
        feeder, reader = self.move(phase, kind, source=source, words=words), self.job(phase, port)

        def run() -> Value:
            feeder.run()
            return reader.run()

        return Step(phase, run)

    def raising(self, flag: Signal, step: Step) -> Step:
        def run() -> Value:
            self.m.d.comb += flag.eq(1)
            return step.run()

        return Step(step.phase, run)

    def absorb_message(self) -> Value:
        request, message = self.engine.request, self.blocks.hash.message
        self.m.d.comb += [
            message.valid.eq(request.valid),
            message.payload.data.eq(request.payload.data),
            message.payload.bits.eq(request.payload.bytes << 3),
            request.ready.eq(message.ready),
        ]
        return self.engine.received

    def compare_digest(self) -> Value:
        m, claimed, digest = self.m, self.blocks.xof.exported, self.blocks.hash.digest
        order(m, self.blocks.xof_job, kind=Kind.EXPORT, source=xof.DIGEST, words=self.digest_words)
        m.d.comb += [claimed.ready.eq(digest.valid), digest.ready.eq(claimed.valid)]
        with m.If(claimed.valid & digest.valid & (claimed.payload != digest.payload)):
            m.d.sync += self.invalid.eq(1)
        return self.blocks.xof_job.ready

    def header(self, command: Command) -> Step:
        """The response ends here unless a signature follows."""
        bad_key, invalid = (Const(x.value, 3) for x in (Status.BAD_KEY, Status.INVALID_SIGNATURE))
        status = Mux(self.bad_key, bad_key, Mux(self.invalid, invalid, 0))
        restarts = self.blocks.pipeline.restarts
        word = record(RESPONSE_HEADER, status=status, command=command, restarts=restarts)
        last = self.bad_key if command is Command.SIGN else 1
        return self.job(Phase.OUTPUT, self.engine.response, data=word, nibbles=16, last=last)

    def signing(self, closing: Signal) -> dict[str, Step]:
        blocks, words = self.blocks, xof.SEED_WORDS
        root = {
            "target": lambda p: xof.SALT - xof.tree_seed_words(p),
            "count": lambda p: xof.tree_seed_words(p) + words,
        }
        digest = self.move(Phase.MESSAGE, Kind.IMPORT, target=xof.DIGEST, count=self.digest_words)
        salt = self.move(Phase.OUTPUT, Kind.EXPORT, source=xof.SALT, words=words)
        tail = {
            "SEND_PATH": self.job(Phase.OUTPUT, blocks.tree.job, walk=Walk.REVEAL),
            "SEND_DIGEST": self.move(
                Phase.OUTPUT, Kind.EXPORT, source=xof.DIGEST, words=self.digest_words
            ),
            "SEND_SALT": self.raising(closing, salt),
        }
        return {
            "LOAD_SECRET_KEY": self.load(lambda p: field_beats(p, Command.SIGN)),
            "SEEK_SIGNER_SEED": self.seek(Phase.LOAD, lambda p: p.seed_bytes),
            **self.load_G0,
            "UNPACK_SECRET_KEY": self.job(
                Phase.UNPACK, blocks.loader.job, source=Source.SECRET_KEY
            ),
            "SEEK_DELTA": self.seek(Phase.LOAD, lambda p: BEAT_BYTES * beats(p.secret_key_bytes)),
            "IMPORT_DELTA": self.move(Phase.LOAD, Kind.IMPORT, target=xof.DELTA, count=words),
            "CLEAR_CHALLENGE": self.clear,
            "DERIVE_ROOT": self.move(Phase.TREE, Kind.HASH, source=xof.DELTA, words=words, **root),
            "GROW_TREE": self.job(Phase.TREE, blocks.tree.job, walk=Walk.GROW),
            **self.commit,
            "KEEP_DIGEST": self.raising(blocks.import_digest, digest),
            "PARSE_CHALLENGE": self.parse,
            "SEND_STATUS": self.header(Command.SIGN),
            "SEND_RESPONSES": self.job(Phase.RESPONSES, blocks.pipeline.job, respond=1),
            **{name: self.raising(self.exporting, step) for name, step in tail.items()},
        }

    def verification(self) -> dict[str, Step]:
        blocks, imported = self.blocks, partial(self.move, Phase.LOAD, Kind.IMPORT)
        return {
            "LOAD_PUBLIC_KEY": self.load(lambda p: beats(p.public_key_bytes)),
            "SEEK_VERIFIER_SEED": self.seek(Phase.LOAD, lambda p: 0),
            **self.load_G0,
            "UNPACK_PUBLIC_KEY": self.job(
                Phase.UNPACK, blocks.loader.job, source=Source.PUBLIC_KEY
            ),
            "LOAD_SIGNATURE": self.load(lambda p: beats(p.signature_bytes)),
            "SEEK_DIGEST": self.seek(Phase.LOAD, lambda p: 2 * p.w * p.matrix_bytes + p.path_bytes),
            "IMPORT_DIGEST": imported(target=xof.DIGEST, count=self.digest_words),
            "IMPORT_SALT": imported(target=xof.SALT, count=xof.SEED_WORDS),
            "CLEAR_CHALLENGE": self.clear,
            "PARSE_CHALLENGE": self.parse,
            "SEEK_PATH": self.seek(Phase.TREE, lambda p: 2 * p.w * p.matrix_bytes),
            "REGROW_TREE": self.job(Phase.TREE, blocks.tree.job, walk=Walk.REGROW),
            **self.commit,
            "COMPARE_DIGEST": Step(Phase.MESSAGE, self.compare_digest),
            "SEND_VERDICT": self.header(Command.VERIFY),
        }


class Engine(Block):
    """Run one operation after a reset, which must last until ``set`` and ``command`` are steady.

    ``request`` brings the beats after the header, and ``received`` rises after the last. The
    operation is over when ``response`` takes a ``last`` field, and ``phase`` shows its progress. A
    key or signature that proves malformed cuts the rounds short, but the request is always read to
    its end.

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
        m.submodules.packer = packer = BitPacker(self.config.bits)
        entries, word, seeds = blocks.pi.response, packer.o.payload, blocks.xof.exported
        m.d.comb += [packer.i.valid.eq(entries.valid), packer.i.payload.eq(entries.payload)]
        m.d.comb += [entries.ready.eq(packer.i.ready), packer.o.ready.eq(self.response.ready)]
        with m.If(packer.o.valid):
            order(m, self.response, data=word.data, nibbles=Mux(word.last, word.bytes << 1, 16))
        with m.Elif(exporting & seeds.valid):
            m.d.comb += seeds.ready.eq(self.response.ready)
            order(
                m,
                self.response,
                data=seeds.payload,
                nibbles=16,
                last=closing & blocks.xof_job.ready,
            )

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        config, blocks = self.config, Datapath(m, self)
        steps, programs = _Steps(m, self, blocks), {}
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
