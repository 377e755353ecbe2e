"""MEDS in key files, and in the commands that it shares with MAYO."""

import io
from pathlib import Path
from types import SimpleNamespace

import pytest
from commandline import run_mayo
from hypothesis import given
from hypothesis import strategies as st
from meds.cases import AWKWARD, TOY, key_of
from untidy import SAVED_AS, damaged

import mayo
from mayo import kat, keyfiles, meds

SAMPLES = Path(__file__).with_name("samples")
CUSTOM = AWKWARD[1]
VERSION_1 = (SAMPLES / "version-1-throwaway.key").read_text()


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("message").write_bytes(b"message")
    return tmp_path


@pytest.fixture(scope="module")
def answers():
    return run_mayo("kat", "generate", "--set", "meds-toy", "--records", 3).out


def test_the_stored_key_file_of_version_1_is_read_and_written_for_good():
    assert keyfiles.decode_private_key(VERSION_1.encode()) == key_of(CUSTOM)
    assert keyfiles.encode_key(key_of(CUSTOM)).decode() == VERSION_1


@pytest.mark.parametrize("saved_as", SAVED_AS)
def test_untidy_files_give_the_clean_files_result(saved_as, answers):
    assert keyfiles.decode_private_key(SAVED_AS[saved_as](VERSION_1)) == key_of(CUSTOM)
    report = kat.check(io.BytesIO(SAVED_AS[saved_as](answers)))
    assert (report.params, report.records, report.passed) == (TOY, 3, True)


@given(damaged(VERSION_1.encode()) | st.binary(min_size=104, max_size=104))
def test_a_damaged_key_file_gives_the_key_or_an_error_of_ours(data):
    try:
        key = keyfiles.decode_private_key(data, params=CUSTOM)
    except mayo.InvalidValue:
        return
    assert key == key_of(CUSTOM)


@pytest.mark.parametrize("format", ["mayo", "raw", "hex"])
def test_keygen_sign_and_verify(format, folder):
    made = run_mayo("keygen", "--set", "MEDS-69497", "--format", format, "-o", "key", "--json")
    assert (made.json["set"], made.json["below_level"]) == ("meds55604", True)
    assert "left the NIST process" in made.err
    assert Path("key").stat().st_mode & 0o777 == 0o600
    given = [] if format == "mayo" else ["--set", "meds55604"]
    assert run_mayo("sign", "--key", "key", "-o", "signature", "message", *given).status == 0
    verify = "verify", "--key", "key.pub", "--signature", "signature", *given
    assert run_mayo(*verify, stdin=b"message").status == 0
    assert run_mayo(*verify, stdin=b"massage").status == 1


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("sign --key key --deterministic message", "reveal the secret key"),
        ("sign --key key --set mayo1-r2 message", "for meds-toy, not for mayo1-r2"),
        ("sign --key key --set meds9923 message", "for meds-toy, not for meds9923"),
        ("sign --key key --on cuda message", "no cuda back end"),
        ("sign --key key.pub message", "is a public key"),
        ("sign --key damaged --set meds-toy message", "secret key is damaged"),
        ("keygen --set meds-toy --format pem", "no identifier for meds-toy"),
        ("kat generate --set meds-toy --on armv7m", "for MAYO only"),
        ("params --set meds-toy --check-schedule", "is for MAYO"),
        ("bench --set meds-toy --leakage", "not those of MEDS"),
        ("bench --set meds-toy --threads 0", "at least 1"),
        ("estimate --set meds13220", "names a set of MEDS"),
    ],
)
def test_what_meds_cannot_do_is_refused_with_the_cause(command, cause, folder):
    keyfiles.write_key(key_of(TOY), "key", public_path="key.pub")
    Path("damaged").write_bytes(b"\xaa" * 32 + key_of(TOY).to_bytes()[32:])
    result = run_mayo(*command.split())
    assert (result.status, result.data) == (2, b"")
    assert cause in result.err


