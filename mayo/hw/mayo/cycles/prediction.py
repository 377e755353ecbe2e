"""The cycles of a request, from the program that serves it. No circuit is built.

Between the instructions that may have to wait for a unit, the trace alone gives the time. At those,
the units' own models do. The host is taken never to stall.
"""

from collections import Counter
from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from mayo.errors import InvalidValue
from mayo.hw.lib.timing import BEAT_WRITER_LATENCY, FIELD_WRITER_LATENCY, ceil_div
from mayo.hw.mayo.config import Config
from mayo.hw.mayo.cycles.intake import ready_after_reset, routine_cycles
from mayo.hw.mayo.cycles.latencies import BEAT_NIBBLES, PIECE_QUEUED, REFILL, Stage, pieces
from mayo.hw.mayo.cycles.supply import KeystreamModel, P3Model
from mayo.hw.mayo.cycles.trace import Flags, Numbers, Trace
from mayo.hw.mayo.isa import (
    CONTEXTS,
    EMITTING,
    STREAMED,
    WAITING,
    Action,
    Instruction,
    Job,
    Jump,
    Phase,
    Program,
    Vector,
)
from mayo.hw.mayo.routines import routines

MOST_RESTARTS = 255
ENGINE_START = 2  # from a request's header to the engine's first cycle
PHASE_DELAY = 2  # from the issue stage to the core's port: the engine's register, and the core's
_TIMED = frozenset({*WAITING, Action.RETRY, Action.FINISH})


def _is_eventful(word: Instruction) -> bool:
    """Return whether an instruction starts or waits for a unit, ends the response, or jumps."""
    return word.action in _TIMED or word.ends_packet or word.jump is not Jump.NEVER


class _Event(NamedTuple):
    """An entry of the trace that needs the models, and the entries from it to the next such.

    Times are those that hold if no unit holds anything up.
    """

    word: Instruction
    wait: int
    until_it_acts: int  # from its first step
    until_the_next: int  # from its arrival to the next event's
    nibbles: int  # that all these entries emit
    claims: Numbers  # from each of their claims on the event's own supply to the next


def _events(code: Sequence[Instruction], trace: Trace, marked: Flags) -> list[_Event]:
    """Return an event for each marked entry."""
    by_context = np.zeros((len(code), CONTEXTS), np.int32)
    for address, word in enumerate(code):
        if any(word.waits):
            by_context[address] = word.waits
    waits = by_context.take(trace.address * CONTEXTS + trace.context)
    leaving = np.cumsum(waits + trace.cycles)  # the next entry then arrives in the issue stage
    starts = leaving - trace.cycles

    entries = np.flatnonzero(marked)
    emitted = trace.field(lambda word: word.argument if word.action in EMITTING else 0)
    claims = np.flatnonzero(trace.flag(lambda word: word.vector in STREAMED))
    claims_by_event = np.split(starts[claims], np.searchsorted(claims, entries[1:]))
    return list(
        map(
            _Event,
            [code[address] for address in trace.address[entries]],
            waits[entries].tolist(),
            (trace.steps_per_group[entries] - 1).tolist(),
            np.diff(starts[entries] - waits[entries], append=leaving[-1]).tolist(),
            np.add.reduceat(emitted, entries).tolist(),
            [times[1:] - times[:-1] for times in claims_by_event],
        )
    )


def _marked(trace: Trace, targets: list[int]) -> Flags:
    """Return which entries are events, given those at which a job begins or a jump lands."""
    phases = trace.field(lambda word: word.phase.value)
    marked: Flags = trace.flag(_is_eventful) | (np.diff(phases, prepend=-1) != 0)
    marked[targets] = True
    # A jump that is taken must not be charged for the entries after it.
    marked[1:] |= trace.flag(lambda word: word.jump is not Jump.NEVER)[:-1]
    # The first claim after an event is one too, and so is a claim on the other supply.
    claims = np.flatnonzero(trace.flag(lambda word: word.vector in STREAMED))
    following = np.searchsorted(claims, np.flatnonzero(marked), side="right")
    marked[claims[following[following < len(claims)]]] = True
    on_P3 = trace.flag(lambda word: word.vector is Vector.P3)[claims]
    marked[claims[1:][on_P3[1:] != on_P3[:-1]]] = True
    return marked


