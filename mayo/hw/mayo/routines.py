"""The intake's routines: what is read from the request, what is hashed, and where it goes."""

from enum import auto
from typing import NamedTuple

from mayo.hw.lib.timing import BEAT_BYTES, beats
from mayo.hw.mayo.config import Config
from mayo.hw.mayo.isa import Code
from mayo.hw.mayo.operands import Matrix
from mayo.hw.mayo.protocol import KEY_HASH_WORDS
from mayo.params import Params

WORD_ELEMENTS = 16  # of GF(16), in a word of the scalar memory
# The value of a source or a sink is its bit in a move. Those of a masked core count from here,
# which leaves room for others. Synthesis drops the bits that are never set.
_FIRST_MASKED_CODE = 14


class Source(Code):
    ZERO = auto()
    REQUEST = auto()
    MESSAGE = auto()  # the rest of the request, which ends the hash's input
    SHAKE = auto()
    SEED = auto()
    DIGEST = auto()
    SALT = auto()
    END = auto()  # no bytes; ends the hash's input
    CTR = auto()  # one byte; ends the hash's input
    SLOT = auto()  # the seed that the request's key slot holds
    KEY = auto()  # words of a pinned core's public key, which are also kept
    KEY_END = auto()  # its last bytes, likewise; ends the hash's input
    KEPT_KEY = auto()
    MASK = _FIRST_MASKED_CODE


class Sink(Code):
    SCALARS = auto()
    SIGNATURE = auto()  # the scalars, and the salt from its end
    SHAKE = auto()
    SEED = auto()
    DIGEST = auto()
    SALT = auto()
    PUBLIC_SEED = auto()
    TARGET = auto()
    P3 = auto()
    SLOT = auto()  # no words: once the request has proved whole, the slot takes the seed
    PIN = auto()  # a hash is compared with the pinned one, and zeros overwrite the kept key
    FIRST_SHARE = _FIRST_MASKED_CODE  # of the seed
    SECOND_SHARE = _FIRST_MASKED_CODE + 1
    REFRESH = _FIRST_MASKED_CODE + 2  # add to both shares of the scalars


# A masked core unmasks what its hash gives to these.
PUBLIC_SINKS = Sink.DIGEST, Sink.SALT, Sink.PUBLIC_SEED, Sink.TARGET, Sink.PIN


class Routine(Code):
    """What the intake does on a CALL."""

    KEYGEN = auto()
    SIGN = auto()
    VINEGAR = auto()
    VERIFY = auto()
    VERIFY_REST = auto()
    WIPE = auto()
    READ_P3 = auto()
    LOAD_KEY = auto()
    SIGN_WITH_SLOT = auto()
    ZEROISE = auto()  # also for a lock
    SIDE_LOAD = auto()
    TARGET = auto()  # derive it once more


class ProtectedRoutine(Code):
    """Further routines, of a core with a guard."""

    DIGEST = len(Routine)  # of the message alone
    REFRESH = len(Routine) + 1  # share a masked core's scalars anew


class Move(NamedTuple):
    """So many 64-bit ``words`` go from a source to a sink, in the scalars from ``address`` on."""

    source: Source
    sink: Sink
    words: int = 1
    address: int = 0


class ScalarMap:
    """Where the vinegar vectors V, x, a signature S and O lie in the scalar memory.

    The memory has two parts, which may be separate RAMs. The first ``vector_words`` hold V and X,
    or else S. The ``O_words`` from ``O_address`` on, which is a power of two, hold O. ``words`` is
    the size of the whole address space. A word has 16 elements, and a ``Matrix`` counts elements.
    """

    def __init__(self, p: Params) -> None:
        self.O_words = beats(p.O_bytes)
        self.vinegar_words = beats(p.k * p.v_bytes + p.r_bytes)
        self.signature_words = beats(p.signature_bytes)
        self.vector_words = max(self.vinegar_words, self.signature_words)
        self.O_address = 1 << (self.vector_words - 1).bit_length()
        self.words = self.O_address + self.O_words

        self.O = Matrix(WORD_ELEMENTS * self.O_address, p.o, 1, p.o)
        self.V = Matrix(0, 1, 2 * p.v_bytes, p.k)
        self.X = Matrix(self.V.base + 2 * p.k * p.v_bytes, 1, p.o, p.k)  # r, until it becomes x
        self.S = Matrix(0, 1, p.n, p.k)


class ScalarMemory(NamedTuple):
    """The sizes in words of a core's scalar memory, which has room for each of its sets.

    A set's O lies at this ``O_address``, to which the linker moves what its ``ScalarMap`` says.
    """

    signature_words: int
    vector_words: int
    O_address: int
    O_words: int

    @classmethod
    def of(cls, config: Config) -> "ScalarMemory":
        """Return that of a core."""
        maps = [ScalarMap(p) for p in config.sets]
        return cls(*(max(getattr(each, name) for each in maps) for name in cls._fields))


def target_bytes(p: Params) -> int:
    """t, and round 3's AES key and IV."""
    return p.m_bytes + 32 * p.linear_term


def scalar_words(config: Config) -> int:
    """Return the size in words of the scalar memory's address space. A verifier has no O."""
    memory = ScalarMemory.of(config)
    return memory.O_address + memory.O_words if config.sees_secrets else memory.signature_words


