"""The cycles of a request to a core that has a guard, from the guard's script."""

from collections import Counter
from collections.abc import Iterable
from itertools import groupby

from mayo.hw.lib.commands import WITH_DIGEST, Command
from mayo.hw.lib.timing import BEAT_BYTES, SHAKE256_RATE_WORDS
from mayo.hw.mayo import script
from mayo.hw.mayo.config import Config
from mayo.hw.mayo.cycles.intake import routine_cycles
from mayo.hw.mayo.cycles.prediction import ENGINE_START, Predictor
from mayo.hw.mayo.isa import Job, Phase
from mayo.hw.mayo.linker import Image
from mayo.hw.mayo.routines import routines
from mayo.hw.mayo.script import Op, Step

_BEFORE_THE_SCRIPT = 2  # the cycles that listen and dispatch
_LAST_REGISTER = 1  # of a beat, and of the phase
_RECORDED = 1  # from the engine's last beat until the escrow shows that it is complete
_FOR_A_VECTOR = 100  # cycles, within which any of our AES starts and gives an m-vector
_FOR_OWN_AES = 10_000
_WHOLE_BLOCK_BYTES = BEAT_BYTES * SHAKE256_RATE_WORDS  # such a message needs a block of padding


def patience(config: Config, program: Image) -> int:
    """Return more cycles than a sound engine goes without a step, unless the host stalls."""
    waits = [max(instruction.waits) for instruction in program.instructions]
    for view in config.views:
        p = view.params
        for routine in routines(view):
            before_P3, cycles = routine_cycles(view, routine, _WHOLE_BLOCK_BYTES)
            waits.append(cycles if before_P3 is None else before_P3 + p.P3_bytes + cycles)
        if not config.on_the_fly:
            waits.append(p.P1_bytes + p.P2_bytes)  # which the slowest AES gives two in a cycle
    return max(waits) + (_FOR_OWN_AES if config.parts.aes else _FOR_A_VECTOR + 2 * config.params.m)


def escrow_beats(config: Config, predictors: Iterable[Predictor]) -> int:
    """Return the beats of the longest response, given each set's predictor."""
    jobs = [Job[operation.upper()] for operation in config.operations]
    return max(each.run(job, None, restarts=0).beats for each in predictors for job in jobs)


class GuardedPredictor:
    """Predicts the requests of one set, given the ``engine``'s predictor and the escrow's beats."""

    def __init__(self, config: Config, engine: Predictor, escrow_beats: int) -> None:
        self._config, self._engine, self._escrow_beats = config, engine, escrow_beats

    def phases(self, command: Command, message_bytes: int, restarts: int) -> dict[str, int]:
        """Return the cycles in each phase, from a request's first beat to its response's last."""
        steps = script.script(self._config, command)
        answering = next(i for i, step in enumerate(steps) if step.op in (Op.SEND, Op.ANSWER))
        hashed = None if command in WITH_DIGEST else message_bytes
        cycles = Counter({Phase.HASHING.label: _BEFORE_THE_SCRIPT + _LAST_REGISTER})
        for job, group in groupby(steps[: answering + 1], key=lambda step: step.job):
            if job is None:
                for step in group:
                    words = script.words(self._config, step.length, self._escrow_beats)
                    cycles[_label(step.phase)] += words
            else:
                cycles += self._while_running(job, list(group), hashed, restarts)
        return {phase.label: cycles[phase.label] for phase in Phase if cycles[phase.label]}

    def _while_running(
        self, job: Job, steps: list[Step], message_bytes: int | None, restarts: int
    ) -> Counter[str]:
        """Return the cycles of the steps during which the engine runs a job from reset."""
        if job in (Job.DIGEST, Job.WIPE):  # which send nothing
            return Counter({_label(steps[0].phase): self._engine.finish(job, message_bytes) + 1})
        # The engine's prediction is of a plain core's port, which shows a phase a cycle late.
        hashed = message_bytes if job is Job.VERIFY else None
        run = self._engine.run(job, hashed, restarts, further_cycles=_RECORDED + _LAST_REGISTER)
        cycles = Counter(run.phases)
        cycles[Phase.HASHING.label] -= ENGINE_START + _LAST_REGISTER
        if steps[0].phase is not None:
            cycles = Counter({_label(steps[0].phase): cycles.total()})
        for step in steps:
            if step.op in (Op.COMPARE, Op.SEND):
                cycles[_label(step.phase)] += 1 + run.beats
            elif step.op is Op.AWAIT_END:
                cycles[_label(step.phase)] += 1
        return cycles


def _label(phase: Phase | None) -> str:
    """Return the label under which a step's cycles count. A wipe before the answer is output."""
    return (Phase.OUTPUT if phase in (None, Phase.WIPE) else phase).label
