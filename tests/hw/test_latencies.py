"""If a unit declares its latency one cycle shorter, a program goes wrong.

Only the waits are made from the shorter latency. The circuit stays as it is. These are left out:

- ``LAST_VECTOR`` and ``PIPELINE`` have a cycle or more to spare, once in a stream or in a job.
- ``OWN_SHARES`` and ``CROSSED_SHARES`` prevent a leak, and change no result.
- The masked solver's are tried on that unit alone, in test_masked_solver.py.
"""

import random
from functools import cache

import numpy as np
import pytest
from core_bench import Bench
from interpreter import Interpreter, signing_with

from mayo import Params, hw, reference
from mayo.hw.host.protocol import response
from mayo.hw.mayo.cycles import waits
from mayo.hw.mayo.cycles.latencies import Resource, latencies
from mayo.hw.parts import Action, Jump, Scalar, ScalarMap, Vector, When

LONG_VECTORS = Params(n=14, m=18, o=5, k=4, revision="r2")  # the sender reads one in two cycles
TINY = Params(n=6, m=4, o=2, k=2, revision="r2")
INPUTS = bytes(range(24)), b"", bytes(24)
SPARE_CYCLES = 400  # beyond the prediction, for the wipes before and after


def shorten(monkeypatch, resource, action=None):
    """Let the instructions with this action, or else all, give a resource a cycle sooner."""

    def shortened(config, instruction):
        declared = latencies(config, instruction)
        if resource in declared.gives and action in (None, instruction.action):
            declared.gives[resource] -= 1
        return declared

    if resource == "banks":
        monkeypatch.setattr(waits, "BANK_LATENCY", waits.BANK_LATENCY - 1)
    else:
        monkeypatch.setattr(waits, "latencies", shortened)


def signature_of(core, inputs, restarts=0):
    """Return a core's response to a request to sign, or None if it hangs."""
    bench, limit = Bench(core), core.predict("sign", restarts=restarts) + SPARE_CYCLES
    packet = core.packets.masked_by(random.Random(1).randbytes).sign(*inputs)
    return bench.run(lambda ctx: bench.ask_slowly(ctx, packet, cycles=limit))


def send(asm, word):
    asm.act(Action.EMIT_VECTOR, asm.config.params.m, broadcast=word)


def pause(asm):
    for _ in asm.loop(30):
        asm.compute(vector=Vector.HELD)


def store_and_broadcast(asm, row):
    asm.compute(only=0, vector=Vector.T, store=row)


def store_and_add(asm, row):
    asm.compute(columns=3, vector=Vector.T, store=row)
    asm.compute(only=2, vector=Vector.ONE, add=row, store=row)
    send(asm, row.at(2))


def read_the_vinegar(asm, row):
    asm.compute(only=0, scalar=ScalarMap(asm.config.params).V.row(0), vector=Vector.T, store=row)


def restart_and_take(asm, row):
    pause(asm)
    asm.act(Action.STREAM_P)
    asm.compute(only=0, vector=Vector.KEYSTREAM, store=row)


def send_and_clear(asm, row):
    send(asm, row.at(0))
    asm.compute()


def send_and_jump(asm, row):
    send(asm, row.at(0))
    jump = asm.jump(Jump.ALWAYS)
    jump.argument = asm.here


def compare_and_report(asm, row):
    asm.act(Action.COMPARE, vector=Vector.T)
    asm.act(Action.EMIT_STATUS, 16)


def fail_and_report(asm, row):
    asm.act(Action.FAIL)
    asm.act(Action.EMIT_STATUS, 16)


def find_and_normalise(asm, row):
    asm.act(Action.FIND, vector=Vector.T)
    asm.act(Action.NORMALISE, vector=Vector.HELD, only=0, store=row)


def find_and_divide(asm, row):
    asm.act(Action.FIND, vector=Vector.T)
    asm.compute(only=0, scalar=Scalar.INVERSE, vector=Vector.HELD, store=row)


def use_up_the_pivots(asm, pivots):
    """Take pivots from the vector of all ones."""
    ones = asm.region(1, 1)[0]
    for j in asm.loop(asm.config.params.m):
        asm.compute(only=0, vector=Vector.ONE, acc=0, reset=j, times_z=True, store=ones)
    for _ in asm.loop(pivots):
        asm.act(Action.FIND, broadcast=ones.at(0))
        asm.act(Action.NORMALISE)


def normalise_and_jump(asm, row):
    use_up_the_pivots(asm, asm.config.params.m)
    solved = asm.jump(Jump.IF_SOLVED)
    asm.compute(only=0, vector=Vector.T, store=row)
    solved.argument = asm.here