@pytest.mark.parametrize("field", ["pk", "sk", "sm"])
def test_a_changed_record_is_found_by_its_sizes_and_fails_at_its_byte(field, answers):
    at = answers.index(f"\n{field} = ") + 6 + 2 * 40
    changed = answers[:at] + ("1" if answers[at] == "0" else "0") + answers[at + 1 :]
    result = run_mayo("kat", "check", "-", "--json", stdin=changed.encode())
    assert (result.status, result.json["set"]) == (1, "meds-toy")
    assert [(x["count"], x["field"], x["byte"]) for x in result.json["mismatches"]] == [
        (0, field, 40)
    ]


def test_a_truncated_file_or_one_of_another_set_is_bad_input(answers):
    assert run_mayo("kat", "check", "-", stdin=answers[:-99].encode()).status == 2
    other = run_mayo("kat", "check", "-", "--set", "mayo1-r2", stdin=answers.encode())
    assert (other.status, "it looks like meds-toy" in other.err) == (2, True)


def test_a_custom_sets_file_is_known_by_its_header():
    text = run_mayo("kat", "generate", "--set", CUSTOM.name, "--records", 2).data
    report = kat.check(io.BytesIO(text), on="reference")
    assert (report.params, report.detected, report.passed) == (CUSTOM, "by its header", True)


def test_a_check_on_rtl_judges_the_accelerator(answers, monkeypatch):
    def sign(core, secret_key, message, randomness):
        assert list(core.core.sets) == [TOY]
        key = meds.PrivateKey.from_bytes(core.params, secret_key)
        return SimpleNamespace(output=key.sign(message, rng=lambda length: randomness))

    def faulty_verify(core, public_key, signature, message):
        return SimpleNamespace(output=len(message) != 66)

    monkeypatch.setattr("mayo.hw.host.bound.BoundCore.sign", sign)
    monkeypatch.setattr("mayo.hw.host.bound.BoundCore.verify", faulty_verify)
    report = kat.check(io.BytesIO(answers.encode()), on="rtl")
    assert [(x.count, x.byte) for x in report.mismatches] == [(1, None)]


def test_a_trace_leads_to_the_records_signature(answers):
    record = list(kat.read_records(io.BytesIO(answers.encode())))[2]
    lines = run_mayo("kat", "trace", "-", "--count", 2, stdin=answers.encode()).out.splitlines()
    values = {name: bytes.fromhex(x) for name, x in (line.split(" = ") for line in lines[2:])}
    assert (values["public_key"], values["signature"] + record.msg) == (record.pk, record.sm)
    commitments = b"".join(values[f"commitment[{i}]"] for i in range(TOY.t))
    assert meds.reference.xof(commitments + record.msg, 16) == (record.sm[2084:2100],)


@pytest.mark.parametrize("name", ["meds13220", "meds167717", CUSTOM.name])
def test_edge_vectors_are_valid_just_where_they_were_signed(name):
    cases = run_mayo("kat", "generate", "--edge", "--set", name).json["cases"]
    assert {"mu singular", "empty message", "public entry not below q"} < {x["name"] for x in cases}
    for x in cases:
        assert x["valid"] == ("randomizer" in x or "unused slot" in x["name"]), x["name"]


def test_params_lists_the_sets_and_quotes_those_of_may_2024():
    text = run_mayo("params").out
    rows = {line.split()[0]: line.split() for line in text.splitlines() if line}
    assert rows["meds134180"][-3:] == ["9,968", "134,180", "132,528"]
    assert text.count("quoted, not implemented") == 3
    assert "left the NIST process after round 1" in " ".join(text.split())
    document = run_mayo("params", "--json").json
    assert [x["set"] for x in document["sets"] if x["scheme"] == "meds"] == [*meds.Params.names()]
    assert [(x["signature_bytes"], x["implemented"]) for x in document["quoted"]] == [
        (5456, False),
        (10786, False),
        (21052, False),
    ]
    assert "54,736" in run_mayo("params", "--set", "MEDS-69497").out


def test_bench_prints_the_yardstick_and_times_threads_and_batches():
    bench = "bench", "--set", "meds-toy", "--seconds", 0.01
    assert "ours / hashlib" in run_mayo(*bench).out
    (timing,) = run_mayo(*bench, "--threads", 2, "--json").json["timings"]
    assert timing["threads"] == 2
    assert {"keygen", "sign", "verify", "hash_commitments"} < set(timing["microseconds"])
    assert {x["items"] for x in run_mayo(*bench, "--batch", "--json").json["batches"]} == {32}
