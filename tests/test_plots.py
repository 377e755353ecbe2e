"""Figures as a paper needs them, and the explorers."""

import re

import pytest

import mayo
from mayo import Params, analysis, hw
from mayo.analysis.plots import explorers, security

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


def test_the_parameter_explorer_follows_its_controls():
    explorer = explorers.parameters(P)
    assert {"image/png", "application/vnd.jupyter.widget-view+json"} < {
        *explorer._repr_mimebundle_()
    }
    explorer.controls["n"].value = 90
    other = Params(n=90, m=80, o=8, k=10, revision="r3")
    assert f"{analysis.estimate(other).margin:+.1f} bits" in texts(explorer.figure)
    assert f"| {other.signature_bytes} |" in texts(explorer.figure)
    explorer.controls["k"].value = 3
    assert (explorer.figure, "ko >= m" in explorer.message) == (None, True)


def test_the_core_explorer_follows_its_controls():
    explorer = explorers.core(P)
    assert "LUTs for 7-series, by a stored synthesis" in texts(explorer.figure)
    explorer.controls["alus"].value = 3
    assert f"{hw.Accelerator(P, alus=3).predict('sign'):,}" in texts(explorer.figure)
    assert "LUTs need a synthesis" in texts(explorer.figure)
    explorer.controls["preset"].value = "compact"
    assert "width = 32" in texts(explorer.figure)
    explorer.controls["protection"].value = "masked"
    assert "a masked core cannot" in explorer.message
