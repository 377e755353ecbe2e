import io
import tracemalloc
from dataclasses import replace
from pathlib import Path

import pytest
from commandline import run_mayo
from hypothesis import given, settings
from untidy import SAVED_AS, damaged

from mayo import InvalidValue, Params, kat
from mayo.kat import implementations
from mayo.keys.implementation import Computed, Software
from mayo.scheme import MAYO

RECORDS = Path(__file__).parents[2] / "kat" / "records"
CLEAN = (RECORDS / "mayo1-r1n.rsp").read_text()
TINY = "custom-14-8-3-3-r3"


def check(data, *options):
    data = data.encode() if isinstance(data, str) else data
    return run_mayo("kat", "check", "-", *options, stdin=data)


def records_of(name):
    return list(kat.read_records(RECORDS / f"{name}.rsp"))


def text_of(records):
    return "".join(f"{record.to_text()}\n" for record in records)


def with_byte_changed(record, field, byte):
    data = bytearray(getattr(record, field))
    data[byte] ^= 0x10
    return replace(record, **{field: bytes(data)})


def with_line(number, change):
    lines = CLEAN.split("\n")
    lines[number - 1] = change(lines[number - 1])
    return "\n".join(lines)


@pytest.fixture(scope="module")
def tiny_file():
    return run_mayo("kat", "generate", "--set", TINY, "--records", 2).data


@pytest.mark.parametrize("path", sorted(RECORDS.glob("*.rsp")), ids=lambda path: path.stem)
def test_the_set_is_found_even_without_the_header_and_first_record(path):
    assert f"Set: {path.stem}," in run_mayo("kat", "check", path).out
    report = check(text_of(records_of(path.stem)[1:]), "--json").json
    assert (report["set"], report["passed"], report["records"]) == (path.stem, True, 2)
    ambiguous = path.stem not in ("mayo1-r2", "mayo2-r2", "mayo1-r3", "mayo2-r3")
    assert ("by trial" in report["detected"]) == ambiguous


@pytest.mark.parametrize("name", ["mayo1-r1", "mayo1-r1n", "mayo3-r2", "mayo3-r3"])
@pytest.mark.parametrize("field", ["seed", "msg", "pk", "sk", "sm"])
def test_the_revision_is_found_from_one_damaged_record(name, field):
    report = check(text_of([with_byte_changed(records_of(name)[0], field, 3)]), "--json").json
    assert (report["set"], report["passed"]) == (name, False)
    assert "by trial" in report["detected"]


def test_a_custom_set_is_found_by_the_header(tiny_file):
    assert f"{TINY}, by its header" in check(tiny_file).out
    headless = tiny_file.split(b"\n", 1)[1]
    assert "--set" in check(headless).err
    assert check(headless, "--set", TINY).status == 0


@pytest.mark.parametrize("form", SAVED_AS)
def test_an_untidy_file_gives_the_clean_files_result(form):
    assert check(SAVED_AS[form](CLEAN)) == check(CLEAN)
    assert check(CLEAN).status == 0


@pytest.mark.parametrize(("field", "line"), [("pk", 14), ("sk", 15), ("sm", 17)])
def test_a_mismatch_gives_the_count_the_field_and_the_byte(field, line):
    records = records_of("mayo1-r2")
    records[1] = with_byte_changed(records[1], field, 19)
    result = check(text_of(records))
    assert result.status == 1
    assert f"count = 1 (line {line}): {field} differs at byte 19" in result.out
    assert "1 of 3 records" in result.out


@pytest.mark.parametrize(("field", "byte"), [("pk", 1420), ("sm", 454 + 33)])
def test_a_trailing_byte_is_a_mismatch(field, byte):
    record = records_of("mayo1-r2")[0]
    longer = replace(record, **{field: getattr(record, field) + b"\0"})
    [mismatch] = kat.check(io.BytesIO(longer.to_text().encode())).mismatches
    assert (mismatch.field, mismatch.byte) == (field, byte)


def test_a_verifier_that_rejects_a_right_signature_fails_the_check(monkeypatch):
    class Broken(Software):
        def verify(self, *arguments):
            return Computed(False)

    monkeypatch.setitem(implementations.MAKERS, "rtl", lambda p: Broken(MAYO, p, "numba"))
    result = check(CLEAN, "--on", "rtl")
    assert result.status == 1
    assert "verifier rejects" in result.out


def test_the_wrong_set_is_pointed_out():
    other_revision = check(CLEAN, "--set", "mayo1-r1")
    assert other_revision.status == 1
    assert "official one of mayo1-r1n" in other_revision.out
    other_sizes = check(CLEAN, "--set", "mayo1-r2")
    assert other_sizes.status == 2
    assert "looks like mayo1-r1 or mayo1-r1n" in other_sizes.err


