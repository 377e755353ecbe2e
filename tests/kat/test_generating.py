import hashlib
import json
import os
from pathlib import Path

import pytest
from commandline import run_mayo

from mayo import InvalidValue, Params, kat
from mayo.kat.generating import response_json

RECORDS = Path(__file__).parents[2] / "kat" / "records"
OLDER = [f"mayo{i}-{revision}" for revision in ("r1", "r1n", "r2") for i in (1, 2, 3, 5)]
OFFICIAL = OLDER + [f"mayo{i}-r3" for i in (1, 2, 3, 5)]


def test_the_generator_gives_the_first_seed_and_message_of_every_nist_file():
    first = next(kat.standard_requests())
    assert first.seed.hex().upper().startswith("061550234D158C5EC95595FE04EF7A25767F2E24CC2BC479")
    assert first.msg.hex().upper().startswith("D81C4D8D734FCBFBEADE3D3F8A039FAA2A2C9957E835AD55")


@pytest.mark.parametrize("name", OLDER)
def test_the_whole_file_has_the_official_digest(name):
    written = run_mayo("kat", "generate", "--set", name).data
    assert hashlib.sha256(written).hexdigest() == kat.published_digests(Params.named(name))["file"]


@pytest.mark.parametrize("name", OFFICIAL)
def test_the_stored_records_begin_with_the_published_one_and_the_kernels_remake_them(name):
    stored = (RECORDS / f"{name}.rsp").read_text()
    first = stored.split("\n\n")[1] + "\n"
    published = kat.published_digests(Params.named(name))["first_record"]
    assert hashlib.sha256(first.encode()).hexdigest() == published
    assert run_mayo("kat", "generate", "--set", name, "--records", 3).out == stored


def test_a_wrong_result_does_not_match_the_published_record():
    p, record = Params.named("mayo1-r3"), next(kat.read_records(RECORDS / "mayo1-r3.rsp"))
    signature = record.sm[: p.signature_bytes]
    assert kat.matches_published(p, record.pk, signature)
    assert not kat.matches_published(p, record.pk[::-1], signature)
    assert not kat.matches_published(p, record.pk, signature[::-1])
    with pytest.raises(InvalidValue, match="no known answer"):
        kat.matches_published(Params.named("arm1"), record.pk, signature)


def test_records_share_no_generator():
    backwards = list(kat.standard_requests(3))[::-1]
    answers = list(kat.generate(Params.named("mayo1-r2"), requests=backwards))
    assert answers[::-1] == list(kat.read_records(RECORDS / "mayo1-r2.rsp"))


def test_a_request_file_is_named_and_answered(tmp_path):
    path = tmp_path / "three.req"
    path.write_text("".join(f"{x.to_text()}\n" for x in kat.standard_requests(3)))
    assert "\npk =\nsk =\nsmlen =\nsm =\n" in path.read_text()
    refusal = run_mayo("kat", "check", path)
    assert refusal.status == 2
    assert "request file" in refusal.err
    answer = run_mayo("kat", "generate", "--set", "mayo2-r1", path)
    assert answer.out == (RECORDS / "mayo2-r1.rsp").read_text()


def test_an_empty_message_is_written_as_nist_writes_it():
    text = f"count = 7\nseed = {'AB' * 48}\nmlen = 0\nmsg = 00\npk =\nsk =\nsmlen =\nsm =\n"
    answer = run_mayo("kat", "generate", "-", stdin=text.encode())
    assert "mlen = 0\nmsg = 00\n" in answer.out
    assert "smlen = 464\n" in answer.out
    assert run_mayo("kat", "check", "-", stdin=answer.data).status == 0


def test_a_request_file_that_breaks_off_leaves_the_old_output(tmp_path):
    requests, output = tmp_path / "cut.req", tmp_path / "old.rsp"
    requests.write_text("".join(x.to_text() for x in kat.standard_requests(3))[:-60])
    output.write_text("old")
    assert "exists already" in run_mayo("kat", "generate", "-o", output).err
    assert "truncated" in run_mayo("kat", "generate", requests, "-o", output, "--force").err
    assert "is an input" in run_mayo("kat", "generate", requests, "-o", requests, "--force").err
    assert output.read_text() == "old"
    assert sorted(tmp_path.iterdir()) == [requests, output]


