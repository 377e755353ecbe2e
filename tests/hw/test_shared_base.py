"""What both accelerators get from their base: options, the bound view, reports and the export."""

import inspect
import pickle
import re
import shutil
import subprocess
import typing
from dataclasses import dataclass
from pathlib import Path
from unittest import mock

import numpy as np
import pytest
from commandline import run_mayo
from hypothesis import given
from hypothesis import strategies as st

import mayo
from mayo import InvalidValue, hw, meds
from mayo.hw.host import bind, core_class, heading, module_names, reports
from mayo.hw.host.accelerator import BaseAccelerator
from mayo.hw.host.keywords import configured_by
from mayo.hw.host.options import option
from mayo.hw.host.protocol import frame
from mayo.hw.lib.commands import Command
from mayo.hw.mayo.blueprint import MayoBlueprint
from mayo.hw.mayo.config import Config

ROOT = Path(__file__).parents[2]
MAYO = mayo.Params(n=9, m=6, o=2, k=3, revision="r2")
MEDS = meds.Params(q=13, n=4, s=2, t=4, w=1)
PAGES = {"MAYO": "hardware.md", "MEDS": "meds-hardware.md"}
both = pytest.mark.parametrize("p", [MAYO, MEDS], ids=["MAYO", "MEDS"])


@both
def test_the_docs_list_every_option_and_choice_and_no_other(p):
    cls = core_class(p)
    page = (ROOT / "docs" / PAGES[cls.scheme]).read_text(encoding="utf-8")
    section = page.partition("\n## Options\n")[2].partition("\n## ")[0]
    table = re.search(r"(?m)(^\|.*\n)+", section)[0]
    assert set(re.findall(r"`(\w+)`", "".join(re.findall(r"(?m)^\|[^|]*", table)))) == {
        *cls.OPTIONS
    }
    for choice in (x for declared in cls.OPTIONS.values() for x in declared.choices):
        assert f'`"{choice}"`' in table
    for shorthand in cls.SHORTHANDS.values():
        assert f"`{shorthand.flag}`" in table


@both
def test_every_option_is_a_keyword_with_its_help_and_a_flag(p):
    cls, usage = core_class(p), run_mayo("hw", "rtl", "--help").out
    _, *keywords = inspect.signature(cls).parameters.values()
    assert [x.name for x in keywords] == [*cls.OPTIONS, "simulator"]
    assert cls(p, **{x.name: x.default for x in keywords}).options == cls(p).options
    for name, declared in cls.OPTIONS.items():
        assert f"{name} {declared.help}" in " ".join(cls.__doc__.split())
        assert declared.flag in usage
    with pytest.raises(TypeError, match="unexpected keyword argument 'colour'"):
        cls(p, colour="red")


def test_a_new_option_needs_only_its_declaration_even_if_another_core_has_its_name():
    @dataclass(frozen=True)
    class Wider(Config):
        preset: str = option(str, "a size", choices=("tiny", "huge"), default="huge")

    @configured_by(Wider)
    class Core(hw.Accelerator):
        def __init__(self, p, *, simulator=None, **options):
            BaseAccelerator.__init__(self, MayoBlueprint(Wider.of(p, **options)), simulator)

    assert inspect.signature(Core).parameters["preset"].default == "huge"
    with (
        mock.patch("mayo.hw.host.catalogue.CORES", (Core, hw.MedsAccelerator)),
        mock.patch("mayo.hw.host.bound.core_class", return_value=Core),
    ):
        options = run_mayo("hw", "latency", "--preset", "tiny", "--json").json["options"]
        refusal = run_mayo("hw", "latency", "--preset", "balanced").err
    assert options["preset"] == "tiny"
    assert "preset must be 'tiny' or 'huge', not 'balanced'" in refusal


@given(st.none() | st.booleans() | st.integers(-1, 5) | st.floats() | st.text(max_size=2))
def test_a_count_is_a_whole_number_within_its_limit(value):
    if value is None or (type(value) is int and 1 <= value <= 3):
        assert hw.Accelerator(MAYO, alus=value).options["alus"] == (value or 3)
    else:
        with pytest.raises(InvalidValue, match=r"from 1 to max\(k, o\) = 3"):
            hw.Accelerator(MAYO, alus=value)


def test_options_are_stored_in_their_plain_form():
    view = bind(MEDS, s2=np.int64(2), s3=None, operations=["verify", "sign", "verify"])
    assert repr(view.core.options) == (
        "{'s1': 1, 's2': 2, 's3': 4, 's4': 4, 's_mat': 3, 'operations': ('sign', 'verify')}"
    )
    with pytest.raises(InvalidValue, match="unified must be True or False"):
        bind(MEDS, unified="no")


def test_a_bound_core_answers_as_the_core_does():
    assert bind(MAYO, alus=2).predict("sign") == hw.Accelerator(MAYO, alus=2).predict("sign")
    view = bind(MEDS, unified=True, operations="verify")
    assert (len(view.core.sets), view.operations) == (7, ("verify",))
    assert view.predict("verify") == view.core.predict(MEDS, "verify")
    for call in (lambda: view.keygen(bytes(32)), lambda: view.exercise(["keygen"])):
        with pytest.raises(InvalidValue, match="no key generation"):
            call()


@both
def test_the_latency_command_prints_the_library_s_report(p):
    report = reports.latency(bind(p), ["sign"], restarts=1)
    printed = run_mayo("hw", "latency", "sign", "--set", p.name, "--restarts", 1, "--json").json
    assert (printed["format"], printed["version"], printed["set"]) == ("mayo-hw-latency", 1, p.name)
    assert printed["operations"] == report["operations"]


