"""Whole cores for small sets, in Amaranth's simulator, against the reference."""

import copy

import numpy as np
import pytest
from core_bench import Bench, cases, packet_of, predicted, stalls
from hypothesis import given, settings
from hypothesis import strategies as st
from random_cores import OPERATIONS, random_core
from streams import simulate

import mayo
from mayo import Params, hw, reference
from mayo.hw.host.options import declared
from mayo.hw.mayo.ablation import ablation
from mayo.hw.mayo.config import Config
from mayo.hw.mayo.cycles.masked_solver import SolverShape
from mayo.hw.parts import Alu, factors, half_sums
from mayo.reference.algebra import GF16

TOY = Params(n=9, m=6, o=2, k=3, revision="r2")
TWO_BLOCKS = Params(n=13, m=34, o=7, k=5, revision="r3")  # of AES, in an m-vector
PLAIN_SEEDS, HARDENED_SEEDS, MASKED_SEEDS = range(64), range(12), (*range(3, 64, 4), 24, 53)
QUICK_PLAIN_SEEDS, QUICK_HARDENED_SEEDS, QUICK_MASKED_SEEDS = (0, 2, 21, 25, 33, 49), (2,), (43, 47)


def quick_if(condition, *values):
    return pytest.param(*values, marks=[] if condition else [pytest.mark.full])


def test_the_alu_multiplies_like_galois():
    dut = Alu(16)
    addend = GF16.elements[::-1] * GF16(7)

    def packed(elements):
        return sum(int(element) << 4 * j for j, element in enumerate(elements))

    async def testbench(ctx):
        ctx.set(dut.addend, packed(addend))
        for turn in range(16):  # so that every lane sees every product
            vector = np.roll(GF16.elements, turn)
            ctx.set(dut.vector, packed(vector))
            ctx.set(dut.sums, ctx.get(half_sums(dut.vector)))
            for scalar in GF16.elements:
                ctx.set(dut.scalar, int(scalar))
                ctx.set(dut.factors.as_value(), ctx.get(factors(dut.scalar)))
                assert ctx.get(dut.result) == packed(addend + scalar * vector)

    simulate(dut, testbench)


def check_core(core, seed):
    """Hold a core to the reference and to its prediction. Then repeat a request with stalls."""
    bench, requests = Bench(core), cases(core, seed)

    async def testbench(ctx):
        if core.options["pinned_key"]:
            public_key = next(case for case in requests if case.operation == "verify").arguments[0]
            ctx.set(bench.circuit.key_hash, int.from_bytes(hw.key_hash(public_key), "little"))
        for case in requests:
            answer = await bench.ask(ctx, packet_of(core, case))
            assert answer == (case.expected, predicted(core, case))
        sending, taking = stalls(seed, longest=30), stalls(seed + 1, longest=60)
        answer = await bench.ask_slowly(ctx, packet_of(core, requests[0]), sending, taking)
        assert answer == requests[0].expected

    bench.run(testbench)


@pytest.mark.parametrize("seed", [quick_if(x in QUICK_PLAIN_SEEDS, x) for x in PLAIN_SEEDS])
def test_a_random_core_gives_the_reference_s_bytes_in_exactly_the_predicted_cycles(seed):
    check_core(random_core(seed), seed)


@pytest.mark.parametrize("seed", [quick_if(x in QUICK_HARDENED_SEEDS, x) for x in HARDENED_SEEDS])
def test_so_does_a_random_hardened_core(seed):
    check_core(random_core(seed, "hardened"), seed)


@pytest.mark.parametrize("seed", [quick_if(x in QUICK_MASKED_SEEDS, x) for x in MASKED_SEEDS])
def test_so_does_a_random_masked_core(seed):
    check_core(random_core(seed, "masked"), seed)


def test_the_random_cores_have_every_option_and_every_awkward_shape():
    plain = [random_core(seed) for seed in PLAIN_SEEDS]
    masked = [random_core(seed, "masked") for seed in MASKED_SEEDS]
    for name, option in declared(Config).items():
        if name != "preset":  # which only chooses defaults
            drawn = {core.options[name] for core in plain + masked}
            assert len(drawn) > 1 or name == "aes_cores", name
            assert name == "operations" or drawn >= {*option.choices, *option.among}, name

    for cores in (plain, masked):
        shapes = [(core.params, core.blueprint.config) for core in cores]
        assert any(p.k == 1 for p, _ in shapes)
        assert any(p.o == 1 for p, _ in shapes)
        assert any(p.o > p.k for p, _ in shapes)
        assert any(p.m % 2 for p, _ in shapes)
        assert any(p.m % config.elements for p, config in shapes)
        assert any(config.elements == 1 for _, config in shapes)
        assert any(len(p.f_tail) > config.elements > 1 for p, config in shapes)
        assert any(config.alus > 1 and config.slices > 1 for _, config in shapes)

    signers = [core.blueprint.config for core in masked if "sign" in core.options["operations"]]
    assert {config.schedule for config in signers} == {"fast", "folded"}
    assert {SolverShape.of(config).slices for config in signers} >= {1, 2, 4}


