import os
import re
import shlex
import signal
import subprocess
import sys
from pathlib import Path

import mutants
import psutil
import pytest
from commandline import run_mayo

from mayo import InvalidValue, Params, kat

TOY = Params.named("custom-25-20-4-5-r3")
PAGE = Path(__file__).parents[2] / "docs" / "testing-implementations.md"


def answering(*lines):
    """A program that greets, and then runs these lines for each request's ``words``."""
    body = "".join(f"    {x}\n" for x in lines)
    start = (
        "import os, sys\ninput()\nprint('ok')\nfor line in sys.stdin:\n    words = line.split()\n"
    )
    return [sys.executable, "-u", "-c", start + body]


def test_the_manuals_program_passes(tmp_path):
    script = tmp_path / "my mayo.py"
    script.write_text(re.search(r"```python\n(import sys.*?)```", PAGE.read_text(), re.S)[1])
    command = shlex.join([sys.executable, str(script)])
    run = run_mayo("kat", "test", "--set", TOY.name, "--command", command, "--records", 2)
    assert run.status == 0
    assert "Not tested (key lengths)" in run.out


def test_a_crash_is_reported_with_its_whole_input_and_last_words():
    program = answering(
        "if words[0] != 'verify': print('unsupported')",
        "elif words[2] == '-': sys.exit('no message \\x1b[2J')",
        "else: print('valid')",
    )
    found = kat.examine(TOY, command=program, records=1)
    (crash,) = (x for x in found.findings if "ended with status 1" in x.problem)
    assert crash.case == "empty message"
    assert "no message" in crash.problem
    assert "\x1b" not in found.to_text()
    _, public_key, message, signature = crash.request.split()
    assert (len(public_key), message) == (2 * TOY.public_key_bytes, "-")
    assert len(signature) == 2 * TOY.signature_bytes
    assert any(x.case.startswith("near miss") for x in found.findings)  # it was started again


@pytest.mark.parametrize("answer", ["valid", "invalid", "ok", "ok zz zz", "error"])
def test_one_answer_to_everything_fails(answer):
    assert not kat.examine(TOY, command=answering(f"print({answer!r})"), records=1)


def test_an_operation_that_hangs_is_given_up():
    program = answering("if words[0] != 'sign': print('unsupported')")
    found = kat.examine(TOY, command=program, records=3, timeout=2)
    assert not found
    assert "sign was given up after a hang on 2 inputs" in found.to_text()


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        (answering("print('unsupported')"), "nothing was tested"),
        ([sys.executable, "-c", "pass"], "ended with status 0"),
        ([sys.executable, "-c", "print('error only level 5')"], "only level 5"),
        ("no-such-program; echo ok", "cannot run 'no-such-program;'"),
        ("'unclosed", "cannot be split"),
        ("", "empty"),
    ],
)
def test_what_cannot_be_tested_is_an_error(command, cause):
    with pytest.raises(InvalidValue, match=cause):
        kat.examine(TOY, command=command, records=1)


@pytest.mark.parametrize("flags", [("--records", 101), ("--timeout", "nan"), ("--prefix", "x")])
def test_bad_options_are_refused_before_anything_runs(flags):
    run = run_mayo("kat", "test", "--command", "no-such-program", *flags)
    assert run.status == 2
    assert "cannot run" not in run.err


@pytest.fixture(scope="module")
def tampered(tmp_path_factory):
    """The right C program, behind Python that may change its ``answer`` or run at the end."""
    program = mutants.build(tmp_path_factory.mktemp("program"), TOY, "program.c")

    def command(each="pass", at_end="pass"):
        script = f"""
import collections, os, subprocess, sys, time
right = subprocess.Popen([{str(program)!r}], stdin=-1, stdout=-1, text=True, bufsize=1)
calls = collections.Counter()
for line in sys.stdin:
    right.stdin.write(line)
    operation, *values = line.split()
    calls[operation] += 1
    first, answer = calls[operation] == 1, right.stdout.readline().strip()
    if answer == "starting up":
        answer = right.stdout.readline().strip()
    {each}
    print(answer, flush=True)
{at_end}
"""
        return [sys.executable, "-S", "-c", script]

    return command


