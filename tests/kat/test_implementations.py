"""Software, cores and firmware behind the one interface."""

import pytest

from mayo import InvalidValue, Params, hw, kat, meds, reference
from mayo.hw.host import bind
from mayo.kat.implementations import answer, implementation, note
from mayo.kat.records import standard_request
from mayo.keys.implementation import OPERATIONS

TOY = Params.named("custom-12-6-2-3-r3")
MEDS = meds.Params(q=13, n=3, s=2, t=3, w=1, digest_bytes=16)
SEED, RANDOMIZER = bytes(range(24)), bytes(range(24, 48))
MAKERS = {
    "reference": lambda: implementation(TOY, "reference"),
    "numba": lambda: implementation(TOY, "numba"),
    "armv7m": lambda: implementation(TOY, "armv7m"),
    "core": lambda: hw.Accelerator(TOY, aes="iterative", alus=1, simulator="amaranth"),
}


@pytest.mark.parametrize("name", MAKERS)
def test_each_implementation_takes_the_same_arguments_and_gives_the_same_outputs(name):
    machine = MAKERS[name]()
    public_key, _ = reference.compact_key_gen(TOY, SEED)
    due = reference.trace_sign(TOY, reference.expand_sk(TOY, SEED), b"m", RANDOMIZER).signature
    assert (machine.params, machine.operations, note(machine)) == (TOY, OPERATIONS, "")
    assert machine.keygen(SEED).output == public_key
    assert machine.sign(SEED, b"m", RANDOMIZER).output == due
    assert machine.verify(public_key, due, b"m").output is True
    assert machine.verify(public_key, due[:-1], b"m").output is False


def test_the_kernels_make_the_keys_of_a_core_without_key_generation():
    core = bind(MEDS, operations="sign", simulator="amaranth")
    request = standard_request(0)
    assert [answer(core, request)] == list(kat.generate(MEDS, requests=[request], on="reference"))
    assert "the kernels made the keys" in note(core)


def test_an_unknown_name_is_refused_with_the_choices():
    with pytest.raises(InvalidValue, match="'gpu': choose from reference, numba, cuda, rtl"):
        implementation(TOY, "gpu")
