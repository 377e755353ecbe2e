"""What the guard of a protected core does for each request, step by step.

The guard stores a request's fields in its *vault*, and feeds them to the engine twice. It holds the
two responses in *escrow*, and sends one only if they are equal. ``circuit/guarded`` carries these
steps out, and ``cycles/guarded.py`` counts their cycles.
"""

from enum import auto
from typing import NamedTuple

from mayo.hw.lib.commands import USING_SLOT, WITH_DIGEST, Command
from mayo.hw.lib.timing import TRIVIUM_WARM_UP, beats
from mayo.hw.mayo.config import Config
from mayo.hw.mayo.isa import Code, Job, Phase
from mayo.hw.mayo.protocol import ENTROPY_BYTES

FIRST_COPY, SECOND_COPY = 0b01, 0b10  # of the guard
BOTH_COPIES = FIRST_COPY | SECOND_COPY


class Op(Code):
    """What a step does with each of its words, or what it waits for."""

    LISTEN = auto()  # for a header, or for the side port
    DISPATCH = auto()  # to the steps of the header's command
    AWAIT_END = auto()  # of the request
    STIR = auto()  # the request's entropy into the pool from which the masks are keyed
    KEY_MASKS = auto()
    WARM_UP = auto()  # throw masks away, and stir them into the pool
    RECEIVE = auto()  # a field of the request, or a secret's first share
    RECEIVE_SECOND = auto()  # share
    RECEIVE_SIDE = auto()  # all shares, from the side port
    RECEIVE_DIGEST = auto()  # from the engine, to which the message passes
    COPY = auto()  # all shares, from page to page; the two vaults must agree on them
    FEED = auto()  # a field, or a secret's first share, to the engine
    FEED_SECOND = auto()  # share
    RECORD = auto()  # wait until the engine's response is whole
    PASS = auto()  # likewise, while the request passes to the engine
    AWAIT_FINISH = auto()  # of the engine's job
    COMPARE = auto()  # read the response from the escrow, so that the copies can disagree
    SEND = auto()  # read it again, and release it
    ANSWER = auto()  # with a header alone
    ACKNOWLEDGE = auto()  # on the side port
    EMPTY = auto()  # mark the slot so
    FILL = auto()
    LOCK = auto()
    SWEEP = auto()  # zero the escrow, and all of the vault but the slots that are full


class Page(Code):
    """The parts of the vault. The request's slot counts from ``SLOT``."""

    SEED = auto()
    RANDOMIZER = auto()
    DIGEST = auto()
    SLOT = auto()


class Length(Code):
    """The words that a step moves, which may depend on the set."""

    ONE = auto()
    ENTROPY = auto()
    WARM_UP = auto()
    SEED = auto()  # and a randomizer
    DIGEST = auto()
    MEMORIES = auto()
    PAGE = auto()  # only with several sets


class Step(NamedTuple):
    """One step of the guard."""

    op: Op
    length: Length = Length.ONE
    source: Page = Page.SEED
    target: Page = Page.SEED
    masks: bool = False  # both shares of what is stored take a fresh mask, if the core has any
    job: Job | None = None  # that the engine runs; without one it is held in reset
    recorded_by: int = 0  # the copies of the guard that keep the engine's response
    refusable: bool = False  # the request may still prove malformed
    phase: Phase | None = Phase.HASHING  # that the core shows; without one, the engine's


def page_words(config: Config) -> int:
    """Return the words of a page of the vault, which are a power of two."""
    longest = max(beats(max(p.digest_bytes, p.secret_key_bytes)) for p in config.sets)
    return 1 << (longest - 1).bit_length()


def vault_pages(config: Config) -> int:
    """Return the pages of the vault."""
    return Page.SLOT.value + config.key_slots


def words(config: Config, length: Length, escrow_beats: int) -> int:
    """Return a length in words, for a core whose escrow holds so many beats."""
    entropy = beats(ENTROPY_BYTES)
    return {
        Length.ONE: 1,
        Length.ENTROPY: entropy,
        Length.WARM_UP: TRIVIUM_WARM_UP + entropy,  # so the pool ends with proper keystream
        Length.SEED: beats(config.params.secret_key_bytes),
        Length.DIGEST: beats(config.params.digest_bytes),
        Length.MEMORIES: max(escrow_beats, vault_pages(config) * page_words(config)),
        Length.PAGE: page_words(config),
    }[length]


_AWAIT_END = Step(Op.AWAIT_END)
_ANSWER = Step(Op.ANSWER, phase=Phase.OUTPUT)
_SWEEP = Step(Op.SWEEP, Length.MEMORIES, phase=Phase.WIPE)
_IDLE = [_AWAIT_END, Step(Op.LISTEN), Step(Op.DISPATCH)]  # the first lets the phase catch up
# A slot counts as full once it has been read back, so that the vaults could disagree on it.
_FILL = [Step(Op.COPY, Length.SEED, Page.SLOT, Page.SLOT, masks=True), Step(Op.FILL)]
_WIPE = [Step(Op.AWAIT_FINISH, job=Job.WIPE, phase=Phase.WIPE), _SWEEP]

START = [*_WIPE, *_IDLE]
"""After a reset or an alarm."""

REFUSAL = [_AWAIT_END, _ANSWER, *START]

