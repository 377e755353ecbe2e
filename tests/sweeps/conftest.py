from concurrent.futures import ThreadPoolExecutor

import pytest


@pytest.fixture(autouse=True)
def journals(tmp_path, monkeypatch):
    """The folder of unnamed journals. The rest of the cache, with its tools, stays shared."""
    monkeypatch.setattr("mayo.jobs.journal.cache_dir", lambda: tmp_path / "cache")
    return tmp_path / "cache" / "journals"


@pytest.fixture(scope="session")
def threads():
    with ThreadPoolExecutor(1) as executor:
        yield executor
