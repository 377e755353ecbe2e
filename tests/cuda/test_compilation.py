"""The kernels compile for an H100, and fit it."""

import re

import pytest

from mayo import Params, reference
from mayo.backends.cuda.plan import Operation, Tuning, plan_for

pytestmark = pytest.mark.xdist_group("cuda")

MAIN = ["KEYGEN", "SIGN", "VERIFY"]
SHARED_BYTES_OF_ANY_GPU = 48 * 1024


@pytest.mark.parametrize("name", Params.names()[:16])
def test_every_official_set_works_in_shared_memory_alone(name):
    p = Params.named(name)
    for operation in Operation:
        plan = plan_for(p, operation, Tuning())
        assert plan.workspace_words == 0
        assert plan.shared_bytes <= min(SHARED_BYTES_OF_ANY_GPU, (p.P1_bytes + p.P2_bytes) // 2)
        assert 8 * plan_for(p, operation, Tuning(), baseline=True).workspace_words > p.P1_bytes


def _check(ptx):
    assert ".target sm_90" in ptx
    assert not re.search(r"\.f(32|64)\b", ptx), "numba made a float of mixed integers"
    assert not re.search(r"^\s*call\b|\.local\b", ptx, re.MULTILINE), "something was not inlined"
    # All shared memory is dynamic, so the plan's figure is the whole of it.
    assert all(".extern" in line for line in re.findall(r".*\.shared \.align.*", ptx))


@pytest.mark.parametrize("operation", MAIN)
@pytest.mark.parametrize("name", ["mayo1-r1", "mayo5-r3"])
def test_levels_1_and_5_compile_to_ptx(host, name, operation):
    ptx = host.ptx(Params.named(name), operation)
    _check(ptx)
    assert "bar.sync" in ptx
    assert not re.search(r"\b(ld|st)\.[usb]\d", ptx), "an access does not know its memory"


@pytest.mark.full
@pytest.mark.parametrize("baseline", [False, True], ids=["block", "baseline"])
@pytest.mark.parametrize(
    ("name", "operation"),
    [*(("mayo1-r1", x.name) for x in Operation), *(("mayo5-r3", x) for x in MAIN)],
)
def test_ptxas_assembles_them_and_spills_little(host, tmp_path, name, operation, baseline):
    ptx = host.ptx(Params.named(name), operation, baseline)
    _check(ptx)
    assert ("bar.sync" in ptx) != baseline
    (tmp_path / "kernel.ptx").write_text(ptx)
    report = host.assemble(tmp_path / "kernel.ptx")
    if report is None:
        pytest.skip("ptxas is not installed")
    print(report)
    assert int(re.search(r"(\d+) bytes stack frame", report)[1]) <= 128


@pytest.mark.full
@pytest.mark.parametrize(("name", "most"), [("mayo1-r1", 19_000_000), ("mayo1-r3", 45_000_000)])
def test_the_machine_code_gives_the_reference_s_bytes_in_few_instructions(
    host, tmp_path, name, most
):
    p, seed, message = Params.named(name), bytes(range(24)), bytes(32)
    if not (found := host.machine_round(p, seed, message, tmp_path)):
        pytest.skip("ptxas or nvdisasm is not installed")
    signature = reference.sign(p, reference.expand_sk(p, seed), message, seed)
    assert found[0] == (reference.compact_key_gen(p, seed)[0], signature, True)
    print(found[1])
    assert sum(found[1]) < most
