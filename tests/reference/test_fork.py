"""The references start no thread pool, so they work after a fork and leave numba to the user."""

import ast
import os
import re
import subprocess
import sys

import pytest

pytestmark = pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")

IMPORTS_THE_REFERENCE = r"from mayo\.reference\b|from mayo import .*\breference\b"

FORK_AFTER_THE_REFERENCES = """
import multiprocessing, os
import galois, numba
import mayo
from mayo import kat, meds, reference

def settings():
    modes = galois.GF2.ufunc_mode, users_field.ufunc_mode
    return dict(os.environ), numba.config.THREADING_LAYER, modes

def work(key):
    signature = key.sign(b"message", rng=bytes)
    key.public_key().verify(signature, b"message")
    return signature, kat.trace(key.params, key.to_bytes(), b"", bytes(key.params.seed_bytes))

users_field = galois.GF(7, compile="python-calculate")
before = settings()
small_meds = meds.Params(q=7, n=3, s=2, t=4, w=2)
keys = [
    mayo.PrivateKey.generate(mayo.Params.named("custom-12-6-2-3-r3"), backend="reference"),
    meds.PrivateKey.generate(small_meds, backend="reference"),
]
results = [work(key) for key in keys]
with multiprocessing.get_context("fork").Pool(1) as pool:
    assert pool.map_async(work, keys).get(120) == results

assert settings() == before
assert reference.GF16 is galois.GF(16) and meds.reference.field(small_meds) is users_field
assert meds.reference.field(meds.Params.named("meds-toy")).ufunc_mode == "jit-lookup"
assert reference.GF16.ufunc_mode == "jit-lookup"
try:
    print(numba.threading_layer())
except ValueError:
    print("no threading layer")
"""


def test_both_references_work_after_a_fork_and_change_no_setting():
    output = subprocess.check_output([sys.executable, "-c", FORK_AFTER_THE_REFERENCES], text=True)
    assert output == "no threading layer\n"


def test_no_user_of_the_reference_multiplies_with_galois_s_parallel_operator(request):
    sources = {
        path: path.read_text("utf-8") for path in request.config.rootpath.glob("mayo/**/*.py")
    }
    users = {path: text for path, text in sources.items() if re.search(IMPORTS_THE_REFERENCE, text)}
    with_operator = [
        path.name
        for path, text in users.items()
        if any(isinstance(node, ast.MatMult) for node in ast.walk(ast.parse(text)))
    ]
    assert len(users) > 10
    assert set(with_operator) <= {"ratios.py"}  # which sums traces, in plain NumPy arrays