UNDEFINED = "sign.c:7:3: runtime error: shift exponent 32 is too large"
LEAK = "==1==ERROR: LeakSanitizer: detected memory leaks"
# The condition on a request, what is then done, and words of a finding.
TAMPERED = [
    ("first and operation == 'sign'", "answer = 'ok ' + '00' * 87", "its first sign"),
    ("first and operation == 'sign'", "answer = 'error'", "its first sign: sign failed"),
    ("first and operation == 'sign'", "answer = 'ok zz'", "the protocol rules out"),
    ("first and operation == 'sign'", "answer = 'unsupported'", "it has sign, and answers"),
    ("first and operation == 'keygen'", "answer = 'ok 00' + answer[5:]", "its first keygen"),
    ("first and operation == 'keygen'", "print('fault overrun')", "its first keygen: overrun"),
    ("first and operation == 'verify'", "answer = 'invalid'", "refuses a valid signature"),
    ("operation == 'hello'", "print('fault self-test')", "its start: self-test"),
    ("answer == 'invalid'", "answer = 'unsupported'", "near miss at t[0]: it has verify"),
    ("answer == 'valid'", "answer = 'unsupported'", "in place of a verdict"),
    ("calls['sign'] > 2 and operation == 'sign'", "answer = 'unsupported'", "it has sign"),
    (
        "operation == 'sign' and answer != 'error'",
        "answer += values[1].strip('-')",
        "follows a valid",
    ),
    ("values[1:2] == ['-']", f"print({UNDEFINED!r}, file=sys.stderr)", "empty message: a sanit"),
    ("values[1:2] == ['-']", f"print({UNDEFINED!r})", "empty message: a sanitiser reports"),
]


@pytest.mark.parametrize(("condition", "change", "words"), TAMPERED)
def test_every_answer_is_judged(condition, change, words, tampered):
    found = kat.examine(TOY, command=tampered(f"if {condition}: {change}"), records=2)
    assert any(words in str(finding) for finding in found.findings)


@pytest.mark.parametrize(
    ("at_end", "words"),
    [
        ("os.abort()", "crashed with signal 6"),
        (
            "sys.exit('not freed')",
            "ended with status 1 after its last answer. Its last output: not",
        ),
        (f"print({LEAK!r}, file=sys.stderr)", LEAK),
        (f"sys.stderr.write('\\x1b[1m' + {UNDEFINED!r})", UNDEFINED),
        ("print('==77== ERROR SUMMARY: 2 errors from 1 contexts', file=sys.stderr)", "2 errors"),
        ("print('fault canary')", "canary"),
        ("print('valid')", "answered 'valid' to no request"),
        ("time.sleep(100)", "did not end within 5 s"),
    ],
)
def test_the_ending_is_judged(at_end, words, tampered):
    timeout = 5 if "sleep" in at_end else None
    (finding,) = kat.examine(
        TOY, command=tampered(at_end=at_end), records=1, timeout=timeout
    ).findings
    assert finding.case == "its ending"
    assert words in finding.problem


def test_logging_and_honest_limits_are_no_findings(tampered):
    limited = "operation in ('sign', 'verify') and len(values[1]) > 2000"
    malformed = f"operation == 'verify' and len(values[2]) != {2 * TOY.signature_bytes}"
    program = tampered(
        f"print('error: none so far', file=sys.stderr)\n"
        f"    if {limited} or {malformed}: answer = 'unsupported'",
        at_end="print('==77== ERROR SUMMARY: 0 errors from 0 contexts', file=sys.stderr)",
    )
    found = kat.examine(TOY, command=program, records=1)
    assert found
    assert "its sign took no message of over 273 bytes" in found.to_text()
    assert "its verify does not take a key or a signature of a wrong length" in found.to_text()


def test_a_crash_at_the_first_request_alone_is_found(tampered, tmp_path):
    mark = str(tmp_path / "crashed")
    once = (
        f"if operation == 'keygen' and not os.path.exists({mark!r}): os.mkdir({mark!r}); os.abort()"
    )
    (finding,) = kat.examine(TOY, command=tampered(once), records=1).findings
    assert (finding.case, "signal 6" in finding.problem) == ("its first keygen", True)


@pytest.mark.skipif(sys.platform == "win32", reason="needs signals")
@pytest.mark.parametrize("name", ["SIGTERM", "SIGHUP", "SIGKILL", "SIGINT"])
def test_no_process_outlives_the_tester(name, tmp_path):
    os.mkfifo(ready := tmp_path / "ready")
    stubborn = ["sh", "-c", 'trap "" TERM HUP INT; sleep 600 & echo > "$0"; wait', str(ready)]
    command = [sys.executable, "-m", "mayo", "kat", "test", "--command", shlex.join(stubborn)]

    def hear_signals():  # which nohup, or a shell's `&`, has these tests ignore
        for number in (signal.SIGINT, signal.SIGHUP):
            signal.signal(number, signal.SIG_DFL)

    with subprocess.Popen(command, preexec_fn=hear_signals) as tester:
        ready.read_text()
        started = psutil.Process(tester.pid).children(recursive=True)
        assert len(started) >= 2  # the program, and its own child
        tester.send_signal(getattr(signal, name))
    _, left = psutil.wait_procs(started, timeout=30)
    assert left == []
