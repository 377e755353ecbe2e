from pathlib import Path

import pytest
from cocotb_flow import run_bench

from mayo import hw, meds
from mayo.meds import reference

TESTS = [
    "changing_the_set_between_commands",
    "stalls",
    "a_reader_that_pauses_inside_the_responses",
    "reset_in_every_phase",
    "malformed_requests",
]


def case(index, p, message):
    pk, sk = reference.key_gen(p, bytes(32))
    randomness = bytes([1]) * 32
    trace = reference.trace_sign(p, reference.expand_sk(p, sk), message, randomness)
    retries = [x.retries for x in trace.rounds]
    restarts = sum(retries), sum(x for x, h in zip(retries, trace.h, strict=True) if h == 0)
    values = pk, sk, message, randomness, trace.signature
    return {"set": index, "bytes": [x.hex() for x in values], "restarts": restarts}


@pytest.mark.full
def test_the_core_keeps_the_protocol(tmp_path):
    sets = [
        meds.Params(q=13, n=3, s=2, t=3, w=1, digest_bytes=16),
        meds.Params(q=503, n=5, s=3, t=5, w=3, tree_seed_bytes=24),
    ]
    core = hw.MedsAccelerator(sets, s1=1, s2=2, s3=2, s4=2, s_mat=2)
    cases = [case(0, sets[0], b"three beats, one short"), case(1, sets[1], b"")]
    bench = Path(__file__).with_name("bench_meds.py")
    run_bench(core.design, bench, TESTS, tmp_path, cases=cases, sets=len(sets))
