"""What the wide engine and the narrow one share: their ports, the program and its side effects."""

from collections.abc import Callable
from typing import Any

from amaranth import Module, Signal, Value
from amaranth.lib import data, stream, wiring
from amaranth.lib.wiring import In, Out

from mayo.hw.lib.commands import Status
from mayo.hw.lib.expressions import record
from mayo.hw.lib.framing import REQUEST_WORD, RESPONSE_HEADER
from mayo.hw.mayo.circuit.coefficients import encode
from mayo.hw.mayo.circuit.intake import Intake
from mayo.hw.mayo.circuit.sequencer import Format, Sequencer
from mayo.hw.mayo.config import Config
from mayo.hw.mayo.isa import Action, Job, Phase
from mayo.hw.mayo.program import assemble
from mayo.hw.mayo.routines import scalar_words


class Engine(wiring.Component):
    """Run ``job`` from reset until ``finished``, reading ``request`` and writing ``response``.

    The response's header shows ``command``, and ``refusal`` if that is not 0. ``phase`` is the
    present step's. ``slot`` is the request's key slot, whose other ports are the intake's.
    """

    _INTAKE: Callable[[Config], Intake] = Intake

    def __init__(self, config: Config, field: data.StructLayout, **ports: wiring.Member) -> None:
        self._config, p = config, config.params
        self._program = program = assemble(config)
        columns = max(p.k, p.o, p.m if config.by_rows else 0)
        self._format = Format(
            program,
            dict.fromkeys(("read", "write"), program.slots)
            | dict.fromkeys(("source", "target"), columns)
            | {"acc": program.accumulators, "element": 16 * scalar_words(config)},
        )
        super().__init__(
            {
                "job": In(Job),
                "command": In(8),
                "refusal": In(8),
                "request": In(stream.Signature(REQUEST_WORD)),
                "response": Out(stream.Signature(field)),
                "phase": Out(Phase),
                "finished": Out(1),
                "slot": In(range(max(2, config.key_slots))),
                "receiving": In(1),
                "key": In(8 * p.secret_key_bytes * config.shares),
                "commit": Out(1),
                "seed": Out(8 * p.secret_key_bytes * config.shares),
            }
            | ports
        )

    def _add_control(self, m: Module, retry: Value) -> tuple[Sequencer, Intake]:
        """Add the sequencer and the intake, and count the attempts."""
        m.submodules.sequencer = sequencer = Sequencer(self._program, self._format)
        m.submodules.intake = intake = self._INTAKE(self._config)
        wiring.connect(m, wiring.flipped(self.request), intake.request)
        if "sign" in self._config.operations:
            with m.If(retry):
                m.d.sync += intake.ctr.eq(intake.ctr + 1)
            # A whole attempt passes before a jump reads this, so it can stay off the jump's path.
            m.d.sync += sequencer.last_attempt.eq(intake.ctr.all())
        m.d.comb += sequencer.job.eq(self.job)
        if self._config.key_slots:
            m.d.comb += [
                intake.receiving.eq(self.receiving),
                intake.key.eq(self.key),
                self.commit.eq(intake.commit),
                self.seed.eq(intake.seed),
            ]
        return sequencer, intake

    def _start(
        self, m: Module, when: Value, control: data.View, intake: Intake, keystream: Any
    ) -> None:
        """Start the routine or the keystream that an instruction asks for."""
        p = self._config.params
        m.d.comb += [
            intake.start.eq(when & (control.action == Action.CALL)),
            intake.routine.eq(control.argument),
            keystream.public_seed.eq(intake.public_seed),
            keystream.start_P.eq(when & (control.action == Action.STREAM_P)),
        ]
        if p.linear_term:
            m.d.comb += [
                keystream.start_lambda.eq(when & (control.action == Action.STREAM_LAMBDA)),
                keystream.lambda_key.eq(intake.target[8 * p.m_bytes :]),
                keystream.lambda_iv.eq(intake.target[8 * p.m_bytes + 128 :]),
            ]

    def _respond(
        self, m: Module, control: data.View, bus: Value, differs: Value, intake: Intake
    ) -> None:
        """Offer what an instruction emits. ``differs`` is whether COMPARE meets a nonzero bus."""
        p, field = self._config.params, self.response.payload
        outcome = Signal(8)
        with m.If(control.action == Action.FAIL):
            m.d.sync += outcome.eq(Status.SIGNING_FAILED)
        with m.If((control.action == Action.COMPARE) & differs):
            m.d.sync += outcome.eq(Status.INVALID_SIGNATURE)

        status = outcome | self.refusal
        header = record(RESPONSE_HEADER, status=status, command=self.command, restarts=intake.ctr)
        m.d.comb += [field.nibbles.eq(control.argument), field.last.eq(control.ends_packet)]
        if not self._config.sees_secrets:
            m.d.comb += field.data.eq(header)
            return
        with m.Switch(control.action):
            for action, value in {
                Action.EMIT_STATUS: header,
                Action.EMIT_SEED: intake.public_seed,
                Action.EMIT_SALT: intake.salt,
                Action.EMIT_VECTOR: bus[: 4 * p.m],
                Action.EMIT_M_VECTOR: encode(p, bus),
            }.items():
                with m.Case(action):
                    m.d.comb += field.data.eq(value)
