import copy
import json
import re
import sys
from dataclasses import replace
from pathlib import Path
from unittest import mock

import pytest
from commandline import run_mayo

from mayo import Params, analysis, hw
from mayo.analysis.papers import published, stored
from mayo.analysis.papers.stored import storage
from mayo.analysis.papers.verdicts import VERDICTS
from mayo.armv7m import studies
from mayo.errors import BackendUnavailable
from mayo.hw.fpga import synthesis
from mayo.hw.fpga.synthesis import Area, Synthesis
from mayo.hw.verilog.design import Design

# Each was found by reading the document and checked apart from this code: (item, printed, right).
ERRATA = {
    "hardware": [
        ("mayo5-r1 P2, iterative", 18786, 18876),
        ("the text's cycles a block", 12, 13),
        ("Cortex-M4, keygen", 21.84, 218.33),
        ("mJ a signature on Kintex-7", 1.74, 0.355),
    ],
    "arm": [("Algorithm 8, products", 256, 192), ("arm1, kipnis_shamir", 249, 233.3)],
    "gpu": [("mayo5-r1, threads", 16, 64)],
    "parameters": [("set 4 on the M3", "MAYO_four", "MAYO_five")],
    "meds": [
        ("high-performance, level 1, S_mat", 4, 3),
        ("% rejected for q = 4093", 0.7, 0.0733),
        ("MEDS-69497, name", "MEDS-69497", "MEDS-55604"),
        ("l_mm, n = 14, p = 4", 792, 694),
    ],
}


@pytest.fixture(scope="module")
def whole():
    """Every finding, and the published tables that were read for them."""
    with (
        mock.patch.object(published, "table", wraps=published.table) as table,
        mock.patch.object(storage, "compute", side_effect=AssertionError("this takes minutes")),
        mock.patch.object(Design, "verilog", side_effect=AssertionError("so would this")),
    ):
        return analysis.reproduce(), {call.args for call in table.call_args_list}


@pytest.fixture(scope="module")
def result(whole):
    return whole[0]


def find(result, item, topic=""):
    (found,) = [
        x for x in result.findings + result.consistent if x.item == item and topic in x.topic
    ]
    return found


def run_topic(monkeypatch, document, title, **options):
    """Reproduce one topic, for speed."""
    for name, module in list(sys.modules.items()):
        if name.startswith("mayo.analysis.papers.topics.") and hasattr(module, "PAPER"):
            kept = [x for x in module.PAPER.topics if x.title.startswith(title)]
            monkeypatch.setattr(module.PAPER, "topics", kept)
    return analysis.reproduce(document, **options)


def test_every_published_table_is_compared(whole):
    documents = published._documents()
    tables = {(d, name) for d in documents for name in documents[d] if name != "citation"}
    assert whole[1] == tables


def test_every_topic_has_findings_that_say_how_they_came_about(result):
    topics = {(d, topic) for d, texts in result.explanations.items() for topic in texts}
    assert {(x.document, x.topic) for x in result.claims} == topics
    for x in result.findings:
        assert x.verdict in VERDICTS
        assert bool(x.method) == (x.ours is not None)
        assert x.note or x.verdict in ("reproduced", "improved on", "differs", "another tool")
        assert "Vivado" in result.explanations[x.document][x.topic] or "synth" not in x.method


@pytest.mark.parametrize("document", ERRATA)
def test_the_known_errata_are_found(result, document):
    errata = {
        x.item: x for x in result.findings if (x.document, x.verdict) == (document, "erratum")
    }
    for item, printed, right in ERRATA[document]:
        expected = right if isinstance(right, str) else pytest.approx(right, 1e-3)
        assert (errata[item].published, errata[item].ours) == (printed, expected)


def test_only_the_misprints_are_errata_in_their_tables(result):
    def errata(topic):
        return [x.item for x in result.findings if topic in x.topic and x.verdict == "erratum"]

    assert errata("the scheme") == ["Eq. 10", "Eq. 17, entries of o", "Eq. 18, shape of P^T"]
    assert errata("the field") == ["Algorithm 8, products"]
    assert [x for x in errata("against itself") if "Skylake" in x] == [
        "MAYO_five verify on Skylake"
    ]
    assert {x.partition(", ")[2] for x in errata("attack costs")} == {
        "kipnis_shamir",
        "intersection",
    }
    assert {x.verdict for x in result.findings if "izes" in x.topic} == {"reproduced"}


def test_nothing_flatters_us(result):
    assert not [x for x in result.findings if (x.method, x.verdict) == ("arithmetic", "reproduced")]
    assert {x.verdict for x in result.findings if "synthesised" in x.method} == {"another tool"}
    assert not [x for x in result.consistent if "Skylake" in x.item or "on the M3" in x.item]
    assert [x.item for x in result.errata if x.document == "gpu"] == ["mayo1-r1, threads"]
    assert [x.item for x in result.errata if "Cortex-M4" in x.item] == ["Cortex-M4, keygen"]


def test_a_claim_has_the_gravest_verdict_of_its_figures(result):
    claims = {x.topic.partition(":")[0]: x for x in result.claims if x.document == "hardware"}
    assert claims["Section 6 and Fig. 6"].verdict == "differs"
    differing = [x.item for x in result.only("differs").findings if "ablation" in x.topic]
    assert differing == ["OPT2, keygen", "OPT2, verify", "OPT4, memory"]
    (cycles,) = [x for x in result.claims if x.topic == "Table 5: cycles"]
    assert (cycles.verdict, cycles.basis) == ("improved on", "18 improved on")
    text = (Path(__file__).parents[2] / "docs" / "papers.md").read_text(encoding="utf-8")
    assert f"{len(result.errata)} distinct errata" in text