SIDE_REFUSAL = [Step(Op.ACKNOWLEDGE), *_IDLE]


def _whole_slot(config: Config) -> Length:
    """Return the words with which a key is stored, so that none of a longer one stays."""
    return Length.PAGE if len(config.sets) > 1 else Length.SEED


def side_load(config: Config) -> list[Step]:
    """Return the steps that take a key from the side port."""
    taking = Step(Op.RECEIVE_SIDE, _whole_slot(config), target=Page.SLOT)
    return [Step(Op.EMPTY), taking, *_FILL, *SIDE_REFUSAL]


def _receive(config: Config, command: Command) -> list[Step]:
    """Return the steps that store the fields of a request with a secret, and its digest."""
    steps = []
    if config.masked:
        steps += [
            Step(Op.STIR, Length.ENTROPY),
            Step(Op.KEY_MASKS),
            Step(Op.WARM_UP, Length.WARM_UP),
        ]
    if command not in USING_SLOT:
        # The first share is masked anew before the bus, which both shares see, carries the second.
        steps.append(Step(Op.RECEIVE, Length.SEED, masks=True))
        if config.masked:
            steps.append(Step(Op.RECEIVE_SECOND, Length.SEED))
    if command.ordinary in (Command.SIGN, Command.SIGN_WITH_SLOT):
        steps.append(Step(Op.RECEIVE, Length.SEED, target=Page.RANDOMIZER))
        if command in WITH_DIGEST:
            steps.append(Step(Op.RECEIVE, Length.DIGEST, target=Page.DIGEST))
        else:  # the engine has no secret meanwhile, so no fault can put one into the digest
            steps.append(Step(Op.RECEIVE_DIGEST, Length.DIGEST, target=Page.DIGEST, job=Job.DIGEST))
            steps.append(Step(Op.AWAIT_FINISH, job=Job.DIGEST))
    return steps


def _run(config: Config, job: Job, key: Page, copy: int) -> list[Step]:
    """Return the steps that run a job from reset, for one copy of the guard to record."""
    phase = None if copy == FIRST_COPY else Phase.CHECK
    running = Step(Op.FEED, Length.SEED, key, job=job, recorded_by=copy, phase=phase)
    stopped = _AWAIT_END._replace(phase=phase or Phase.HASHING)  # which resets the engine
    steps = [stopped]
    if config.masked:  # no share is ever read twice
        steps.append(Step(Op.COPY, Length.SEED, key, key, masks=True, phase=stopped.phase))
    steps.append(running)
    if config.masked:
        steps.append(running._replace(op=Op.FEED_SECOND))
    if job is Job.SIGN:
        steps.append(running._replace(source=Page.RANDOMIZER))
        steps.append(running._replace(source=Page.DIGEST, length=Length.DIGEST))
    return [*steps, running._replace(op=Op.RECORD, length=Length.ONE)]


def _send(job: Job) -> list[Step]:
    """Return the steps that release a response, while the engine goes on to wipe its memories."""
    return [
        Step(Op.SEND, job=job, phase=Phase.OUTPUT),
        Step(Op.AWAIT_FINISH, job=job, phase=Phase.WIPE),
        _SWEEP,
    ]


def _run_twice(config: Config, job: Job, key: Page) -> list[Step]:
    return [
        *_run(config, job, key, FIRST_COPY),
        *_run(config, job, key, SECOND_COPY),
        Step(Op.COMPARE, job=job, phase=Phase.CHECK),
        *_send(job),
    ]


def script(config: Config, command: Command) -> list[Step]:
    """Return the steps from a command's ``DISPATCH`` to the next one's."""
    # A slot is empty while it is written, so that an alarm cannot leave half a key in use.
    commit = [
        Step(Op.EMPTY),
        Step(Op.COPY, _whole_slot(config), target=Page.SLOT, masks=True),
        *_FILL,
    ]
    receiving = _receive(config, command)
    match command.ordinary:
        case Command.VERIFY:
            receiving = [Step(Op.PASS, job=Job.VERIFY, recorded_by=BOTH_COPIES, phase=None)]
            work = _send(Job.VERIFY)
        case Command.KEYGEN:
            work = _run_twice(config, Job.KEYGEN, Page.SEED)
        case Command.SIGN:
            work = _run_twice(config, Job.SIGN, Page.SEED)
        case Command.SIGN_WITH_SLOT:
            work = _run_twice(config, Job.SIGN, Page.SLOT)
        case Command.LOAD_KEY:
            work = [*commit, _ANSWER, _SWEEP]
        case Command.GENERATE_KEY:
            work = [*commit, *_run_twice(config, Job.KEYGEN, Page.SLOT)]
        case Command.ZEROISE:  # a fault may have cut short the last wipe of the engine
            receiving, work = [], [Step(Op.EMPTY), *_WIPE, _ANSWER]
        case _:
            receiving, work = [], [Step(Op.LOCK), _ANSWER]
    if command.ordinary is Command.VERIFY:
        receiving.append(Step(Op.AWAIT_END, job=Job.VERIFY, phase=Phase.OUTPUT))
    else:
        receiving.append(_AWAIT_END)
    return [*(step._replace(refusable=True) for step in receiving), *work, *_IDLE]
