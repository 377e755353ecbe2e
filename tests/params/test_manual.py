from pathlib import Path

import pytest
from examples import blocks, run_blocks

ROOT = Path(__file__).parents[2]


@pytest.mark.parametrize(
    "page", ["parameters", "security", "cryptanalysis", "known-answers", "key-files", "reference"]
)
def test_the_python_examples_run(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    run_blocks(blocks((ROOT / "docs" / f"{page}.md").read_text()))
