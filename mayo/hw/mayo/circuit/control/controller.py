"""All of the engine's control, in one block that a guarded core has twice."""

from amaranth import Module, Signal
from amaranth.lib import data, wiring
from amaranth.lib.wiring import In, Out

from mayo.hw.lib.expressions import lookup, select
from mayo.hw.mayo.circuit.control.format import Format
from mayo.hw.mayo.circuit.control.issue import CONDITIONS, Issue
from mayo.hw.mayo.circuit.control.sequencer import Sequencer
from mayo.hw.mayo.circuit.sets import set_port
from mayo.hw.mayo.config import Config
from mayo.hw.mayo.cycles.latencies import Stage
from mayo.hw.mayo.isa import Job, Jump, Phase
from mayo.hw.mayo.linker import Image


def steps_layout(format: Format) -> data.StructLayout:
    """Return the layout of the steps in the pipeline, each under its ``Stage``'s name."""
    return data.StructLayout({stage.name: format.step for stage in Stage if stage > Stage.ISSUE})


class Controller(wiring.Component):
    """Run ``job`` from reset, and pass its steps down the pipeline.

    Latency: the first step is issued ``REFILL`` cycles after the reset, and a jump's target so
    many after the cycle that follows the jump. Throughput: 1 step per cycle.

    Ports:
        job: In, which is read in the first cycle.
        set: In, the number of the set whose job it is.
        solved: In(1), the condition of ``IF_SOLVED``.
        last_attempt: In(1), that of ``IF_LAST_ATTEMPT``.
        slot: In, the sequencer's.
        met, pivot_slice: In, the issue stage's.
        begun, phase, lacks_keystream: Out, the issue stage's.
        steps: Out, the step in each later stage, from registers.
    """

    INPUTS = ("job", "set", "solved", "last_attempt", "slot", "met", "pivot_slice")

    def __init__(self, config: Config, program: Image, format: Format) -> None:
        self._config, self._program, self._format = config, program, format
        super().__init__(
            {
                "job": In(Job),
                "set": set_port(config),
                "solved": In(1),
                "last_attempt": In(1),
                "slot": In(range(config.key_slots)),
                "met": In(CONDITIONS),
                "pivot_slice": In(range(config.slices)),
                "begun": Out(CONDITIONS),
                "phase": Out(Phase),
                "lacks_keystream": Out(1),
                "steps": Out(steps_layout(format)),
            }
        )

    def elaborate(self, platform: object) -> Module:
        m = Module()
        m.submodules.sequencer = sequencer = Sequencer(self._config, self._program, self._format)
        m.submodules.issue = issue = Issue(self._config, self._format)
        m.d.comb += [
            sequencer.advance.eq(issue.advance),
            sequencer.slot.eq(self.slot),
            issue.operation.eq(sequencer.operation),
            issue.set.eq(self.set),
            issue.met.eq(self.met),
            issue.pivot_slice.eq(self.pivot_slice),
            self.begun.eq(issue.begun),
            self.phase.eq(issue.phase),
            self.lacks_keystream.eq(issue.lacks_keystream),
            self.steps.ADDRESS.eq(issue.step),
        ]
        earlier = issue.step
        for stage in Stage:
            if stage > Stage.ADDRESS:
                step = Signal(self._format.step, name=stage.name.lower())
                m.d.sync += step.eq(earlier)
                m.d.comb += self.steps[stage.name].eq(step)
                earlier = step

        starting, jump = Signal(init=1, name="starting"), issue.step.control.jump
        m.d.sync += starting.eq(0)
        with m.If(starting):
            jobs = [job for job in Job if job is not Job.DIGEST or self._config.guarded]
            entries = [
                lookup([of_set.get(job, 0) for job in jobs], self.job)
                for of_set in self._program.entries
            ]
            m.d.comb += [sequencer.resume.eq(1), sequencer.taken.eq(1)]
            m.d.comb += sequencer.target.eq(select(entries, self.set))
        with m.Else():
            m.d.comb += [
                sequencer.resume.eq(issue.step.acts & (jump != Jump.NEVER)),
                sequencer.taken.eq(
                    (jump == Jump.ALWAYS)
                    | (jump == Jump.IF_SOLVED) & self.solved
                    | (jump == Jump.IF_LAST_ATTEMPT) & self.last_attempt
                ),
                sequencer.target.eq(issue.step.control.argument),
            ]
        return m