def test_the_rules_given_for_the_meds_tables_fit_every_cell(result):
    cells = [x for x in result.findings + result.consistent if "latency formulas" in x.topic]
    assert len(cells) == 18
    assert all(x.note.endswith(f" = {x.published:,}") for x in cells)


def test_a_verdict_follows_the_published_figure(result, monkeypatch):
    documents = copy.deepcopy(published._documents())
    monkeypatch.setattr(published, "_documents", lambda: documents)
    rows = documents["hardware"]["table2"]["rows"]
    rows[5][3], rows[0][4] = 18876, 1000
    changed = run_topic(monkeypatch, "hardware", "Table 2")
    for item, topic, before, after in [
        ("mayo5-r1 P2, iterative", "its formula", "erratum", "reproduced"),
        ("mayo1-r1 P1, pipelined", "its formula", "reproduced", "erratum"),
        ("mayo1-r1 P1, pipelined", "cycles to sample", "reproduced", "differs"),
    ]:
        assert [find(x, item, topic).verdict for x in (result, changed)] == [before, after]


def made_now(command, data, *, kept):
    return stored.Result(command, data, stored=kept, toolkit="1.0", tools={})


def simulation(cycles):
    runs = {x: {"phases": {"P1": cycles}} for x in ("keygen", "sign", "verify")}
    return made_now("hw sim --set mayo1-r1 --aes pipelined", {"operations": runs}, kept=True)


@pytest.mark.parametrize("stale", [False, True])
def test_a_stored_result_is_named_and_a_stale_one_flagged(result, monkeypatch, stale):
    kept = replace(simulation(10**6), tools={"amaranth": "0.1"} if stale else {})
    monkeypatch.setattr(storage, "load", {kept.command: kept}.get)
    found = run_topic(monkeypatch, "hardware", "Table 5: cycles")
    x, other = (find(found, f"mayo1-r1 {aes}, sign") for aes in ("pipelined", "iterative"))
    assert (x.ours, x.verdict, x.method) == (
        10**6,
        "differs",
        "simulated, stored" + ", STALE" * stale,
    )
    assert found.provenance == (kept.provenance,)
    modelled = hw.Accelerator(Params.named("mayo1-r1"), aes="iterative").predict("sign")
    assert (other.ours, other.method) == (modelled, "modelled")


def test_recomputing_runs_each_command_once_and_uses_nothing_stored(result, monkeypatch):
    fresh = mock.Mock(return_value=replace(simulation(7), stored=False))
    monkeypatch.setattr(storage, "compute", fresh)
    found = run_topic(monkeypatch, "hardware", "Table 5: cycles", recompute=True)
    assert {(x.ours, x.method) for x in found.findings} == {(7, "simulated")}
    assert len({call.args for call in fresh.call_args_list}) == fresh.call_count == 6


def test_recomputing_leaves_nothing_unrun(result, monkeypatch):
    """The real commands and their JSON, with a stand-in for Yosys and formulas for simulations."""

    def synthesize(design, blocks, target="xc7", liberty=None):
        return Synthesis(7, 7, 7, 7, 1.0, dict.fromkeys(blocks.values(), Area(3, 3, 3, 3)), "Yosys")

    def compute(command):
        quick = command.replace(" --simulate", "").replace("hw sim", "hw latency")
        data = run_mayo(*quick.split(), "--json").json
        return made_now(command, data, kept=False)

    monkeypatch.setattr(synthesis, "synthesize", synthesize)
    monkeypatch.setattr(storage, "compute", compute)
    found = run_topic(monkeypatch, ("hardware", "meds"), "Table", recompute=True)
    assert "not run" not in {x.verdict for x in found.findings}
    assert {x.ours for x in found.findings if x.method == "synthesised"} == {3, 7}
    assert find(found, "MEDS-69497 unified balanced, sign").method == "simulated"


def test_a_synthesis_that_is_not_stored_gets_no_verdict(result, monkeypatch):
    monkeypatch.setattr(storage, "load", lambda command: None)
    found = run_topic(monkeypatch, "hardware", "Table 3: resources")
    assert {(x.ours, x.verdict) for x in found.findings} == {(None, "not run")}


def test_a_missing_extra_costs_only_its_topic(result, monkeypatch):
    monkeypatch.setattr(
        studies, "kernel_instructions", mock.Mock(side_effect=BackendUnavailable("x"))
    )
    found = run_topic(monkeypatch, "arm", ("Algorithms 7", "Tables 1"))
    assert [x.note for x in found.findings if x.verdict == "not run"] == ["x"]
    assert find(found, "arm1, signature").verdict == "reproduced"


def test_text_json_and_html_hold_the_same_findings(result, monkeypatch):
    monkeypatch.setattr(analysis, "reproduce", lambda *_, **__: result)
    errata = [x for x in result.findings if x.verdict == "erratum"]
    data = run_mayo("reproduce", "--json", "--verdict", "erratum").json
    assert (data["format"], data["version"]) == ("mayo-reproduce", 1)
    assert [analysis.Finding(**x) for x in data["findings"]] == errata
    assert json.loads(json.dumps(result.to_dict())) == result.to_dict()
    claims = [x for x in result.claims if x.verdict == "erratum"]
    assert result._repr_html_().count("<td>erratum</td>") == len(errata) + len(claims)
    text = run_mayo("reproduce").out
    assert re.search(r"18,786 +18,876 +arithmetic +erratum +13 x 1,452", text)
    assert text.startswith(run_mayo("reproduce", "--summary").out.partition("Where ours")[0])


def test_the_command_takes_a_document():
    assert {x["document"] for x in run_mayo("reproduce", "MEDS", "--json").json["findings"]} == {
        "meds"
    }
    outcome = run_mayo("reproduce", "uov")
    assert (outcome.status, "choose from hardware" in outcome.err) == (2, True)