class PredictedRun(NamedTuple):
    """A job's cycles in each phase, from a request's first beat to its response's last."""

    phases: dict[str, int]
    beats: int  # of the response


class Predictor:
    """Predicts the requests of one core."""

    def __init__(self, config: Config, program: Program, trace: Trace) -> None:
        self._config, self._program, code = config, program, program.instructions
        jumps = [word.argument for word in code if word.jump is not Jump.NEVER]
        addresses = [*program.entries.values(), *jumps]
        # An address is first reached after all lower ones, and before any higher one.
        targets = np.searchsorted(np.maximum.accumulate(trace.address), addresses)
        marked = _marked(trace, targets.tolist())
        self._events = _events(code, trace, marked)
        numbers = np.searchsorted(np.flatnonzero(marked), targets)
        self._event_at: dict[int, int] = dict(zip(addresses, numbers.tolist(), strict=True))

    def run(
        self, job: Job, message_bytes: int | None, restarts: int, *, further_cycles: int = 0
    ) -> PredictedRun:
        """Predict a job, and so many cycles after its last beat.

        A request with a digest in the place of its message has None for ``message_bytes``.
        """
        run = _Run(self._config, message_bytes, further_cycles)
        self._walk(run, job, restarts, until=run.is_over)
        return PredictedRun(run.cycles_by_phase(), run.beats)

    def finish(self, job: Job, message_bytes: int | None) -> int:
        """Return the cycle, from the engine's first, in which it shows that a job has finished."""
        run = _Run(self._config, message_bytes)
        self._walk(run, job, restarts=0, until=lambda _: run.finished > 0)
        return run.finished

    def _walk(self, run: "_Run", job: Job, restarts: int, until: Callable[[int], bool]) -> None:
        """Issue a job's events, until the cycle in which the next would arrive is late enough."""
        number, arrival = self._event_at[self._program.entries[job]], int(REFILL)
        taken_jumps: set[tuple[int, int]] = set()
        while not until(arrival):
            event = self._events[number]
            arrival += run.issue(event, arrival) + event.until_the_next
            word = event.word
            if word.jump is not Jump.NEVER and run.takes(word.jump, restarts):
                if (number, run.attempt) in taken_jumps:
                    raise InvalidValue("the program never ends its response")
                taken_jumps.add((number, run.attempt))
                number = self._event_at[word.argument]
            else:
                number += 1


