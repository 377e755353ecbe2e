import gzip
import io
import textwrap

import pytest
from commandline import run_mayo
from hypothesis import given, settings
from hypothesis import strategies as st
from untidy import SAVED_AS

from mayo import Params, kat
from mayo.kat.comparing import compare
from mayo.kat.dumps import read_dump

TOY = Params.named("custom-25-20-4-5-r3")
INPUTS = kat.standard_inputs(TOY)


def compared(dump, *flags):
    return run_mayo(
        "kat",
        "trace",
        "--set",
        TOY.name,
        *flags,
        "--compare",
        "-",
        stdin=dump.encode() if isinstance(dump, str) else dump,
    )


@pytest.fixture(scope="module")
def values():
    return kat.trace(TOY, *INPUTS)["values"]


@pytest.mark.parametrize("flags", [[], ["--json"], ["--count", 3], ["--signature", "00" * 87]])
def test_a_trace_matches_itself(flags):
    dump = run_mayo("kat", "trace", "--set", TOY.name, *flags).out
    run = compared(dump, *(flags if "--signature" in flags else []))
    assert run.status == 0
    assert "Not in the trace" not in run.out
    assert "Skipped" not in run.out


def test_the_first_difference_is_the_first_in_the_order_of_computing(values):
    A = list(values["attempts"][0]["A"]["elements"])
    A[43] = f"{int(A[43], 16) ^ 1:x}"
    run = compared(f"booting\nS: {'00' * 63}\na = {' '.join(A)}\n\nSALT={values['salt']}\nz = 1\n")
    assert run.status == 1
    assert "Matching: salt." in run.out
    assert "FIRST DIFFERENCE: A (line 3) differs in 1 of 400 elements, first at [2, 3]" in run.out
    assert "not compared: z." in run.out


def test_swapped_nibbles_and_reversed_bytes_are_recognised(values):
    salt = values["salt"]
    swapped = "".join(b + a for a, b in zip(salt[::2], salt[1::2], strict=True))
    assert "nibbles of each byte swapped" in compared(f"salt = {swapped}").out
    assert "bytes in reverse order" in compared(f"salt = {swapped[::-1]}").out


def test_a_dump_with_nothing_to_compare_does_not_pass():
    run = compared("hello = 00\n")
    assert run.status == 2
    assert "nothing to compare" in run.err


def rows(data, width=16):
    return [(at, data[at : at + width]) for at in range(0, len(data), width)]


def each_row(data, form, head="V:"):
    return "\n".join([head, *(form(at, row) for at, row in rows(data))])


def characters(row):
    return "".join(chr(byte) if 32 < byte < 127 else "." for byte in row)


def nibbles(data):
    """The elements of the toy's V, whose five rows of 21 are each padded to 11 bytes."""
    return [[n for byte in row for n in (byte & 15, byte >> 4)][:21] for _, row in rows(data, 11)]


PRINTED = {
    "length": lambda v: f"V ({len(v)} bytes) = {v.hex()}",
    "length after": lambda v: f"V = {v.hex()} (len={len(v)})",
    "file and line": lambda v: f"src/sign.c:120: V = {v.hex()}",
    "level and function": lambda v: f"[ 0.31] [DEBUG] mayo_sign: V: {v.hex(' ')}",
    "time": lambda v: f"#120 vinegar V = 0x{v.hex()}",
    "member": lambda v: f"ctx->V => {v.hex(':')}",
    "no sign": lambda v: f"V {v.hex()}",
    "with its attempt": lambda v: f"ctr=0, len = 55, V = {v.hex()}  // vinegar",
    "length before the sign": lambda v: f"V len={len(v)}: {v.hex()}",
    "quoted": lambda v: f'"V": "{v.hex()}",',
    "coloured": lambda v: f"\x1b[1;32mV\x1b[0m = {v.hex()}",
    "name as a tag": lambda v: f"[V] {v.hex()}",
    "rows with a tag": lambda v: each_row(v, lambda at, row: f"[DEBUG] {row.hex()}"),
    "banner": lambda v: each_row(v, lambda at, row: row.hex(), "--- V ---"),
    "BIO_dump": lambda v: each_row(
        v, lambda at, r: f"{at:04x} - {r[:8].hex(' ')}-{r[8:].hex(' '):23}   {characters(r)}"
    ),
    "wrapped": lambda v: "V = " + "\n".join(textwrap.wrap(v.hex(), 32)),
    "below its name": lambda v: each_row(v, lambda at, row: f"    {row.hex(' ')}", "V"),
    "logged rows": lambda v: each_row(v, lambda at, row: f"sign.c:9: {row.hex()}"),
    "offsets": lambda v: each_row(v, lambda at, row: f"{at:04x}: {row.hex(' ')}"),
    "xxd": lambda v: each_row(v, lambda at, r: f"{at:08x}: {r.hex(' ', -2):39}  {characters(r)}"),
    "hexdump": lambda v: (
        each_row(v, lambda at, r: f"{at:08x}  {r.hex(' '):48}  |{characters(r)}|")
        + f"\n{len(v):08x}"
    ),
    "C array": lambda v: (
        each_row(v, lambda at, row: "".join(f"0x{b:x}, " for b in row), "uint8_t V[55] = {")
        + "\n};"
    ),
    "C string": lambda v: 'V = "' + "".join(f"\\x{byte:02x}" for byte in v) + '";',
    "decimal bytes": lambda v: f"V = {list(v)}",
    "decimal rows": lambda v: "\n".join(f"V[{i}] = {row}" for i, row in enumerate(nibbles(v))),
    "elements": lambda v: "\n".join(
        f"V[{i}][{j}] = {n:x}" for i, row in enumerate(nibbles(v)) for j, n in enumerate(row)
    ),
}