@pytest.mark.parametrize(
    ("p", "options"),
    [
        quick_if(True, Params(n=6, m=4, o=2, k=2, revision="r3"), {}),
        quick_if(False, Params(n=12, m=8, o=3, k=3, revision="r1"), {}),
        quick_if(False, TWO_BLOCKS, {}),
        quick_if(False, TWO_BLOCKS, {"aes_cores": 1}),
        quick_if(False, TOY, {"protection": "masked"}),
    ],
    ids=str,
)
def test_a_core_with_the_tower_aes_matches_the_reference_too(p, options):
    check_core(hw.Accelerator(p, aes="tower", **options), seed=1)


@pytest.mark.parametrize(
    "step",
    [
        quick_if(number == 0, step)
        for number, step in enumerate(ablation(TOY, simulate=False).steps)
    ],
    ids=lambda step: step.name,
)
def test_every_step_of_the_ablation_is_a_working_circuit(step):
    check_core(hw.Accelerator(TOY, **step.options), seed=2)


def pivot_trouble(A):
    """Whether a column is dependent on earlier ones, and whether a pivot is off the diagonal."""
    m = len(A)
    dependent = np.linalg.matrix_rank(A[:, :m]) < m
    return dependent, any(np.linalg.det(A[:j, :j]) == 0 for j in range(1, m))


@pytest.mark.parametrize(
    "options",
    [
        quick_if(True, {"width": 2, "alus": 2}),
        quick_if(False, {}),
        quick_if(False, {"transposer": "shift"}),
        quick_if(False, {"solver": "echelon", "width": 3}),
        quick_if(False, {"protection": "hardened"}),
        quick_if(False, {"protection": "masked"}),
    ],
    ids=str,
)
def test_cycles_are_the_same_for_every_secret_even_where_pivots_must_be_sought(options):
    p, secrets = Params(n=9, m=4, o=3, k=2, revision="r2"), {}
    for number in range(500):
        sk = number.to_bytes(24, "little")
        trace = reference.trace_sign(p, reference.expand_sk(p, sk), b"", bytes(24))
        if len(trace.attempts) == 1:
            secrets.setdefault(pivot_trouble(trace.attempts[0].A), (sk, trace.signature))
        if len(secrets) == 4:
            break
    assert len(secrets) == 4
    core = hw.Accelerator(p, aes="iterative", **options)
    bench, timings = Bench(core), set()

    async def testbench(ctx):
        await bench.idle(ctx)
        for sk, signature in secrets.values():
            shown = []  # the phase in every cycle, until the core is idle again

            def note(shown=shown):
                shown.append(ctx.get(bench.circuit.phase))

            await bench.ask(ctx, core.packets.keygen(sk), on_cycle=note)
            answer, _ = await bench.ask(ctx, core.packets.sign(sk, b"", bytes(24)), on_cycle=note)
            assert answer.payload == signature
            timings.add(tuple(shown))

    bench.run(testbench)
    assert len(timings) == 1


@pytest.mark.full
def test_signing_that_fails_256_times_raises():
    p = copy.copy(TOY)
    vars(p).update(o=1)  # ko < m, which Params refuses: no system has full rank
    with pytest.raises(mayo.SigningFailed):
        hw.Accelerator(p).sign(bytes(24), b"", bytes(24))


@settings(max_examples=10)
@given(st.integers(0, 10**6), st.integers(0, 10**5))
def test_a_prediction_never_falls_as_the_message_or_the_restarts_grow(seed, length):
    core = random_core(seed)
    core = hw.Accelerator(
        core.params, **core.options | {"operations": OPERATIONS, "protection": "none"}
    )
    for operation in ("sign", "verify"):
        longer = core.predict(operation, message_bytes=length + 136)
        assert core.predict(operation, message_bytes=length) <= longer
    assert core.predict("sign") < core.predict("sign", restarts=1) < 2 * core.predict("sign")
