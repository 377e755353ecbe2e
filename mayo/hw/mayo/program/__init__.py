"""The program that a core runs, written out for its parameters and options."""

from mayo.errors import InvalidValue
from mayo.hw.lib.timing import ceil_div
from mayo.hw.mayo.assembler import Assembler, When
from mayo.hw.mayo.checks import check_jumps, check_shares
from mayo.hw.mayo.config import Config
from mayo.hw.mayo.cycles.trace import Trace
from mayo.hw.mayo.cycles.waits import insert_waits
from mayo.hw.mayo.isa import (
    Action,
    Footprint,
    Instruction,
    Job,
    Jump,
    Phase,
    Program,
    Scalar,
    index,
    uses,
)
from mayo.hw.mayo.linker import link
from mayo.hw.mayo.operands import Region, Row
from mayo.hw.mayo.program import masked
from mayo.hw.mayo.program.keygen import keygen
from mayo.hw.mayo.program.sign import expand_secret_key, sign
from mayo.hw.mayo.program.verify import verify
from mayo.hw.mayo.routines import ProtectedRoutine, Routine, routines


class Writer:
    """Writes each job. A subclass may replace ``keygen``, ``sign`` or ``verify``.

    Dispatching, key slots, refusals and wiping stay as they are.
    """

    @staticmethod
    def keygen(asm: Assembler) -> None:
        """Send the public key of the seed that the intake is expanding."""
        if asm.config.masked:
            masked.keygen(asm)
        else:
            keygen(asm)

    @staticmethod
    def sign(asm: Assembler, L: Region | None = None) -> Instruction:
        """Sign what the intake is hashing. Return the jump for when the last attempt has failed."""
        return masked.sign(asm) if asm.config.masked else sign(asm, L)

    verify = staticmethod(verify)

    def __init__(self, config: Config) -> None:
        self._config, self._asm = config, Assembler(config)
        self._to_wipe: list[Instruction] = []

    def write(self, whole: Footprint | None = None) -> Program:
        """Return the program of every job that the core has.

        If other sets need more memory than this one, ``whole`` is all that a reset must wipe.
        """
        asm, operations = self._asm, self._config.operations
        if "verify" in operations:
            asm.begin(Job.VERIFY, Phase.HASHING)
            self.verify(asm)
            if self._config.hardened:  # or a fault could bring back what an earlier request left
                self._then_wipe()
            else:
                self._finish()  # it saw no secret
        if "keygen" in operations:
            self._keygen_jobs()
        if self._config.slots_in_engine:
            self._slot_jobs()
        if "sign" in operations:
            self._signing_jobs()

        asm.begin(Job.REFUSE, Phase.OUTPUT)
        self._answer()
        self._wipe(whole or Footprint())
        return asm.program

    def _begin(self, job: Job, routine: Routine | ProtectedRoutine) -> None:
        self._asm.begin(job, Phase.HASHING)
        self._asm.act(Action.CALL, routine.value)

    def _answer(self) -> None:
        self._asm.phase = Phase.OUTPUT
        self._asm.act(Action.EMIT_STATUS, 16, ends_packet=True)

    def _then_wipe(self) -> None:
        self._to_wipe.append(self._asm.jump(Jump.ALWAYS))

    def _load_key(self, job: Job) -> None:
        self._begin(job, Routine.LOAD_KEY)
        if self._config.key_words:
            self._expand_into_slot()
            self._asm.phase = Phase.HASHING

    def _expand_into_slot(self) -> None:
        if len(self._config.sets) > 1:  # the slot's last key may have been larger
            self._asm.act(Action.JOIN)
            self._zero(0, self._config.key_words)
        expand_secret_key(self._asm, self._asm.key)

    def _keygen_jobs(self) -> None:
        asm = self._asm
        self._begin(Job.KEYGEN, Routine.KEYGEN)
        body = asm.here
        self.keygen(asm)
        self._then_wipe()
        if self._config.slots_in_engine:
            self._load_key(Job.GENERATE_KEY)
            asm.jump(Jump.ALWAYS, body)

    def _slot_jobs(self) -> None:
        self._load_key(Job.LOAD_KEY)
        self._asm.act(Action.JOIN)
        self._answer()
        self._then_wipe()

        self._begin(Job.ZEROISE, Routine.ZEROISE)
        self._asm.act(Action.JOIN)  # until then the request may be refused
        self._asm.phase = Phase.OUTPUT
        self._zero(0, self._config.key_words)
        self._answer()
        self._finish()

        self._begin(Job.LOCK, Routine.ZEROISE)
        self._asm.act(Action.JOIN)
        self._answer()
        self._finish()

        if self._config.side_port and self._config.key_words:
            self._begin(Job.SIDE_LOAD, Routine.SIDE_LOAD)
            self._expand_into_slot()
            self._then_wipe()

    def _signing_jobs(self) -> None:
        asm, config = self._asm, self._config
        if config.guarded:
            self._begin(Job.DIGEST, ProtectedRoutine.DIGEST)
            asm.act(Action.JOIN)
            self._finish()
        self._begin(Job.SIGN, Routine.SIGN)
        body = asm.here
        failures = [self.sign(asm, None)]
        self._then_wipe()
        if config.slots_in_engine:
            self._begin(Job.SIGN_WITH_SLOT, Routine.SIGN_WITH_SLOT)
            if config.key_words:
                failures.append(self.sign(asm, asm.key))
                self._then_wipe()
            else:
                asm.jump(Jump.ALWAYS, body)
        for jump in failures:
            if not isinstance(jump, Instruction):
                raise InvalidValue("sign must return the jump that its last failure takes")
            jump.argument = asm.here
        asm.phase = Phase.OUTPUT
        asm.act(Action.FAIL)

    def _zero(self, start: int, stop: int) -> None:
        for slot in self._asm.loop(stop, start=start):
            self._asm.compute(columns=self._config.banks, scalar=Scalar.ZERO, store=Row(slot))

    def _wipe(self, whole: Footprint) -> None:
        """Zero the memories. The registers follow, since an idle engine clears them."""
        asm, config, program = self._asm, self._config, self._asm.program
        wipes = config.sees_secrets or config.hardened
        slots, accumulators = program.slots, max(program.accumulators, whole.accumulators)
        beyond = range(slots, whole.slots if wipes else 0)
        if asm.keys_end or beyond:  # only a reset takes the keys too, and what other sets use
            self._then_wipe()
        asm.begin(Job.WIPE, Phase.WIPE)
        self._zero(0, asm.keys_end)
        self._zero(beyond.start, beyond.stop)
        program.footprints[Job.WIPE].slots = max(asm.keys_end, beyond.stop)
        for jump in self._to_wipe:
            jump.argument = asm.here
        if Routine.WIPE in routines(config):
            asm.act(Action.CALL, Routine.WIPE.value)
        if wipes:
            self._zero(asm.keys_end, slots)
            columns = min(accumulators, asm.folds) * config.alus
            for number in asm.loop(ceil_div(accumulators, asm.folds)):
                asm.compute(columns=columns, scalar=Scalar.ZERO, acc=number, reset=When.ALWAYS)
            # The banks' outputs and the row latch hold what was last read.
            asm.compute(broadcast=Row(index(asm.keys_end)).at(0))
            if uses(program.instructions, [Action.LOAD]):
                masked.forget_system(asm)
            asm.act(Action.JOIN)
        self._finish()

    def _finish(self) -> None:
        self._asm.jump(Jump.ALWAYS, self._asm.here, action=Action.FINISH)


def _write(config: Config) -> list[Program]:
    """Return a program for each of a core's sets."""
    writer = config.parts.program or Writer
    programs: list[Program] = [writer(view).write() for view in config.views]
    if len(programs) == 1:
        return programs
    # Only now is the size of the memories known, all of which any set's program may have to wipe.
    image = link(config, programs)
    return [
        writer(view).write(
            Footprint(
                ceil_div(image.bank_slices, view.slices),
                ceil_div(image.accumulator_slices, view.slices),
            )
        )
        for view in config.views
    ]


def assemble(config: Config) -> list[tuple[Program, Trace]]:
    """Return each set's program, with its waits, and the trace of it from which they follow."""
    assembled = []
    for view, program in zip(config.views, _write(config), strict=True):
        check_jumps(program)
        if config.masked:
            check_shares(program)
        trace = Trace(view, program.instructions)
        insert_waits(view, program.instructions, trace)
        assembled.append((program, trace))
    return assembled