@both
def test_a_wrong_signature_fails_the_exercise(p):
    wrong = hw.Run("sign", bytes(p.signature_bytes), 1, {}, 0, 0)
    with (
        mock.patch.object(core_class(p), "simulate", return_value=wrong),
        pytest.raises(hw.WrongResult, match="differs from the reference"),
    ):
        bind(p).exercise(["sign"])


def test_a_request_is_framed_as_the_docs_say():
    packet = frame(Command.VERIFY, 2, [b"abc", b"12345678"], [3, 8], b"hi")
    assert packet == b"\3\2\2\0\0\0\0\0" + b"abc\0\0\0\0\0" + b"12345678" + b"hi"


@both
def test_input_past_a_limit_is_refused_at_once(p):
    with pytest.raises(InvalidValue, match="at most 64 MiB"):
        bind(p).verify(bytes(p.public_key_bytes), b"", bytes(64 * 2**20 + 1))
    for flag, value in [("--message-bytes", 2**48), ("--restarts", 10**400)]:
        outcome = run_mayo("hw", "latency", "--set", p.name, flag, value)
        assert outcome.status == 2
        assert "must be an integer from 0 to" in outcome.err


@pytest.mark.skipif(not Path("/dev/zero").exists(), reason="needs an endless file")
@both
def test_an_endless_message_is_refused(p):
    outcome = run_mayo("hw", "sim", "--set", p.name, "--message", "/dev/zero")
    assert (outcome.status, outcome.out) == (2, "")
    assert "at most 64 MiB" in outcome.err


@both
def test_exported_verilog_starts_with_its_licence_and_names_its_set(p):
    first, *others = bind(p).core.verilog().splitlines()[:4]
    assert first == "// SPDX-License-Identifier: Apache-2.0"
    assert f"// sets 0: {p.name}" in others


@given(st.lists(st.text(st.sampled_from("a \n\r\f\v\u2028"))))
def test_no_text_leaves_the_heading_s_comments(lines):
    assert all(x.startswith("// ") for x in heading.heading(*lines).splitlines())


@both
@pytest.mark.parametrize("name", ["module", "logic", "always_ff", "a\n", "a b", "é", "", None])
def test_a_module_s_name_is_an_identifier_and_no_keyword(p, name):
    with pytest.raises(InvalidValue, match="module's name"):
        bind(p).core.verilog(name=name)


@pytest.mark.skipif(not shutil.which("iverilog"), reason="needs Icarus")
def test_icarus_reserves_the_words_that_we_refuse(tmp_path):
    def compiles(name):
        (tmp_path / "m.v").write_text(f"module {name}(); endmodule\n")
        command = ["iverilog", "-g2012", "-t", "null", "m.v"]
        return subprocess.run(command, cwd=tmp_path, capture_output=True).returncode == 0

    assert compiles("signer")
    assert [x for x in module_names.KEYWORDS if compiles(x)] == []


@both
def test_a_pickled_core_keeps_its_options_and_simulator(p):
    core = bind(p, simulator="amaranth").core
    assert core._simulation.simulator == "amaranth"
    copy = pickle.loads(pickle.dumps(core))
    assert (repr(copy), copy._simulation.simulator) == (repr(core), "amaranth")


def test_a_core_with_other_parts_does_not_get_the_design_that_was_built():
    stock = hw.Accelerator(MAYO)
    design, own = stock.design, stock.with_parts(alu=mock.Mock())
    assert stock.design is design
    assert own.design is not design
    assert own.design.build.__self__.own_parts == ("alu",)


@both
def test_the_public_methods_name_their_results_types(p):
    cls = core_class(p)
    (device,) = typing.get_args(typing.get_type_hints(cls.session)["return"])
    device = typing.get_origin(device) or device
    for method in (cls.sign, cls.verify, device.sign, device.verify):
        assert issubclass(typing.get_origin(typing.get_type_hints(method)["return"]), hw.Run)
    assert typing.get_type_hints(cls.synthesize)["return"] == hw.Synthesis | hw.AsicSynthesis


def test_the_options_of_an_asic_are_refused_for_an_fpga():
    core = hw.Accelerator(MAYO)
    for options in ({"liberty": "cells.lib"}, {"exclude_cells": ["*_lpflow_*"]}):
        with pytest.raises(InvalidValue, match="for the target asic, not for ecp5"):
            core.synthesize(target="ecp5", **options)
    with pytest.raises(InvalidValue, match=r"the target must be one of .*asic, not 'ice40'"):
        core.synthesize(target="ice40")


def test_synth_reports_the_target_s_result_beside_the_paper_s():
    result = hw.Synthesis(1234, 56, 0.5, 0, 4.5, {}, "Yosys 0.69")
    with mock.patch("mayo.hw.fpga.synthesis.synthesize", return_value=result) as synthesize:
        report = run_mayo("hw", "synth", "--set", "meds13220", "--target", "xc7", "--json").json
        table = run_mayo("hw", "synth", "--set", "mayo1-r1").out
    assert synthesize.call_args.args[2] == "xc7"
    assert (report["format"], report["luts"]) == ("mayo-hw-synth", 1234)
    assert (report["set"], "sets" in report["options"]) == ("meds13220", False)
    assert re.search(r"total +1,234 .*\nthe paper on Artix-7, quoted +106,000", table)
