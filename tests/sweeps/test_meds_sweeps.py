import json
from itertools import combinations, product

import pytest
from commandline import run_mayo

from mayo import InvalidValue, analysis, hw, meds
from mayo.analysis import Sweep
from mayo.hw.host import bind

P = meds.Params.named("meds13220")
TINY = meds.Params(q=251, n=4, s=2, t=3, w=1)


@pytest.fixture(scope="module")
def mixed(threads, tmp_path_factory):
    grid = {"alus": (1, 9), "s3": (2, 6, 15), "operations": (None, "verify")}
    journal = tmp_path_factory.mktemp("mixed") / "journal"
    return analysis.sweep(["mayo1-r1", P], **grid, executor=threads, journal=journal)


def test_each_set_takes_its_own_cores_options(mixed):
    assert [(x.alus, x.s3) for x in mixed.points] == [
        *product((1, 1, 9, 9), [None]),
        *product([None], (2, 2, 6, 6, 15, 15)),
    ]
    assert [(x.s3, "n = 14" in x.error) for x in mixed.failed] == [(15, True)] * 2
    for point in mixed.points[4:8]:
        core = hw.MedsAccelerator(P, **point.options)
        signs = "sign" in point.operations
        assert point.sign_cycles == (core.predict(P, "sign") if signs else None)
        assert point.verify_cycles == core.predict(P, "verify")
        assert point.multipliers == 1 * 2 + 7 * 3 + point.s3 * (point.s3 + 1)
        assert point.keygen_cycles is point.memory_bits is None


def test_a_preset_is_the_papers_widths(threads):
    sweep = analysis.sweep(P, preset=["balanced", "high-performance"], executor=threads)
    widths = [(x.s1, x.s2, x.s3, x.s4, x.s_mat) for x in sweep.points]
    assert widths == [(1, 7, 6, 6, 3), (2, 14, 14, 14, 3)]


def test_a_core_without_a_figure_is_on_no_front(mixed):
    assert [(x.set, x.s3) for x in mixed.front()][2:] == [(P.name, 2), (P.name, 6)]
    assert {x.operations for x in mixed.front()[2:]} == {("sign", "verify")}
    assert mixed.front("keygen") == mixed.points[:4:2]
    alone = Sweep("modelled", mixed.points[4:])
    with pytest.raises(InvalidValue, match="one of sign, verify"):
        alone.front("keygen")
    with pytest.raises(InvalidValue, match="area is one of multipliers,"):
        alone.front(area="memory_bits")


def test_files_read_back_and_can_be_joined(mixed, tmp_path):
    parts = (Sweep("modelled", x).to_csv() for x in (mixed.points[:4], mixed.points[4:]))
    for text in (mixed.to_csv(), json.dumps(mixed.to_dict()), "".join(parts)):
        (tmp_path / "sweep").write_text(text)
        assert Sweep.load(tmp_path / "sweep") == mixed


def test_the_plot_has_both_fronts(mixed):
    (ax,) = mixed.plot().axes
    drawn = [tuple(place) for line in ax.lines if line.get_gid() for place in line.get_xydata()]
    assert drawn == [(x.multipliers, x.sign_cycles) for x in mixed.front()]
    assert ax.get_xlabel().startswith("GF(16) or GF(q) multipliers")


@pytest.mark.parametrize("size", [(9.5, 6), (5, 6)])
def test_every_point_of_a_crowded_front_has_a_number_that_covers_nothing(threads, size):
    from matplotlib.text import Text

    sweep = analysis.sweep(P, s2=(7, 14), s3=(2, 6), s_mat=(1, 2, 3), executor=threads)
    figure = sweep.plot()
    figure.set_size_inches(*size)
    figure.draw_without_rendering()
    (ax,) = figure.axes
    boxes = [Text.get_window_extent(label) for label in ax.texts]
    assert len(boxes) == len({(x.multipliers, x.sign_cycles) for x in sweep.front()}) > 3
    assert not any(a.overlaps(b) for a, b in combinations(boxes, 2))
    points = ax.transData.transform([(x.multipliers, x.sign_cycles) for x in sweep.points])
    assert not any(box.count_contains(points) for box in boxes)


def test_the_command_gives_the_librarys_points(mixed):
    grid = "--alus", "1,9", "--s3", "2,6,15", "--only", "sign+verify,verify", "--jobs", 1
    outcome = run_mayo("hw", "sweep", "--set", "meds13220,mayo1-r1", *grid, "--json")
    good = [x for x in mixed.to_dict()["points"][4:] if not x["error"]]
    assert (outcome.status, outcome.json["points"][:4]) == (1, good)
    assert [x["operations"] for x in outcome.json["points"][6:]] == ["sign+verify", "verify"] * 2


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (("--alus", "1"), "MEDS has no option 'alus'"),
        (("--operation", "keygen"), "one of sign, verify"),
        (("--only", "keygen"), "operations must be"),
    ],
)
def test_what_meds_lacks_is_refused_before_any_work(arguments, cause, journals):
    outcome = run_mayo("hw", "sweep", "--set", "meds13220", *arguments)
    assert (outcome.status, cause in outcome.err, journals.exists()) == (2, True, False)


@pytest.mark.full
def test_a_simulated_point_is_a_run_of_its_core(threads):
    (point,) = analysis.sweep(TINY, method="simulated", operations="sign", executor=threads).points
    run = bind(TINY, operations="sign").exercise()["sign"]
    assert (point.sign_cycles, point.restarts) == (run.cycles, run.restarts)
    assert point.verify_cycles is None