MALFORMED = {
    "line 1: the file is empty": "",
    "line 2: the file is empty": "# MAYO_1\n\n",
    "line 16: pk has an odd number of hex digits": with_line(16, lambda line: line[:-1]),
    "line 16: pk is not hex": with_line(16, lambda line: line + "0G"),
    "line 6: msg has 33 bytes, but mlen (line 5) says 34": with_line(5, lambda _: "mlen = 34"),
    "line 10: sm has 354 bytes, but smlen (line 9) says 1": with_line(9, lambda _: "smlen = 1"),
    "line 5: mlen is not a whole number": with_line(5, lambda _: "mlen = " + "9" * 5000),
    "line 3: count is not a whole number": with_line(3, lambda _: "count = ²"),
    "line 4: seed must have 48 bytes, not 47": with_line(4, lambda line: line[:-2]),
    "line 8: sk is empty": with_line(8, lambda _: "sk ="),
    "line 10: the record that starts at line 3 is truncated": with_line(8, lambda _: ""),
    "line 8: pk was given already, at line 7": with_line(8, lambda _: "pk = 00"),
    "line 4: a record must start with count": with_line(3, lambda _: ""),
    "line 8: unknown field 'ct'": with_line(8, lambda _: "ct = 00"),
    "line 8: expected 'name = value'": with_line(8, lambda _: "ABCD"),
    "line 1: this looks like JSON": "[\n1]",
    "holds neither records": '{\n"cases": []}',
    "not valid JSON: Expecting value: line 2": '{\n"cases": ',
    "line 7: longer than the limit of 4,194,304": with_line(7, lambda line: line + "0" * 2**22),
}


@pytest.mark.parametrize("cause", MALFORMED)
def test_a_malformed_file_gives_exit_2_and_the_line(cause):
    result = check(MALFORMED[cause])
    assert (result.status, result.out) == (2, "")
    assert cause in result.err


def test_no_cut_inside_a_record_passes(tiny_file):
    whole = {tiny_file[: tiny_file.index(b"count = 1")].strip(), tiny_file.strip()}
    for length in range(len(tiny_file)):
        if tiny_file[:length].strip() not in whole:
            with pytest.raises(InvalidValue, match=r"line \d+"):
                kat.check(io.BytesIO(tiny_file[:length]))


def test_a_cut_between_records_is_remarked_on():
    assert "3 records on numba. A full NIST file has 100." in check(CLEAN).out
    assert "2 records on numba.\n" in check(CLEAN, "--records", 2).out


@settings(max_examples=300)
@given(damaged(text_of(records_of("mayo2-r3")[:1]).replace("count = 0", "count = 1").encode()))
def test_a_damaged_file_passes_only_if_its_record_is_unchanged(data):
    try:
        report = kat.check(io.BytesIO(data))
    except InvalidValue:
        return
    [record] = kat.read_records(io.BytesIO(data))
    assert report.passed == (replace(record, count=0) == records_of("mayo2-r3")[0])


def test_a_file_is_read_as_a_stream(tmp_path):
    path = tmp_path / "long.rsp"
    path.write_text(CLEAN * 1000)
    tracemalloc.start()
    try:
        assert sum(1 for _ in kat.read_records(path)) == 3000
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert peak < path.stat().st_size / 4


def test_the_official_files_pass(shared):
    paths = sorted((shared / "kat").glob("mayo-r*/*.rsp"))
    assert len(paths) == 12
    for path in paths:
        report = kat.check(path)
        name = f"mayo{path.stem[-1]}-{path.parent.name.removeprefix('mayo-')}"
        assert (report.params, report.passed, report.official) == (Params.named(name), True, True)


@pytest.mark.parametrize(
    "on", ["reference", *(pytest.param(x, marks=pytest.mark.full) for x in ("rtl", "armv7m"))]
)
def test_other_back_ends_pass_and_fail_alike(on):
    records = records_of("mayo1-r1")
    records[2] = with_byte_changed(records[2], "sm", 5)
    report = check(text_of(records), "--on", on, "--json").json
    assert report["records"] == 3
    assert [(x["count"], x["field"], x["byte"]) for x in report["mismatches"]] == [(2, "sm", 5)]


def test_a_progress_bar_shows_on_request(monkeypatch, capsys):
    monkeypatch.setattr("mayo._support.notices._DELAY_SECONDS", 0)
    for progress in (False, True):
        kat.check(RECORDS / "mayo1-r2.rsp", progress=progress)
        assert ("%|" in capsys.readouterr().err) == progress
