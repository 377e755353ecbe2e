"""Figures as a paper needs them, and the explorers."""

import re

import pytest

import mayo
from mayo import Params, analysis, hw
from mayo.analysis.plots import explorers, family, hardware, security

P = Params.named("mayo1-r3")


def texts(figure):
    from matplotlib.text import Text

    return " | ".join(x.get_text() for x in figure.findobj(Text))


def test_a_figure_is_saved_at_the_user_s_size_with_no_type_3_font(tmp_path):
    figure = analysis.sweep(P, aes=["pipelined", "iterative"], alus=[1, 5], jobs=1).plot()
    before = figure._repr_png_()
    figure.save(tmp_path / "a.pdf", size=(7, 4), title="")
    figure.savefig(tmp_path / "b.pdf")
    for name in ("a.pdf", "b.pdf"):
        data = (tmp_path / name).read_bytes()
        assert (b"/Type3" in data, b"/CIDFontType2" in data, b"/Image " in data) == (0, 1, 0)
    assert re.search(rb"/MediaBox \[ 0 0 504 288 \]", (tmp_path / "a.pdf").read_bytes())
    for title, present in {None: "The Pareto front", "Mine": "Mine"}.items():
        figure.save(tmp_path / "c.svg", title=title, force=True)
        assert present in (tmp_path / "c.svg").read_text()
    assert "The Pareto front" not in (tmp_path / "c.svg").read_text()
    assert figure._repr_png_() == before
    with pytest.raises(FileExistsError):
        figure.save(tmp_path / "a.pdf")
    with pytest.raises(mayo.InvalidValue, match="pdf, svg, eps, png"):
        figure.save(tmp_path / "a.bmp")
    markers = {x.get_label(): x.get_marker() for x in figure.axes[0].lines}
    assert (
        markers["mayo1-r3, front, pipelined AES"] != markers["mayo1-r3, dominated, iterative AES"]
    )


def test_an_empty_search_has_a_plot_that_says_so():
    empty = analysis.search(n=[80], m=[64], o=[8], k=[9], margin=200, jobs=1)
    assert "none was found" in texts(security.pareto_front(empty))


def test_no_label_covers_a_point_or_another_label():
    from matplotlib.text import Text

    found = analysis.search(n=range(80, 91, 5), m=range(64, 85, 4), o=range(7, 14), jobs=1)
    figure = security.pareto_front(found)
    figure.draw_without_rendering()
    for ax in figure.axes:
        _, *marked = ax.collections  # the first is the grey cloud behind them
        points = [x for dots in marked for x in ax.transData.transform(dots.get_offsets())]
        boxes = [Text.get_window_extent(label) for label in ax.texts]
        assert len(boxes) > 10
        assert not any(box.padded(4).count_contains(points) for box in boxes)
        assert [box.count_overlaps(boxes) for box in boxes] == [1] * len(boxes)


def test_the_parameter_explorer_follows_its_controls():
    explorer = explorers.parameters(P)
    explorer.controls["n"].value = 90
    other = Params(n=90, m=80, o=8, k=10, revision="r3")
    assert f"{analysis.estimate(other).margin:+.1f} bits" in texts(explorer.figure)
    assert f"| {other.signature_bytes} |" in texts(explorer.figure)
    explorer.controls["k"].value = 3
    assert (explorer.figure, "ko >= m" in explorer.message) == (None, True)


@pytest.mark.parametrize("name", ["mayo2-r3", "custom-88-81-9-10-r3-nonstrict"])
def test_the_parameter_explorer_gives_no_margin_where_the_estimate_is_unsettled(name):
    assert analysis.estimate(Params.named(name)).standing == "unsettled"
    title = explorers.parameters(Params.named(name)).figure.get_suptitle()
    assert ("unsettled" in title, "against" in title) == (True, False)


def test_an_interrupted_explorer_shows_no_picture_of_earlier_settings(monkeypatch):
    def interrupt(**_):
        raise KeyboardInterrupt

    explorer = explorers.parameters(P)
    with monkeypatch.context() as patch:
        patch.setattr(explorers.sets, "_draw_set", interrupt)
        with pytest.raises(KeyboardInterrupt):
            explorer.controls["n"].value = 90
    assert (explorer.figure, "interrupted" in explorer.message) == (None, True)
    explorer.controls["n"].value = 91
    assert "(91, 80, 8, 10)" in texts(explorer.figure)


def test_the_core_explorer_follows_its_controls():
    explorer = explorers.core(P)
    controls = explorer.controls
    assert "LUTs for 7-series, by a stored synthesis" in texts(explorer.figure)
    controls["alus"].value = 3
    assert f"{hw.Accelerator(P, alus=3).predict('sign'):,}" in texts(explorer.figure)
    assert "LUTs need a synthesis" in texts(explorer.figure)

    controls["preset"].value = "compact"
    compact = hw.Accelerator(P, preset="compact")
    assert all(control.value == compact.options[name] for name, control in controls.items())
    assert f"{compact.predict('sign'):,}" in texts(explorer.figure)

    controls["schedule"].value = "paper"
    controls["protection"].value = "masked"
    masked = hw.Accelerator(P, preset="compact", protection="masked")
    assert f"{masked.predict('sign'):,}" in texts(explorer.figure)
    assert "paper" not in controls["schedule"].options
    assert all(control.disabled == (len(control.options) == 1) for control in controls.values())


def test_the_formulas_stand_beside_the_predictions():
    table = hardware.closed_formulas(P, "verify")
    paper_s = hw.Accelerator(P, schedule="paper", solver="echelon")
    totals = [core.predict("verify") for core in (hw.Accelerator(P), paper_s) for _ in range(2)]
    assert list(table.rows[-1]) == ["total", *totals]


def route(luts, block_rams, microseconds):
    usage = {"block RAMs": [block_rams, 208], "multipliers": [1, 156]}
    runs = {name: {"cycles": 1, "microseconds": microseconds} for name in ("sign", "verify")}
    return {"set": P.name, "luts": luts, "usage": usage, "operations": runs}


def test_the_family_s_front_is_drawn_in_the_paper_s_measure():
    routes = {"small": route(9000, 2, 900), "poor": route(9000, 4, 950), "big": route(40000, 0, 70)}
    synthesis = {"set": P.name, "options": {}, "luts": 30000, "dsps": 0, "brams": 10}
    routed, _, synthesised, _ = family.time_against_area(routes, {"fast": synthesis}).axes
    points, front = (line.get_xydata().tolist() for line in routed.lines)
    assert points == [[9400, 900], [9700, 950], [40100, 70]]
    assert front == [[9400, 900], [40100, 70]]
    assert [106000 + 2 * 100 + 45.5 * 300, 430] in routed.collections[0].get_offsets().tolist()
    cycles = hw.Accelerator(P).predict("sign")
    assert synthesised.lines[0].get_xydata().tolist() == [[33000, cycles]]
    assert len(family.time_against_area(routes).axes) == 2
