import json
import pickle
import subprocess
import sys

import numpy as np
import pytest

from mayo import InvalidParameters, Params

GOOD = {"n": 70, "m": 64, "o": 9, "k": 8, "revision": "r2"}
TINY = {"n": 8, "m": 4, "o": 2, "k": 2, "revision": "r2"}


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (GOOD | {"o": 7}, "ko >= m, but ko = 56 and m = 64"),
        (GOOD | {"k": 11}, "k(k+1)/2 <= m, but k(k+1)/2 = 66"),
        (GOOD | {"n": 17}, "k < n - o, but k = 8 and n - o = 8"),
        (GOOD | {"m": 63}, "m even, but m = 63"),
        (GOOD | {"m": 62, "revision": "r1"}, "m a multiple of 8"),
        (GOOD | {"m": 63, "revision": "r1", "strict": False}, "m a multiple of 8"),
        (GOOD | {"o": 7, "strict": False}, "ko >= m"),
        (GOOD | {"f_tail": [1]}, "must be irreducible"),
        (GOOD | {"f_tail": []}, "must be irreducible"),
        (GOOD | {"f_tail": [16, 1]}, "0 to 15"),
        (GOOD | {"f_tail": [-1, 1]}, "0 to 15"),
        (TINY | {"f_tail": [1] * 5}, "at most m = 4"),
        (TINY | {"schedule": [[0, 1], [2, 2]]}, "symmetric"),
        (TINY | {"schedule": [[0, 1], [1, 1]]}, "lacks 2"),
        (TINY | {"schedule": [[0, 1, 2]]}, "k x k"),
        # Its determinant is z^0 z^2 + z^1 z^1 = 0, which every f divides.
        (TINY | {"schedule": [[0, 1], [1, 2]]}, "must not divide det Z"),
        (TINY | {"schedule": [[0, 1], [1, 2]], "f_tail": Params(**TINY).f_tail}, "divide det Z"),
        (GOOD | {"revision": "r4"}, "r1, r1n, r2, r3"),
        (GOOD | {"level": 2}, "1, 3 or 5"),
        (GOOD | {"n": 513}, "limit of 512"),
        (GOOD | {"m": 10**12}, "limit of 512"),
        (GOOD | {"k": 33, "strict": False}, "limit of 32"),
        (GOOD | {"o": 0}, "o must be from 1"),
        (GOOD | {"m": 120, "k": 15, "revision": "r3"}, "up to k = 14"),
    ],
)
def test_a_refusal_names_the_condition(arguments, cause):
    with pytest.raises(InvalidParameters) as refusal:
        Params(**arguments)
    assert cause in str(refusal.value)


@pytest.mark.parametrize("value", [70.0, "70", True, None])
def test_a_dimension_must_be_an_integer(value):
    with pytest.raises(TypeError, match="n must be an integer"):
        Params(**GOOD | {"n": value})


def test_equal_sets_are_equal_however_they_were_given():
    p = Params.named("mayo1-r2")
    spelt_out = Params(
        n=np.int64(86),
        m=78,
        o=8,
        k=10,
        revision="r2",
        f_tail=[8, 1, 1],
        schedule=np.array(p.schedule),
        strict=False,
    )
    assert (spelt_out, hash(spelt_out), spelt_out.name) == (p, hash(p), "mayo1-r2")
    assert pickle.loads(pickle.dumps(p)) == p
    assert p != Params(n=86, m=78, o=8, k=10, revision="r1n")


@pytest.mark.parametrize("name", ["MAYO1-R2", "mayo1_r2", "MAYO_1_r2", " mayo1-r2\n"])
def test_names_take_any_case_and_separator(name):
    assert Params.named(name).name == "mayo1-r2"


@pytest.mark.parametrize("name", ["mayo1", "MAYO_1"])
def test_a_bare_name_is_refused_with_the_revisions(name):
    with pytest.raises(InvalidParameters, match="mayo1-r1, mayo1-r1n, mayo1-r2, mayo1-r3"):
        Params.named(name)


@pytest.mark.parametrize("name", ["", "mayo4-r2", "custom-1-2", f"custom-{'9' * 5000}-8-3-3-r2"])
def test_an_unknown_name_is_refused_with_the_known_ones(name):
    with pytest.raises(InvalidParameters, match="the names are"):
        Params.named(name)


def test_a_name_gives_its_set_back():
    custom = Params(n=20, m=9, o=3, k=5, revision="r3", level=3, strict=False)
    assert custom.name == "custom-20-9-3-5-r3-l3-nonstrict"
    assert Params.named(custom.name) == custom
    assert [Params.named(name).name for name in Params.names()] == list(Params.names())


def test_another_schedule_makes_another_name():
    p = Params(**TINY, schedule=[[0, 2], [2, 1]])
    assert p.name.startswith(f"{Params(**TINY).name}-x")
    with pytest.raises(InvalidParameters, match="a name cannot hold"):
        Params.named(p.name)


@pytest.mark.parametrize(
    ("name", "dimensions", "departures"),
    [
        ("arm1", (66, 64, 7, 10), ()),
        ("arm3", (98, 96, 8, 12), ()),
        ("arm5", (131, 128, 10, 13), ()),
        ("arm1-k14", (66, 64, 7, 14), ("k(k+1)/2 <= m",)),
        ("arm1-old", (66, 67, 5, 14), ("m even", "k(k+1)/2 <= m")),
        ("arm3-old", (98, 99, 6, 17), ("m even", "k(k+1)/2 <= m")),
        ("arm5-old", (130, 132, 7, 19), ("k(k+1)/2 <= m",)),
    ],
)
def test_the_arm_papers_sets_are_marked_where_they_leave_the_specification(
    name, dimensions, departures
):
    p = Params.named(name)
    assert ((p.n, p.m, p.o, p.k), p.departures, p.strict) == (
        dimensions,
        departures,
        not departures,
    )
    for shown in (repr(p), p._repr_html_()):
        assert ("outside the specification" in shown) == bool(departures)


@pytest.mark.parametrize(
    ("name", "sizes"),
    [
        ("mayo1-r2", (24, 1420, 454)),
        ("mayo2-r2", (24, 4912, 186)),
        ("mayo3-r2", (32, 2986, 681)),
        ("mayo5-r2", (40, 5554, 964)),
    ],
)
def test_sizes_are_those_of_pqmayo_org(name, sizes):
    p = Params.named(name)
    assert (p.secret_key_bytes, p.public_key_bytes, p.signature_bytes) == sizes


def test_every_official_value(shared):
    sets = json.loads((shared / "formats" / "mayo-parameters.json").read_text())["sets"]
    renamed = {"pk_bytes": "public_key_bytes", "sig_bytes": "signature_bytes"}
    for name, values in sets.items():
        p = Params.named(name)
        ours = {key: getattr(p, renamed.get(key, key)) for key in values}
        assert json.loads(json.dumps(ours)) == values


def test_designing_a_set_loads_nothing_heavy():
    program = (
        "import sys, mayo, mayo.analysis, mayo.kat, mayo.keyfiles\n"
        "mayo.analysis.estimate(mayo.Params(n=70, m=62, o=9, k=8, revision='r3'))\n"
        "print(sorted({'galois', 'numba', 'amaranth'} & set(sys.modules)))"
    )
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "[]\n"
