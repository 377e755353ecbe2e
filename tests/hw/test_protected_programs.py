"""A user's program on a hardened core and on a masked one."""

import pytest
from core_bench import Bench
from interpreter import Interpreter, signing_with
from random_programs import RandomProgram

from mayo import InvalidValue, Params, hw, reference
from mayo.hw.host.protocol import response
from mayo.hw.parts import Action, Routine, ScalarMap, Vector, When, Writer, passes, refresh

TOY = Params(n=7, m=5, o=3, k=2, revision="r2", strict=False)
KEY = bytes(range(24))
INPUTS = KEY, b"", bytes(24)


def full(*values):
    return pytest.param(*values, marks=pytest.mark.full)


def textbook(*, masked):
    """Return a writer of key generation, block by block. Only O^T T multiplies two secrets."""

    class Textbook(Writer):
        @staticmethod
        def keygen(asm):
            p, O = asm.config.params, ScalarMap(asm.config.params).O
            T, B = asm.region(p.v, p.o), asm.region(p.o, p.o)
            asm.act(Action.STREAM_P)
            for r in asm.loop(p.v):
                for c in asm.loop(p.v, start=r):
                    sums = {"acc": 0, "reset": c, "store": T[r], "after": c}
                    asm.compute(columns=p.o, scalar=O.row(c), vector=Vector.KEYSTREAM, **sums)
            for r in asm.loop(p.v):
                for c in asm.loop(p.o):
                    asm.compute(only=c, vector=Vector.KEYSTREAM, add=T[r], store=T[r])

            if masked:
                refresh(asm)
            for c in asm.loop(p.o):
                for shared in passes(asm, p.o) if masked else [lambda row: row]:
                    for r in asm.loop(p.v):
                        sums = {"acc": 0, "reset": When.NEVER if masked else r, "store": B[c]}
                        row, word = shared(O.row(r)), T[r].at(c)
                        asm.compute(columns=p.o, scalar=row, broadcast=word, **sums)

            asm.act(Action.EMIT_STATUS, 16)
            asm.act(Action.EMIT_SEED, 2 * p.pk_seed_bytes)
            for i in range(p.o):
                for j in range(i, p.o):
                    asm.compute(broadcast=B[i].at(j))
                    bus = {"vector": Vector.HELD, "broadcast": B[j].at(i) if i != j else None}
                    asm.act(Action.EMIT_M_VECTOR, 2 * p.m_bytes, ends_packet=i == p.o - 1, **bus)

    return Textbook


@pytest.mark.parametrize(
    "options",
    [
        full({"protection": "hardened"}),
        {"protection": "masked"},
        full({"protection": "masks-off", "alus": 2, "width": 2}),
    ],
    ids=str,
)
def test_a_textbook_key_generation_gives_the_reference_s_key_in_the_predicted_cycles(options):
    stock = hw.Accelerator(TOY, aes="iterative", operations="keygen", **options)
    core = stock.with_parts(program=textbook(masked=stock.blueprint.masked))
    bench, due = Bench(core), (0, 1, 0, reference.compact_key_gen(TOY, KEY)[0])
    answer = bench.run(lambda ctx: bench.ask(ctx, core.packets.keygen(KEY)))
    assert answer == (due, core.predict("keygen").phases)


def check_signing_with(program, p=TOY, **options):
    interpreter = Interpreter(p, *INPUTS)
    program(interpreter)
    stock = hw.Accelerator(p, aes="iterative", operations="sign", **options)
    core = stock.with_parts(program=signing_with(program))
    bench, prediction = Bench(core), core.predict("sign", message_bytes=0)
    packet = core.packets.sign(*INPUTS)
    answer = bench.run(lambda ctx: bench.ask(ctx, packet, limit=prediction + 1000))
    assert answer == (response(interpreter.response), prediction.phases)


def adding_public_vectors(asm):
    """Add each kind to all columns of a row of secrets, and send that row."""
    p = asm.config.params
    row = asm.region(1, p.o)[0]
    asm.act(Action.STREAM_P)
    asm.compute(columns=p.o, scalar=ScalarMap(p).O.row(1), vector=Vector.KEYSTREAM, store=row)
    for vector in (Vector.KEYSTREAM, Vector.T, Vector.ONE):
        asm.compute(columns=p.o, vector=vector, add=row, store=row)
    asm.compute(vector=Vector.KEYSTREAM)
    asm.compute(columns=p.o - 1, vector=Vector.HELD, add=row, store=row)
    asm.compute(only=2, broadcast=row.at(0), add=row, store=row)  # which is not public again
    asm.act(Action.EMIT_STATUS, 16)
    for c in range(p.o):
        asm.act(Action.EMIT_M_VECTOR, 2 * p.m_bytes, broadcast=row.at(c), ends_packet=c == p.o - 1)


@pytest.mark.parametrize(
    "options",
    [
        {"protection": "masked", "alus": 1},
        full({"protection": "masked", "alus": 2, "width": 2}),
        full({"protection": "hardened", "alus": 1}),
    ],
    ids=str,
)
def test_a_public_vector_is_added_once_to_every_group_of_columns(options):
    check_signing_with(adding_public_vectors, **options)


@pytest.mark.full
@pytest.mark.parametrize(("seed", "options"), [(1, {}), (2, {"alus": 2, "width": 4})], ids=str)
def test_a_random_program_on_a_hardened_core_gives_the_interpreter_s_bytes(seed, options):
    p = Params(n=12, m=7, o=3, k=3, revision="r3", strict=False)
    check_signing_with(RandomProgram(p, seed, rounds=1), p, protection="hardened", **options)


def send_a_public_vector(asm, row):
    asm.act(Action.EMIT_VECTOR, 2, vector=Vector.T)


def send_one_that_is_held(asm, row):
    asm.compute(vector=Vector.ONE)
    asm.act(Action.EMIT_VECTOR, 2, vector=Vector.HELD)


def load_one(asm, row):
    asm.act(Action.LOAD, vector=Vector.T, element=0)


def add_one_to_a_broadcast(asm, row):
    asm.compute(only=0, vector=Vector.T, broadcast=row.at(0), store=row)


def multiply_in_one_pass(asm, row):
    asm.compute(only=0, scalar=ScalarMap(TOY).O.row(0), broadcast=row.at(0), store=row)


def mask_while_hashing(asm, row):
    asm.act(Action.CALL, Routine.VINEGAR.value)
    asm.compute(only=0, vector=Vector.MASK, store=row)


@pytest.mark.parametrize(
    ("mistake", "cause"),
    [
        (send_a_public_vector, "store it in a row"),
        (send_one_that_is_held, "store it in a row"),
        (load_one, "store it in a row"),
        (add_one_to_a_broadcast, "store it in a row"),
        (multiply_in_one_pass, "needs a second pass"),
        (mask_while_hashing, "a JOIN must come before"),
    ],
)
def test_a_masked_core_refuses_what_it_would_compute_wrongly_or_mask_twice(mistake, cause):
    def program(asm):
        asm.act(Action.JOIN)
        mistake(asm, asm.region(1, 1)[0])
        asm.act(Action.EMIT_STATUS, 16, ends_packet=True)

    stock = hw.Accelerator(TOY, operations="sign", protection="masked")
    with pytest.raises(InvalidValue, match=cause):
        stock.with_parts(program=signing_with(program)).predict("sign")
