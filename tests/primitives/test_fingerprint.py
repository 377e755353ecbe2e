"""A fingerprint changes with whatever shapes the code, and with nothing else."""

import re
from pathlib import Path

import pytest
from kernels.subprocesses import run_python

import mayo
from mayo.backends.cpu import entries, field, stages
from mayo.primitives import aes
from mayo.primitives.fingerprint import fingerprint

HEAD = """
import enum, functools, numba, numpy
from mayo.primitives.jit import emitter, inlined, kernel
"""
# Each is a program that defines f, then two things to put in its gap.
PROGRAMS = {
    "body": ("def f(x): return x {} 1", "+", "-"),
    "type of a constant": ("C = {}\ndef f(): return C", "1", "1.0"),
    "middle of an array": ("A = numpy.zeros(9999); A[5000] = {}\ndef f(): return A[0]", "1", "2"),
    "set": ("def f(x): return x in {{'a', {}}}", "'b'", "'c'"),
    "closure": ("f = (lambda c: lambda: c)({})", "1", "2"),
    "default": ("def f(x={}): return x", "1", "2"),
    "inner function": ("C = {}\ndef f(): return lambda: C", "1", "2"),
    "recursion": ("def g(): return f() + {}\ndef f(): return g()", "1", "2"),
    "method": ("class K:\n  def m(self): return {}\nk = K()\ndef f(): return k.m()", "1", "2"),
    "enumeration": ("E = enum.IntEnum('E', dict(A={}))\ndef f(): return E.A", "1", "2"),
    "memoised helper": ("g = functools.cache(lambda: {})\ndef f(): return g()", "1", "2"),
    "partial": ("g = functools.partial(max, {})\ndef f(): return g(0)", "1", "2"),
    "inlining": ("@{}\ndef f(): return 1", "kernel", "inlined"),
    "emitter's type": ("@emitter(numba.{})\ndef f(builder): pass", "int64", "uint64"),
    "njit": ("g = numba.njit(lambda: {})\ndef f(): return g()", "1", "2"),
    "overload": ("def f(): pass\nnumba.extending.overload(f)(lambda: lambda: {})", "1", "2"),
}


def fingerprint_of(program, file="a.py"):
    names = {"__name__": "mine"}
    exec(compile(HEAD + program, file, "exec"), names)
    return fingerprint(names["f"])


@pytest.mark.parametrize("case", PROGRAMS)
def test_a_change_shows_and_a_move_does_not(case):
    program, one, other = PROGRAMS[case]
    first = fingerprint_of(program.format(one))
    assert fingerprint_of(program.format(other)) != first
    assert fingerprint_of("# a comment\n" + program.format(one), "elsewhere.py") == first


@pytest.mark.parametrize(
    ("module", "name", "value"),
    [(aes, "_double", abs), (field, "scalar_product", max), (stages, "WIPING", 15)],
)
def test_a_substitution_deep_in_signing_shows(module, name, value, monkeypatch):
    stock = fingerprint(entries.sign.function)
    with monkeypatch.context() as patch:
        patch.setattr(module, name, value)
        assert fingerprint(entries.sign.function) != stock
    assert fingerprint(entries.sign.function) == stock


def test_every_process_agrees_whatever_it_has_run():
    mayo.PrivateKey.generate(mayo.Params.named("mayo2-r2")).sign(b"")
    program = "from mayo.backends.cpu.entries import sign; print(sign._key())"
    assert run_python("-c", program, PYTHONHASHSEED=1) == str(entries.sign._key())


def test_numbas_internals_are_used_in_one_file():
    package = Path(mayo.__file__).parent
    users = [x for x in package.rglob("*.py") if re.search(r"numba\.core", x.read_text("utf-8"))]
    assert users == [package / "primitives" / "internals.py"]
