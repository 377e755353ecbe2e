"""A scheme is a folder and a record: the tools take one that no line of theirs names."""

from hashlib import shake_128
from pathlib import Path

import pytest
from commandline import run_mayo
from third_scheme import TAG

from mayo.registry import SCHEMES


@pytest.fixture(autouse=True)
def registered(monkeypatch, tmp_path):
    monkeypatch.setitem(SCHEMES, TAG.name, TAG)
    monkeypatch.chdir(tmp_path)


def test_its_keys_go_through_files_and_sign():
    assert "Anyone can make a tag" in run_mayo("keygen", "--set", "tag20", "-o", "key").err
    public = Path("key.pub").read_text()
    assert public.startswith("# TAG public key\n")
    assert run_mayo("sign", "--key", "key", "-o", "signature", stdin=b"message").status == 0
    key = bytes.fromhex(public.split()[-1])
    assert Path("signature").read_bytes() == shake_128(key + b"message").digest(20)
    verify = "verify", "--key", "key.pub", "--signature", "signature"
    assert [run_mayo(*verify, stdin=x).status for x in (b"message", b"massage")] == [0, 1]


def test_its_known_answers_are_written_recognised_and_checked():
    answers = run_mayo("kat", "generate", "--set", "tag20", "--records", 2).data
    report = run_mayo("kat", "check", "-", "--json", stdin=answers).json
    assert (report["set"], report["records"], report["passed"]) == ("tag20", 2, True)
    changed = answers.replace(b"seed = 06", b"seed = 07")
    assert run_mayo("kat", "check", "-", stdin=changed).status == 1


def test_it_is_listed_and_timed():
    rows = [line.split() for line in run_mayo("params").out.splitlines()]
    assert ["tag20", "-", "20", "16", "18", "20"] in rows
    assert "Anyone can make a tag" in run_mayo("params", "--set", "tag20").out
    assert "\ntag20 " in run_mayo("bench", "--set", "tag20", "--seconds", 0.01).out


def test_a_tool_that_it_lacks_says_so():
    result = run_mayo("bench", "--set", "tag20", "--leakage")
    assert (result.status, "not those of TAG" in result.err) == (2, True)
    assert (
        "TAG has no accelerator" in run_mayo("kat", "generate", "--set", "tag20", "--on", "rtl").err
    )
