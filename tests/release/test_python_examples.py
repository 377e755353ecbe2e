"""A program that follows a release's manual or notebooks still works."""

import shlex
import sys

import nbformat
import pytest
from commandline import run_mayo
from examples import run_blocks, run_cells
from release import recording, resolving
from release.breaks import Break, unannounced, upgraded
from release.recording import ROOT, Examples

import mayo
from mayo import analysis, hw, physical

PROGRAMS = {
    (release, page): upgraded(release, page, examples).python
    for release, pages in recording.recorded().items()
    for page, examples in pages.items()
    if examples.python
}
TODAY = recording.collect(ROOT)

NEEDS_A_GPU = "docs/gpu.md"
READS_REQUESTS = "docs/testing-implementations.md"
# These take a few seconds. The others build simulators or firmware, or draw plots.
QUICK = {"cryptanalysis", "key-files", "known-answers", "library", "mayo", "meds", "parameters"}
QUICK |= {"reference", "security", "sweeps"}


def to_run():
    """Yield each program that differs from today's, which the tests of the manual run."""
    for (release, page), sources in PROGRAMS.items():
        if page == NEEDS_A_GPU or page not in TODAY or sources != TODAY[page].python:
            is_quick = page.removeprefix("docs/").removesuffix(".md") in QUICK
            marks = [] if is_quick else [pytest.mark.full]
            yield pytest.param(page, sources, id=f"{release}-{page}", marks=marks)


@pytest.mark.parametrize(("release", "page"), PROGRAMS)
def test_every_name_and_argument_resolves(release, page):
    assert resolving.problems("\n".join(PROGRAMS[release, page])) == []


@pytest.mark.parametrize(("page", "sources"), list(to_run()))
def test_the_example_runs(page, sources, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    if page.endswith(".ipynb"):
        run_cells([nbformat.v4.new_code_cell(source) for source in sources], tmp_path)
    elif page == READS_REQUESTS:
        command = shlex.join([sys.executable, "-c", "\n".join(sources)])
        tested = run_mayo("kat", "test", "--command", command, "--records", 1)
        assert tested.status == 0, tested.out + tested.err
    else:
        if page == NEEDS_A_GPU:
            skip_without_a_gpu()
        run_blocks(sources)


def skip_without_a_gpu():
    try:
        mayo.PrivateKey.generate(mayo.Params.named("mayo1-r3"), backend="cuda")
    except mayo.BackendUnavailable as missing:
        pytest.skip(str(missing))


def keyword_renamed(core, *, number=1000): ...


keyword_renamed.__module__ = "mayo.physical"


@pytest.mark.parametrize(
    ("owner", "name", "replacement", "page", "found"),
    [
        (mayo, "verify_many", None, "docs/library.md", "mayo.verify_many"),
        (mayo.Params, "named", None, "README.md", "mayo.Params.named"),
        (hw.Accelerator, "keygen", None, "docs/hardware.md", "core.keygen"),
        (physical.Leakage, "max_t", None, "docs/physical.md", "result.max_t"),
        (analysis.Sweep, "plot", None, "notebooks/3-latency-and-area.ipynb", "result.plot"),
        (physical, "leakage", keyword_renamed, "docs/masking.md", "keyword argument 'traces'"),
    ],
)
def test_a_break_of_the_library_is_found_without_running(
    monkeypatch, owner, name, replacement, page, found
):
    if replacement:
        monkeypatch.setattr(owner, name, replacement)
    else:
        home = next(base for base in getattr(owner, "__mro__", [owner]) if name in vars(base))
        monkeypatch.delattr(home, name)
    assert found in " ".join(resolving.problems("\n".join(PROGRAMS["f2115d2", page])))


@pytest.mark.parametrize(
    "program",
    [
        "import mayo.kernels",
        "from mayo.hw.parts import Alu, Nothing",
        "import mayo; mayo.Params.named()",
        "import mayo; p, n = mayo.Params.named('mayo1-r3'), 1; [p.nothing for _ in range(n)]",
        "from mayo import hw; hw.Accelerator(p, nothing=1)",
        "from mayo import hw; hw.Accelerator(p).sign(a, b, c).nothing",
        "from mayo import hw; hw.Accelerator(p).packets.sign(*values, nothing=1)",
    ],
)
def test_a_wrong_program_has_one_problem(program):
    assert len(resolving.problems(program)) == 1


def test_a_changed_result_is_found_by_running(monkeypatch):
    monkeypatch.setattr(mayo.PublicKey, "__eq__", lambda self, other: False)
    with pytest.raises(AssertionError):
        run_blocks(PROGRAMS["f2115d2", "docs/library.md"])


def test_each_deliberate_break_has_its_step_in_the_changelog():
    assert unannounced((ROOT / "CHANGELOG.md").read_text(encoding="utf-8")) == []


def test_a_deliberate_break_must_edit_its_example_and_be_announced():
    breaks = [Break("1.0", "README.md", "old()", "new()", "call `new`")]
    before = Examples(python=["old()"])
    assert upgraded("1.0", "README.md", before, breaks) == Examples(python=["new()"])
    assert upgraded("2.0", "README.md", before, breaks) == before
    with pytest.raises(AssertionError, match="has no"):
        upgraded("1.0", "README.md", Examples(python=["other()"]), breaks)
    assert unannounced("Now call\n  `new`.", breaks) == []
    assert unannounced("Nothing has changed.", breaks) == breaks


def test_todays_examples_can_be_recorded_exactly():
    assert TODAY["README.md"].python
    assert recording.from_toml(recording.to_toml(TODAY)) == TODAY