@pytest.mark.parametrize("form", PRINTED)
def test_a_value_is_read_as_c_programs_print_it(form, values):
    right = bytes.fromhex(values["attempts"][0]["V"]["packed"])
    wrong = right[:-2] + bytes([right[-2] ^ 1]) + right[-1:]
    around = f"signing...\nsalt = {values['salt']}\n{{}}\ndone\n"
    run = compared(around.format(PRINTED[form](right)))
    assert (run.status, run.out.splitlines()[0]) == (0, "Matching: salt, V.")
    assert "Skipped, as other output: lines 1, " in run.out
    run = compared(around.format(PRINTED[form](wrong)))
    assert run.status == 1
    assert "FIRST DIFFERENCE: V (line 3) differs in 1 of" in run.out


@pytest.mark.parametrize(
    "line",
    [
        "y is 000000",
        "y before the solver = 000000",
        "y, 3 bytes: 000000",
        "y (t - P(V)) = 000000",
        "solver: y: old = 000000",
        "solver: y before: 000000",
        "[y 000000] ok",
        "P1 * O = 000000",
        "y = 24'h000000",
        "y = 24'd000",
        r"y = b'\x00\x00\x00'",
        "[DEBUG] 000000",
        "y = 00xx00",
        "y = 000x00",
        "y =",
        "done (y = 000000)",
        "00 00 00",
    ],
)
def test_a_line_that_may_hold_a_value_is_named_and_does_not_pass(line, values):
    run = compared(f"salt = {values['salt']}\nsolving...\n{line}\n", "--json")
    assert (run.status, run.json["passed"]) == (2, False)
    assert (run.json["matched"], run.json["skipped"], run.json["unread"]) == (["salt"], [2], [3])


@pytest.mark.parametrize("line", ["# t = 0000", "// t = 0000", "/* t = 0000 */", "== message =="])
def test_a_value_in_a_comment_and_a_bare_banner_are_named_as_skipped(line, values):
    run = compared(f"# the salt\n{line}\nsalt = {values['salt']}\n", "--json")
    assert (run.status, run.json["matched"], run.json["skipped"]) == (0, ["salt"], [2])


def test_dimensions_and_the_message_are_not_taken_for_matrices(values):
    M = values["attempts"][0]["M"]["packed"]
    run = compared(f"n = 25, m = 20, o=4\nV = 21\nm = {INPUTS.message.hex()}\nm = {M}\n")
    assert run.status == 0
    assert "Matching: message, M." in run.out
    assert "not compared: n, m, o, V." in run.out


def test_bytes_with_swapped_nibbles_are_not_taken_for_elements(values):
    swapped = bytes.fromhex(values["t"]["elements"]).hex(" ")
    assert "nibbles of each byte swapped" in compared(f"t = {swapped}").out


@pytest.mark.parametrize("form", SAVED_AS)
def test_an_untidy_dump_gives_the_clean_ones_result(form, values):
    found = compared(SAVED_AS[form](f"salt = {values['salt']}\nt = {'00' * 10}\n"), "--json").json
    assert (found["matched"], len(found["differences"]), found["unread"]) == (["salt"], 1, [])


AROUND = st.lists(st.sampled_from([*" :=,()[]{}|.>-", "ok", "sign.c", "120", "bytes"]), max_size=4)


@settings(max_examples=200)
@given(AROUND, AROUND, AROUND, st.sampled_from([" ", ""]))
def test_a_wrong_value_never_passes_however_it_is_labelled(before, between, after, space):
    line = space.join([*before, " t ", *between, " 000000 ", *after])
    dump = read_dump(io.BytesIO(f"salt = 5a17\n{line}\n".encode()))
    assert not compare({"values": {"salt": "5a17", "t": "123456"}}, dump)


def test_an_endless_dump_is_refused_at_its_limit(monkeypatch):
    monkeypatch.setattr("mayo.kat.dumps._MAX_LINES", 1000)
    run = compared(gzip.compress(b"y = 00\n" * 10**6))
    assert (run.status, "1,000 lines" in run.err) == (2, True)