def test_records_as_json():
    document = run_mayo("kat", "generate", "--records", 2, "--json").json
    stored = list(kat.read_records(RECORDS / "mayo1-r3.rsp"))[:2]
    assert (document["set"], document["version"]) == ("mayo1-r3", 1)
    assert [x["sm"] for x in document["records"]] == [x.sm.hex() for x in stored]


def test_json_is_written_a_record_at_a_time_as_the_json_module_would_write_it():
    p, requests = Params.named("mayo1-r2"), kat.standard_requests(3)
    assert '"count": 0' in next(response_json(p, kat.generate(p, requests=requests)))
    assert next(requests).count == 1
    written = run_mayo("kat", "generate", "--records", 3, "--json")
    assert written.out == json.dumps(written.json, indent=2) + "\n"


@pytest.mark.parametrize("form", [[], ["--json"]])
def test_too_many_records_are_refused_before_any_is_written(form):
    result = run_mayo("kat", "generate", "--records", 999999999, *form)
    assert (result.status, result.data) == (2, b"")
    assert "at most 50,000" in result.err


def test_the_longest_message_that_is_answered_is_also_checked():
    def answer(length):
        request = kat.Record(0, bytes(48), b"m" * length).to_text().encode()
        return run_mayo("kat", "generate", "-", stdin=request)

    longest = 2_097_149 - 464  # the documented limit, less a mayo1-r3 signature
    assert run_mayo("kat", "check", "-", stdin=answer(longest).data).status == 0
    refusal = answer(longest + 1)
    assert (refusal.status, refusal.data) == (2, b"")
    assert "count = 0: the message with its signature" in refusal.err


@pytest.mark.parametrize("count", [-1, 10**9])
def test_a_count_that_could_not_be_read_is_not_written(count):
    with pytest.raises(InvalidValue, match="count"):
        next(kat.response_text(Params.named("mayo1-r2"), [kat.Record(count, bytes(48), b"")]))


def test_a_record_keeps_what_its_buffers_held_when_it_was_made():
    def refilled():
        seed, msg = bytearray(), bytearray()
        for request in kat.standard_requests(3):
            seed[:], msg[:] = request.seed, request.msg
            yield kat.Record(request.count, seed, msg)

    p = Params.named("mayo1-r2")
    answers = list(kat.generate(p, requests=refilled()))
    assert "".join(kat.response_text(p, answers)) == (RECORDS / "mayo1-r2.rsp").read_text()


@pytest.mark.skipif(not Path("/dev/zero").exists(), reason="needs an endless file")
@pytest.mark.parametrize(
    "command",
    [
        "kat generate",
        "kat check",
        "kat trace",
        "sign --key",
        "keygen --from",
        "verify --signature s --key",
    ],
)
def test_an_endless_file_is_refused_at_its_limit(command):
    result = run_mayo(*command.split(), "/dev/zero")
    assert result.status == 2
    assert "4,194,304" in result.err


@pytest.mark.skipif(os.name != "posix", reason="needs modes")
def test_a_file_with_a_users_secret_is_for_its_owner_alone(tmp_path):
    toy, requests = ("--set", "custom-25-20-4-5-r3"), tmp_path / "mine.req"
    requests.write_text(kat.Record(0, bytes(range(48)), b"mine").to_text())
    (tmp_path / "dump").write_text("O = " + "00" * 42)
    for name, command in {
        "trace": ["trace", requests],
        "trace.json": ["trace", "--json", "--secret-key", "ab" * 24],
        "comparison": ["trace", "--compare", tmp_path / "dump"],
        "mine.rsp": ["generate", requests],
        "mine.json": ["generate", requests, "--json"],
    }.items():
        (output := tmp_path / name).write_text("old")
        output.chmod(0o644)
        run_mayo("kat", *command, *toy, "-o", output, "--force")
        assert (name, output.stat().st_mode & 0o777) == (name, 0o600)
