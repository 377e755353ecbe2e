"""The assembler refuses what a core cannot do, and says why."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from mayo import InvalidValue, Params, hw
from mayo.hw.mayo.checks import extremes
from mayo.hw.mayo.config import Config
from mayo.hw.mayo.isa import Index, Job, Loop
from mayo.hw.parts import (
    Action,
    Assembler,
    Jump,
    Phase,
    Routine,
    Scalar,
    ScalarMap,
    Vector,
    When,
    Writer,
)

P = Params(n=9, m=7, o=3, k=3, revision="r2", strict=False)
O, V = ScalarMap(P).O, ScalarMap(P).V


def started(**options):
    """Return an assembler in the middle of a job, and a region of 2 rows and 3 columns."""
    asm = Assembler(Config(P, **options))
    asm.begin(Job.SIGN, Phase.HASHING)
    return asm, asm.region(2, 3)


def inside(asm, stop, body, **start):
    for counter in asm.loop(stop, **start):
        body(counter)


def after_its_loop(asm):
    (counter,) = asm.loop(2)
    return counter


def lose_the_latch(asm, T):
    row = asm.latch(T[0], 3)
    asm.compute(broadcast=T[1].at(0))
    asm.compute(broadcast=row.at(0))


def latch_another_row(asm, T):
    row, _ = asm.latch(T[0], 3), asm.latch(T[1], 3)
    asm.compute(broadcast=row.at(0))


def lose_it_before_the_next_pass(asm, T):
    row = asm.latch(T[0], 3)
    for c in asm.loop(3):
        asm.compute(broadcast=row.at(c))
        asm.compute(broadcast=T[1].at(c))


def nest_four_loops(asm, depth=4):
    inside(asm, 2, lambda _: nest_four_loops(asm, depth - 1) if depth > 1 else None)


FAULTS = [
    (lambda asm, T: asm.act(Action.EMIT_VECTOR), "1 to 7 nibbles, not 0"),
    (lambda asm, T: asm.act(Action.EMIT_VECTOR, 8), "1 to 7 nibbles, not 8"),
    (lambda asm, T: asm.act(Action.EMIT_M_VECTOR, 9), "1 to 8 nibbles"),
    (lambda asm, T: asm.act(Action.EMIT_STATUS, 17), "1 to 16 nibbles"),
    (lambda asm, T: asm.act(Action.EMIT_SEED, 33), "1 to 32 nibbles"),
    (lambda asm, T: asm.act(Action.EMIT_SALT, 49), "1 to 48 nibbles"),
    (lambda asm, T: asm.compute(vector=Vector.MASK), "MASK needs a masked core"),
    (lambda asm, T: asm.act(Action.OPEN), "OPEN needs a masked core"),
    (lambda asm, T: asm.act(Action.SEARCH, element=0), "SEARCH needs a masked core"),
    (lambda asm, T: asm.compute(only=0, scalar=Scalar.CROSSED), "CROSSED needs a masked core"),
    (lambda asm, T: asm.act(Action.FEED), "needs a core with a transposer"),
    (lambda asm, T: asm.compute(vector=Vector.TRANSPOSED), "needs a core with a transposer"),
    (lambda asm, T: asm.act(Action.STREAM_LAMBDA), "needs a set with a linear term"),
    (lambda asm, T: asm.compute(vector=Vector.KEYSTREAM), "must start the KEYSTREAM"),
    (lambda asm, T: asm.act(Action.CALL, Routine.LOAD_KEY.value), "has no routine"),
    (lambda asm, T: asm.act(Action.NORMALISE), "a FIND must come before"),
    (lambda asm, T: asm.compute(only=0, scalar=Scalar.INVERSE), "a FIND must come before"),
    (lambda asm, T: asm.jump(Jump.IF_SOLVED), "a FIND must come before"),
    (lambda asm, T: asm.compute(only=0, scalar=Scalar.AT_PIVOT), "so it needs one"),
    (lambda asm, T: asm.compute(only=0, scalar=Scalar.ELEMENT), "which element"),
    (lambda asm, T: asm.compute(only=0, scalar=O.entry(100, 0)), "scalar memory lacks"),
    (lambda asm, T: asm.compute(columns=100, scalar=V.row(0)), "scalar memory lacks"),
    (lambda asm, T: asm.compute(columns=2, scalar=O.row(0)._replace(stride=3)), "kept by rows"),
    (lambda asm, T: asm.compute(only=0, store=T[2]), "rows are 0 to 1, so it has no 2"),
    (lambda asm, T: asm.compute(only=0, add=T[-1]), "has no -1"),
    (lambda asm, T: asm.compute(columns=4, vector=T[0]), "columns are 0 to 2, so it has no 3"),
    (lambda asm, T: asm.compute(broadcast=T[0].at(3)), "columns are 0 to 2"),
    (lambda asm, T: inside(asm, 3, lambda r: asm.compute(only=0, store=T[r])), "has no 2"),
    (lambda asm, T: inside(asm, 4, lambda c: asm.compute(only=c, store=T[0])), "has no 3"),
    (lambda asm, T: asm.compute(columns=-1), "cannot cover -1"),
    (lambda asm, T: asm.compute(only=0, acc=-1), "acc index goes below 0"),
    (lambda asm, T: asm.compute(columns=4, acc=0), "columns have accumulators"),
    (lambda asm, T: asm.region(-1, 1), "cannot have -1 rows"),
    (lambda asm, T: asm.compute(only=0, add=T[0], initial=T[1]), "adds one row"),
    (lambda asm, T: asm.compute(only=0, vector=T[0], broadcast=T[1].at(0)), "and not both"),
    (lambda asm, T: asm.compute(only=0, add=T[0], times_z=True), "and not a row"),
    (lambda asm, T: asm.compute(only=0, store=T[0], after=When.NEVER), "never stored"),
    (lambda asm, T: asm.compute(only=after_its_loop(asm), acc=0), "outside its loop"),
    (lambda asm, T: asm.compute(only=0, acc=0, reset=after_its_loop(asm)), "outside its loop"),
    (lambda asm, T: nest_four_loops(asm), "nest at most 3 deep"),
    (lambda asm, T: inside(asm, 3, lambda r: inside(asm, 2, print, start=r)), "a pass every time"),
    (lambda asm, T: inside(asm, 2, lambda _: asm.jump(Jump.ALWAYS)), "inside a loop"),
    (lambda asm, T: asm.jump(Jump.ALWAYS, action=Action.CALL), "cannot share one argument"),
    (lambda asm, T: asm.compute(broadcast=asm.latch(T[0], 2).at(2)), "columns are 0 to 1"),
    (lose_the_latch, "a latched row is lost"),
    (latch_another_row, "a latched row is lost"),
    (lose_it_before_the_next_pass, "its next pass needs"),
]


@pytest.mark.parametrize(("write", "cause"), FAULTS, ids=[cause for _, cause in FAULTS])
def test_a_faulty_instruction_is_refused(write, cause):
    with pytest.raises(InvalidValue, match=cause):
        write(*started())


@pytest.mark.parametrize(
    ("operations", "write", "cause"),
    [
        ("sign", lambda asm: asm.compute(vector=Vector.P3), "P3 needs a core that verifies"),
        ("keygen", lambda asm: asm.act(Action.SOLVE, element=0), "needs a core that signs"),
        ("verify", lambda asm: asm.compute(only=0, scalar=O.row(0)), "scalar memory lacks"),
        ("verify", lambda asm: asm.act(Action.EMIT_STATUS, 16), "packets of 16 nibbles"),
    ],
)
def test_so_is_one_that_only_a_core_with_more_operations_could_do(operations, write, cause):
    with pytest.raises(InvalidValue, match=cause):
        write(started(operations=operations)[0])
    asm, _ = started()
    asm.act(Action.FIND)
    write(asm)
    assert asm.here == 2


@pytest.mark.parametrize(
    "write",
    [
        lambda asm: asm.act(Action.FIND),
        lambda asm: asm.act(Action.NORMALISE),
        lambda asm: asm.act(Action.SOLVE, element=0),
        lambda asm: asm.compute(only=0, scalar=Scalar.INVERSE),
    ],
)
def test_a_masked_core_lacks_the_plain_solver(write):
    with pytest.raises(InvalidValue, match="needs a core that is not masked"):
        write(started(protection="masked")[0])


@pytest.mark.parametrize(
    ("keywords", "cause"),
    [
        ({"colums": 3}, "has no colums"),
        ({"only": 0, "scalar": 3}, "3 is no Scalar"),
        ({"vector": "KEYSTREAM"}, "is no Vector"),
        ({"only": 0, "acc": 0, "reset": 0}, "counters that asm.loop has given"),
    ],
)
def test_a_keyword_of_the_wrong_kind_is_named(keywords, cause):
    with pytest.raises(TypeError, match=cause):
        started()[0].compute(**keywords)


@pytest.mark.parametrize(("ahead", "cause"), [(2, "inside a loop"), (1000, "the program lacks")])
def test_a_jump_must_land_in_the_program_and_outside_its_loops(ahead, cause):
    class Astray(Writer):
        @staticmethod
        def keygen(asm):
            asm.jump(Jump.ALWAYS, asm.here + ahead)
            for _ in asm.loop(2):
                asm.compute()
                asm.compute()
            asm.act(Action.EMIT_STATUS, 16, ends_packet=True)

    with pytest.raises(InvalidValue, match=cause):
        hw.Accelerator(P).with_parts(program=Astray).predict("keygen")


@given(
    st.tuples(*[st.integers(-3, 3)] * 3),
    st.tuples(*[st.integers(0, 3)] * 3),
    st.tuples(st.booleans(), st.booleans()),
)
def test_the_extremes_of_an_index_are_those_of_all_passes(steps, lengths, triangles):
    outer, *inner = lengths
    loops = [Loop(0, outer, False)]
    loops += [Loop(0, n + outer * flag, flag) for n, flag in zip(inner, triangles, strict=True)]
    values = [
        5 + steps[0] * a + steps[1] * b + steps[2] * c
        for a in range(outer + 1)
        for b in range(loops[1].limit + 1 - a * triangles[0])
        for c in range(loops[2].limit + 1 - a * triangles[1])
    ]
    assert extremes(Index(5, steps), loops) == (min(values), max(values))