class _Run:
    """The state of the units during one job. Cycle 0 is the engine's first."""

    def __init__(self, config: Config, message_bytes: int | None, further_cycles: int = 0) -> None:
        self._config, self._message_bytes = config, message_bytes
        self._further_cycles = further_cycles  # which count as if the last beat came so much later
        self._keystream = KeystreamModel(config, Stage.OPERANDS)
        self._P3 = P3Model(config, Stage.OPERANDS, buffered=not config.folded)
        self._routines = {routine.value: routine for routine in routines(config)}
        self._intake_idle = ready_after_reset(config)
        self._after_P3: int | None = None  # the cycles that a routine has left once P3 is read
        self._stream_starting = False
        self._nibbles_sent = 0
        self._last_beat: int | None = None
        # The cycles of the issue stage in which the phase changes.
        self._changes = [(-ENGINE_START - PHASE_DELAY, Phase.HASHING)]
        self.attempt = self.beats = self.finished = 0

    def is_over(self, cycle: int) -> bool:
        """Return whether an instruction that arrives now is too late to show in the prediction."""
        return self._last_beat is not None and cycle + PHASE_DELAY > self._last_beat

    def takes(self, jump: Jump, restarts: int) -> bool:
        """Return whether a jump is taken, if signing succeeds after so many restarts."""
        if jump is Jump.IF_SOLVED:
            return self.attempt >= restarts
        return jump is Jump.ALWAYS or self.attempt == MOST_RESTARTS

    def issue(self, event: _Event, arrival: int) -> int:
        """Issue an event's entries, and return for how long the units have held them up."""
        word = event.word
        if word.phase is not self._changes[-1][1]:
            self._changes.append((arrival, word.phase))
        rested = cycle = arrival + event.wait
        if word.action in WAITING:
            cycle = max(cycle, self._intake_is_idle())
        if word.vector is Vector.P3:
            cycle = self._P3.claim(cycle)
        elif word.vector is Vector.KEYSTREAM:
            cycle = self._keystream.claim(cycle)
            if self._stream_starting:
                self._changes += [(rested, Phase.KEYSTREAM), (cycle, word.phase)]
                self._stream_starting = False
        self._act(word, cycle + event.until_it_acts)
        self._nibbles_sent += event.nibbles
        if event.claims.size:
            supply = self._P3 if word.vector is Vector.P3 else self._keystream
            cycle += supply.delay_of_claims(cycle, event.claims)
        return cycle - rested

    def _intake_is_idle(self) -> int:
        if self._after_P3 is not None:
            self._intake_idle, self._after_P3 = self._P3.end() + self._after_P3, None
        return self._intake_idle

    def _act(self, word: Instruction, cycle: int) -> None:
        """Do the action of the step that is issued in this cycle."""
        action, pulse = word.action, cycle + Stage.ADDRESS
        if action is Action.CALL:
            self._call(word.argument, pulse)
        elif action is Action.STREAM_P:
            self._keystream.start_P(pulse)
            self._stream_starting = True
        elif action is Action.STREAM_LAMBDA:
            self._keystream.start_lambda(pulse)
            self._stream_starting = True
        elif action is Action.FINISH:
            self.finished = pulse + 1
        elif action is Action.RETRY:
            self.attempt = (self.attempt + 1) % (MOST_RESTARTS + 1)
        elif action in EMITTING and word.ends_packet and self._last_beat is None:
            self._end_response(word, cycle)

    def _call(self, number: int, pulse: int) -> None:
        if number not in self._routines:
            raise InvalidValue(f"the program calls routine {number}, which this core lacks")
        before_P3, cycles = routine_cycles(
            self._config, self._routines[number], self._message_bytes
        )
        if before_P3 is None:
            self._intake_idle = pulse + cycles
        else:
            self._P3.begin(pulse + before_P3)
            self._after_P3 = cycles

    def _end_response(self, word: Instruction, cycle: int) -> None:
        offered = cycle + Stage.EXECUTE + pieces(word) - 1 + PIECE_QUEUED
        nibbles = self._nibbles_sent + word.argument
        self.beats = ceil_div(nibbles, BEAT_NIBBLES)
        self._last_beat = offered + writer_cycles(self._config, nibbles, word.argument)
        self._last_beat += self._further_cycles

    def cycles_by_phase(self) -> dict[str, int]:
        """Return the cycles until the last beat. A wipe that begins meanwhile is output."""
        assert self._last_beat is not None
        end = self._last_beat + 1 - PHASE_DELAY
        cycles: Counter[Phase] = Counter()
        for (start, phase), (stop, _) in pairwise([*self._changes, (end, Phase.OUTPUT)]):
            shown = Phase.OUTPUT if phase is Phase.WIPE else phase
            cycles[shown] += min(stop, end) - min(start, end)
        return {phase.label: cycles[phase] for phase in Phase if cycles[phase]}


def writer_cycles(config: Config, nibbles: int, last_field: int) -> int:
    """Return the cycles from a response's last piece to its last beat.

    The response has ``nibbles`` in all, of which its last instruction emits ``last_field``.
    """
    if not config.sees_secrets:
        return BEAT_WRITER_LATENCY
    last_piece = (last_field - 1) % BEAT_NIBBLES + 1
    spills = (nibbles - last_piece) % BEAT_NIBBLES + last_piece > BEAT_NIBBLES
    return FIELD_WRITER_LATENCY + spills