def solve_and_read(asm, row):
    p = asm.config.params
    x = ScalarMap(p).X.entry(0, 0)
    use_up_the_pivots(asm, p.k * p.o)
    asm.act(Action.SOLVE, vector=Vector.ONE, element=x.address.base)
    asm.compute(only=0, scalar=x, vector=Vector.T, store=row)


def around(probe):
    """Return a program that gives a probe a row, and then sends the row's first word."""

    def program(asm):
        row = asm.region(1, 3)[0]
        asm.act(Action.EMIT_STATUS, 16)
        asm.act(Action.STREAM_P)
        asm.compute(columns=3, vector=Vector.KEYSTREAM, acc=0, reset=When.ALWAYS, store=row)
        probe(asm, row)
        send(asm, row.at(0))
        asm.act(Action.EMIT_STATUS, 16, ends_packet=True)

    return program


PROBES = [
    ("banks", None, store_and_broadcast),
    ("banks", None, store_and_add),
    (Resource.INTAKE, Action.CALL, read_the_vinegar),
    (Resource.KEYSTREAM, Action.STREAM_P, restart_and_take),
    (Resource.BUS, Action.EMIT_VECTOR, send_and_clear),
    (Resource.RESPONSE, Action.EMIT_VECTOR, send_and_jump),
    (Resource.VERDICT, Action.COMPARE, compare_and_report),
    (Resource.VERDICT, Action.FAIL, fail_and_report),
    (Resource.PIVOT, Action.FIND, find_and_normalise),
    (Resource.INVERSE, Action.FIND, find_and_divide),
    (Resource.RANK, Action.NORMALISE, normalise_and_jump),
    (Resource.SCALARS, Action.SOLVE, solve_and_read),
]


@pytest.mark.parametrize(
    ("resource", "action", "probe"),
    [
        pytest.param(*case, id=case[2].__name__, marks=[pytest.mark.full] if number else [])
        for number, case in enumerate(PROBES)
    ],
)
def test_a_program_that_uses_a_result_at_once_needs_every_wait(
    resource, action, probe, monkeypatch
):
    stock = hw.Accelerator(LONG_VECTORS, aes="iterative", operations="sign", alus=2)
    program, interpreter = around(probe), Interpreter(LONG_VECTORS, *INPUTS)
    program(interpreter)
    expected = response(interpreter.response)
    assert signature_of(stock.with_parts(program=signing_with(program)), INPUTS) == expected
    shorten(monkeypatch, resource, action)
    assert signature_of(stock.with_parts(program=signing_with(program)), INPUTS) != expected


ELEMENT_BY_ELEMENT = {"transposer": "element"}
MASKED = {"protection": "masked"}
IN_SIGNING = [
    (ELEMENT_BY_ELEMENT, Resource.TRANSPOSER, Action.FEED),
    (MASKED, Resource.PIVOT, Action.SEARCH),
    (MASKED, Resource.INVERSE, Action.CHOOSE),
    (MASKED, Resource.PIVOT, Action.COUNT_RANK),
    (MASKED, Resource.RANK, Action.OPEN_RANK),
    (MASKED, Resource.OPENED, Action.OPEN),
]


@cache
def signing_that_restarts():
    """Return a randomizer and its signature. Only the rank tells that the first attempt fails."""
    expanded = reference.expand_sk(TINY, bytes(24))
    for number in range(100_000):
        randomizer = number.to_bytes(24, "little")
        trace = reference.trace_sign(TINY, expanded, b"", randomizer)
        first = trace.attempts[0]
        if (
            len(trace.attempts) == 2
            and np.linalg.matrix_rank(np.column_stack([first.A, first.y])) < TINY.m
        ):
            return randomizer, trace.signature
    raise AssertionError("about one in 250 should be such")


@pytest.mark.full
@pytest.mark.parametrize(("options", "resource", "action"), IN_SIGNING, ids=str)
def test_so_does_our_own_signing(options, resource, action, monkeypatch):
    randomizer, signature = signing_that_restarts()
    shorten(monkeypatch, resource, action)
    core = hw.Accelerator(TINY, aes="iterative", operations="sign", **options)
    assert signature_of(core, (bytes(24), b"", randomizer), restarts=1) != (0, 2, 1, signature)


@pytest.mark.full
@pytest.mark.parametrize("options", [ELEMENT_BY_ELEMENT, MASKED], ids=str)
def test_and_that_signing_is_right_with_the_declared_latencies(options):
    randomizer, signature = signing_that_restarts()
    core = hw.Accelerator(TINY, aes="iterative", operations="sign", **options)
    assert signature_of(core, (bytes(24), b"", randomizer), restarts=1) == (0, 2, 1, signature)
