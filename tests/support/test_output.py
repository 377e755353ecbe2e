"""Tables, notices and the message for a missing extra."""

import csv
import io
import logging
from xml.etree import ElementTree

import pytest
from hypothesis import given
from hypothesis import strategies as st
from kernels.subprocesses import run_python

import mayo
from mayo._support.extras import require
from mayo._support.files import Output, write_files, write_folder
from mayo._support.notices import notice, warn
from mayo._support.tables import Table

TABLE = Table("Sizes", ["set", "bytes"], [["a_1 & b", 12345], ["007", None]], ["A note."])
TEXTS = st.text("=+-@'\",<>&\\_%a1", min_size=1)


def test_a_table_in_each_form():
    lines = ["set        bytes", "-------  -------", "a_1 & b   12,345", "007"]
    assert str(TABLE) == "Sizes\n\n" + "\n".join(lines) + "\n\nA note."
    assert TABLE.to_csv() == "set,bytes\na_1 & b,12345\n007,\n"
    assert r"a\_1 \& b & 12,345 \\" in " ".join(TABLE.to_latex().split())


@given(TEXTS)
def test_text_stays_text_in_html(text):
    page = ElementTree.fromstring(f"<div>{Table(text, [text], [[text]], [text]).to_html()}</div>")
    assert [page.find(f".//{tag}").text for tag in ("caption", "th", "td", "p")] == [text] * 4


@given(TEXTS)
def test_text_stays_text_in_a_spreadsheet(text):
    _, (cell,) = csv.reader(io.StringIO(Table("", ["x"], [[text]]).to_csv()))
    assert cell[0] not in "=+-@"
    assert cell.removeprefix("'") == text


def test_a_table_with_no_columns_is_only_its_paragraphs():
    assert Table("a < b", (), (), ["note"]).to_html() == "<p>a &lt; b</p><p>note</p>"


def test_notices_are_shown_and_logged_until_they_are_silenced(capsys, caplog):
    notice("100% done")
    warn("careful")
    assert capsys.readouterr().err == "mayo: 100% done\nmayo: warning: careful\n"
    assert [x.name for x in caplog.records] == ["mayo", "mayo"]
    with caplog.at_level(logging.ERROR, "mayo"):
        warn("careful")
    assert capsys.readouterr().err == ""


def test_a_program_with_its_own_logging_sees_a_notice_once():
    program = """
import logging, sys
from mayo._support.notices import notice
sys.stderr = sys.stdout
logging.basicConfig(format="%(name)s says %(message)s")
notice("hello")
"""
    assert run_python("-c", program) == "mayo says hello"


def test_a_missing_extra_comes_with_a_command_that_names_the_clone():
    with pytest.raises(mayo.BackendUnavailable, match=r'pip install "\.\[hw\]" in your clone'):
        require("hw", "no_such_module")


@pytest.mark.parametrize("force", ["no", "False", 1, None])
def test_only_true_itself_replaces_a_file(tmp_path, force):
    (path := tmp_path / "kept").write_text("old")
    with pytest.raises(TypeError, match="force must be True or False"):
        write_files(Output(path, [b"new"]), force=force)
    with pytest.raises(TypeError, match="force must be True or False"):
        write_folder(tmp_path, {"kept": "new"}, force=force)
    assert path.read_text() == "old"
