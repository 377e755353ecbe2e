"""The intake's routines: what is read from the request, what is hashed, and where it goes."""

from enum import auto
from typing import NamedTuple

from mayo.hw.lib.timing import beats
from mayo.hw.mayo.assembler import Matrix
from mayo.hw.mayo.isa import Code
from mayo.params import Params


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


class Routine(Code):
    KEYGEN = auto()
    SIGN = auto()
    VINEGAR = auto()
    VERIFY = auto()
    VERIFY_REST = auto()
    WIPE = auto()


class Move(NamedTuple):
    source: Source
    sink: Sink
    words: int = 1
    address: int = 0


class ScalarMap:
    """Where O, the vinegar vectors, r and a signature lie in the scalar memory."""

    def __init__(self, p: Params) -> None:
        self.O_words = beats(p.O_bytes)
        self.vinegar_words = beats(p.k * p.v_bytes + p.r_bytes)
        self.signature_words = beats(p.signature_bytes)
        self.words = max(self.O_words + self.vinegar_words, self.signature_words)

        self.O = Matrix(0, p.o, 1, p.o)
        self.V = Matrix(16 * self.O_words, 1, 2 * p.v_bytes, p.k)
        self.X = Matrix(self.V.base + 2 * p.k * p.v_bytes, 1, p.o, p.k)  # r, until it becomes x
        self.X_transposed = Matrix(self.X.base, p.o, 1, p.o)
        self.S = Matrix(0, 1, p.n, p.k)


def target_bytes(p: Params) -> int:
    """t, and round 3's AES key and IV."""
    return p.m_bytes + 32 * p.linear_term


def routines(p: Params) -> dict[Routine, list[Move]]:
    scalars = ScalarMap(p)
    seed_words, digest_words = beats(p.salt_bytes), beats(p.digest_bytes)
    seed = Move(Source.SEED, Sink.SHAKE, seed_words)
    salt = Move(Source.SALT, Sink.SHAKE, seed_words)
    digest = Move(Source.DIGEST, Sink.SHAKE, digest_words)
    end = Move(Source.END, Sink.SHAKE)

    read_seed = Move(Source.REQUEST, Sink.SEED, seed_words)
    expand_seed = [
        seed,
        end,
        Move(Source.SHAKE, Sink.PUBLIC_SEED, 2),
        Move(Source.SHAKE, Sink.SCALARS, scalars.O_words),
    ]
    hash_message = [Move(Source.MESSAGE, Sink.SHAKE), Move(Source.SHAKE, Sink.DIGEST, digest_words)]
    derive_target = [digest, salt, end, Move(Source.SHAKE, Sink.TARGET, beats(target_bytes(p)))]
    return {
        Routine.KEYGEN: [read_seed, *expand_seed],
        Routine.SIGN: [
            read_seed,
            Move(Source.REQUEST, Sink.SALT, seed_words),  # the randomizer waits there
            *hash_message,
            *(digest, salt, seed, end, Move(Source.SHAKE, Sink.SALT, seed_words)),
            *derive_target,
            *expand_seed,
        ],
        Routine.VINEGAR: [
            *(digest, salt, seed, Move(Source.CTR, Sink.SHAKE)),
            Move(Source.SHAKE, Sink.SCALARS, scalars.vinegar_words, address=scalars.O_words),
        ],
        Routine.VERIFY: [
            Move(Source.REQUEST, Sink.SIGNATURE, scalars.signature_words),
            Move(Source.REQUEST, Sink.PUBLIC_SEED, 2),
        ],
        Routine.VERIFY_REST: [
            Move(Source.REQUEST, Sink.P3, beats(p.P3_bytes)),
            *hash_message,
            *derive_target,
        ],
        Routine.WIPE: [Move(Source.ZERO, Sink.SCALARS, scalars.words)],
    }
