import re
import subprocess

import numpy as np
import pytest
from commandline import run_mayo
from conda_tools import program

import mayo
from mayo import InvalidValue, Params, analysis, keyfiles, reference
from mayo.analysis.security import toy_attacks
from mayo.reference import GF16
from mayo.reference.encoding import decode_vec


def key_of(name, seed=0):
    p = Params.named(name)
    return mayo.PrivateKey.from_bytes(p, bytes([seed]) * 24, backend="reference")


def singular(script):
    done = subprocess.run(
        [program("singular", "Singular"), "-q", "--no-rc"],
        input=f"{script}\nquit;\n",
        capture_output=True,
        text=True,
        timeout=300,
    )
    assert "?" not in done.stdout, done.stdout
    return done.stdout


def element(text):
    """Read Singular's (a^2+1)."""
    terms = text.strip("()").split("+")
    return sum(
        {"0": 0, "1": 1, "a": 2}.get(x, 2 ** int(x[-1] * x[-1].isdigit() or 0)) for x in terms
    )


@pytest.mark.parametrize("revision", ["r2", "r3"])
def test_singular_forges_a_signature_that_the_verifier_accepts(revision, tmp_path):
    key = key_of(f"custom-6-4-2-2-{revision}")
    keyfiles.write_key(key.public_key(), tmp_path / "key")
    (tmp_path / "message").write_bytes(b"forged")
    options = "--key", tmp_path / "key", "--message", tmp_path / "message", "--salt", "07" * 24
    script = run_mayo("system", "singular", *options).out
    # Fix all but m variables. The field's equations then leave one rational point, or none.
    out = singular(
        script
        + """
        option(redSB); int guess; int i; ideal J;
        for (guess = 1; guess < 200; guess++) {
          J = I;
          for (i = 1; i <= 4; i++) { J = J, x(i)^16 + x(i); }
          for (i = 5; i <= 12; i++) { J = J, x(i) + a^((guess * i * i + i) % 15); }
          J = std(J);
          if (vdim(J) == 1) { for (i = 1; i <= 12; i++) { reduce(x(i), J); } break; }
        }"""
    )
    system = analysis.public_system(key.public_key(), message=b"forged", salt=b"\7" * 24)
    signature = system.signature(map(element, out.split()))
    key.public_key().verify(signature, b"forged")
    with pytest.raises(mayo.InvalidSignature):
        key.public_key().verify(signature, b"other")


def test_singular_finds_the_oil_space_in_the_unwhipped_system():
    key = key_of("custom-6-6-2-3-r2")
    script = "".join(analysis.public_system(key.public_key(), whipped=False).script("singular"))
    out = singular(
        script + "ideal J = std(I + ideal(x(5) + 1, x(6))); int i;"
        "for (i = 1; i <= 4; i++) { reduce(x(i), J); }"
    )
    O = reference.expand_sk(key.params, key.to_bytes()).O
    assert list(map(element, out.split())) == O[:, 0].tolist()


@pytest.mark.parametrize("language", ["sage", "magma", "singular"])
@pytest.mark.parametrize("name", ["custom-9-8-3-3-r1", "custom-9-7-3-3-r3-nonstrict"])
def test_a_real_signature_solves_the_written_equations(language, name):
    key = key_of(name)
    signature = key.sign(b"m", deterministic=True)
    system = analysis.public_system(key.public_key(), message=b"m", salt=signature[-24:])
    s = decode_vec(signature, system.variables)
    assert system.signature(s.tolist()) == signature

    def value(equation, x):
        total = GF16(0)
        for power, variables in re.findall(r"a(?:\^|\*\*)(\d+)((?:\*x.\d+.)*)", equation):
            places = [int(i) - (language != "sage") for i in re.findall(r"\d+", variables)]
            total += GF16(2) ** int(power) * np.prod(x[places]) if places else GF16(2) ** int(power)
        return int(total)

    equations = list(system.script(language))[2:-1]
    assert [value(x, s) for x in equations] == [0] * key.params.m
    assert any(value(x, s + GF16(1)) for x in equations)


def test_bad_requests_for_a_system(tmp_path):
    key = key_of("custom-6-4-2-2-r2")
    system = analysis.public_system(key.public_key())
    for call, cause in [
        (lambda: system.script("maple"), "sage, magma, singular"),
        (lambda: system.signature([0] * 11), "12 values"),
        (lambda: system.signature([16] * 12), "at most 15"),
        (lambda: analysis.public_system(key.public_key(), salt=b"1"), "24 bytes"),
    ]:
        with pytest.raises(InvalidValue, match=cause):
            call()
    with pytest.raises(TypeError, match="PublicKey"):
        analysis.public_system(key)
    keyfiles.write_key(key.public_key(), path := tmp_path / "key")
    assert run_mayo("system", "sage", "--key", path, "-o", path, "--force").status == 2
    assert run_mayo("system", "sage", "--key", path, "--unwhipped", "--salt", "00").status == 2


@pytest.mark.parametrize("language", ["sage", "magma", "singular"])
def test_a_script_past_the_limit_is_refused_before_any_of_it_is_written(language, tmp_path):
    key = mayo.PublicKey.from_bytes(Params.named("mayo1-r3"), bytes(1456), backend="reference")
    with pytest.raises(InvalidValue, match="31,011,200 terms"):  # 80 forms in 880 variables
        analysis.public_system(key).script(language)
    keyfiles.write_key(key, path := tmp_path / "key")
    for output in ([], ["-o", tmp_path / "script"]):
        outcome = run_mayo("system", language, "--key", path, *output)
        assert (outcome.status, outcome.out, "2,000,000" in outcome.err) == (2, "", True)
    assert list(tmp_path.iterdir()) == [path]


def test_the_limit_admits_the_unwhipped_system_of_every_named_set():
    for p in map(Params.named, Params.names()):
        key = mayo.PublicKey.from_bytes(p, bytes(p.public_key_bytes), backend="reference")
        assert p.name in next(analysis.public_system(key, whipped=False).script("sage"))


ATTACKS = toy_attacks.kipnis_shamir, toy_attacks.reconciliation


@pytest.mark.parametrize("attack", ATTACKS)
@pytest.mark.parametrize("name", ["custom-7-6-3-2-r2", "custom-8-8-4-2-r3", "custom-8-8-5-2-r1"])
def test_a_toy_attack_recovers_the_secret(attack, name):
    key = key_of(name)
    secret = reference.expand_sk(key.params, key.to_bytes())
    assert np.array_equal(attack(key.public_key()).O, secret.O)


@pytest.mark.parametrize("attack", ATTACKS)
def test_the_work_of_a_toy_attack_is_what_its_formula_says(attack):
    found = [attack(key_of("custom-8-8-4-2-r2", seed).public_key()) for seed in range(40)]
    assert np.mean([x.tries for x in found]) == pytest.approx(found[0].expected_tries, rel=0.35)


@pytest.mark.parametrize("attack", ATTACKS)
def test_a_real_set_is_refused_at_once(attack):
    with pytest.raises(InvalidValue, match="toy sets"):
        attack(mayo.PublicKey.from_bytes(Params.named("mayo1-r3"), bytes(1456)))