def kept_key_words(config: Config) -> int:
    """Return the words of the memory in which a core with a pinned key keeps the public key."""
    return max(beats(p.public_key_bytes) for p in config.sets)


def _read_pinned_key(p: Params) -> list[Move]:
    """Return the moves that keep the public key, and compare its hash with the pinned one."""
    whole_words, odd_bytes = divmod(p.public_key_bytes, BEAT_BYTES)
    return [
        Move(Source.KEY, Sink.SHAKE, whole_words),
        Move(Source.KEY_END if odd_bytes else Source.END, Sink.SHAKE),
        Move(Source.SHAKE, Sink.PIN, KEY_HASH_WORDS),
    ]


def routines(config: Config, *, prehashed: bool = False) -> dict[Code, list[Move]]:
    """Return those that a core's commands need. A ``prehashed`` request has a digest."""
    p, scalars, memory = config.params, ScalarMap(config.params), ScalarMemory.of(config)
    seed_words, digest_words = beats(p.salt_bytes), beats(p.digest_bytes)
    seed = Move(Source.SEED, Sink.SHAKE, seed_words)
    salt = Move(Source.SALT, Sink.SHAKE, seed_words)
    digest = Move(Source.DIGEST, Sink.SHAKE, digest_words)
    end = Move(Source.END, Sink.SHAKE)

    commit = Move(Source.ZERO, Sink.SLOT)
    seed_sinks = (Sink.FIRST_SHARE, Sink.SECOND_SHARE) if config.masked else (Sink.SEED,)
    read_seed = [Move(Source.REQUEST, sink, seed_words) for sink in seed_sinks]
    from_slot = [Move(Source.SLOT, Sink.SEED, seed_words)]
    expand_seed = [
        seed,
        end,
        Move(Source.SHAKE, Sink.PUBLIC_SEED, 2),
        Move(Source.SHAKE, Sink.SCALARS, scalars.O_words, memory.O_address),
    ]
    hash_message = [Move(Source.MESSAGE, Sink.SHAKE), Move(Source.SHAKE, Sink.DIGEST, digest_words)]
    read_digest = [Move(Source.REQUEST, Sink.DIGEST, digest_words)]
    derive_target = [digest, salt, end, Move(Source.SHAKE, Sink.TARGET, beats(target_bytes(p)))]
    start_signing = [
        Move(Source.REQUEST, Sink.SALT, seed_words),  # the randomizer, until the salt replaces it
        *(read_digest if prehashed or config.guarded else hash_message),
        *(digest, salt, seed, end, Move(Source.SHAKE, Sink.SALT, seed_words)),
        *derive_target,
        *expand_seed,
    ]
    public_key = Source.KEPT_KEY if config.pinned_key else Source.REQUEST
    read_P3 = [Move(public_key, Sink.P3, beats(p.P3_bytes))]

    table: dict[Code, list[Move]] = {}
    if "keygen" in config.operations:
        table[Routine.KEYGEN] = [*read_seed, *expand_seed]
    if "sign" in config.operations:
        table[Routine.SIGN] = [*read_seed, *start_signing]
        table[Routine.VINEGAR] = [
            *(digest, salt, seed, Move(Source.CTR, Sink.SHAKE)),
            Move(Source.SHAKE, Sink.SCALARS, scalars.vinegar_words),
        ]
    if "verify" in config.operations:
        table[Routine.VERIFY] = [
            Move(Source.REQUEST, Sink.SIGNATURE, scalars.signature_words),
            *(_read_pinned_key(p) if config.pinned_key else []),
            Move(public_key, Sink.PUBLIC_SEED, 2),
        ]
        # Without a buffer for P3, the engine uses it before it starts the keystream.
        if config.folded:
            table[Routine.READ_P3], read_P3 = read_P3, []
        table[Routine.VERIFY_REST] = [
            *read_P3,
            *(read_digest if prehashed else hash_message),
            *derive_target,
        ]
    if config.sealed:
        table[Routine.TARGET] = derive_target
        if config.pinned_key:
            table[Routine.WIPE] = [Move(Source.ZERO, Sink.PIN, kept_key_words(config))]
    if config.sees_secrets:
        table[Routine.WIPE] = [
            *table.get(Routine.WIPE, []),
            Move(Source.ZERO, Sink.SCALARS, memory.vector_words),
            Move(Source.ZERO, Sink.SCALARS, memory.O_words, memory.O_address),
        ]
    if config.slots_in_engine:
        table[Routine.LOAD_KEY] = [*read_seed, commit, *expand_seed]
        table[Routine.SIGN_WITH_SLOT] = [*from_slot, *start_signing]
        table[Routine.ZEROISE] = [commit]  # a job starts with a seed of zero
    if config.side_port and config.key_words:
        table[Routine.SIDE_LOAD] = [*from_slot, *expand_seed]
    if config.guarded and "sign" in config.operations:
        table[ProtectedRoutine.DIGEST] = hash_message
    if config.masked:
        table[ProtectedRoutine.REFRESH] = [
            Move(Source.MASK, Sink.REFRESH, scalars.vinegar_words),
            Move(Source.MASK, Sink.REFRESH, scalars.O_words, memory.O_address),
        ]
    return table
