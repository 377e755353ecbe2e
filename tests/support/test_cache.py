"""The one disk cache."""

import shutil
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from mayo._support.cache import CacheUnusable, cached


@pytest.fixture
def made(tmp_path, monkeypatch):
    monkeypatch.setenv("MAYO_CACHE_DIR", str(tmp_path / "cache"))
    return []


def entry(made, key="a"):
    def make(folder):
        made.append(key)
        (folder / "sub").mkdir()
        (folder / "sub" / "text").write_text(key * 100)
        (folder / "program").touch(0o700)

    return cached("test", key, make)


def is_right(folder, key="a"):
    return (folder / "sub" / "text").read_text() == key * 100 and (
        folder / "program"
    ).stat().st_mode & 0o100


def test_each_key_is_made_once(made):
    assert all(is_right(entry(made, key), key) for key in "abab")
    assert made == ["a", "b"]


@pytest.mark.parametrize(
    "damage",
    [
        lambda x: (x / "sub" / "text").write_text("a" * 10),
        lambda x: (x / "sub" / "text").write_text("a" * 99 + "b"),
        lambda x: (x / "sub" / "text").unlink(),
        lambda x: (x / "sub" / "text").rename(x / "text"),
        lambda x: (x / "program").chmod(0o600),
        lambda x: (x / ".sha256").write_bytes(b""),
        lambda x: (shutil.rmtree(x), x.touch()),
        lambda x: shutil.copytree(entry([], "b"), x, dirs_exist_ok=True),
    ],
)
def test_a_damaged_entry_is_made_again(made, damage):
    damage(entry(made))
    assert is_right(entry(made))
    assert is_right(entry(made))
    assert made == ["a", "a"]


def test_a_failure_leaves_no_entry(made):
    def fail(folder):
        (folder / "half").touch()
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        cached("test", "a", fail)
    assert sorted(x.name for x in entry(made).iterdir()) == [".sha256", "program", "sub"]


def test_an_unusable_folder_is_refused_before_any_work(made, tmp_path):
    (tmp_path / "cache").touch()
    with pytest.raises(CacheUnusable, match=r"cannot be written.*set MAYO_CACHE_DIR"):
        entry(made)
    assert made == []


def test_an_error_of_the_maker_is_its_own_and_it_is_not_run_again(made):
    def fail(folder):
        made.append(folder)
        raise FileNotFoundError("no compiler")

    with pytest.raises(FileNotFoundError, match="no compiler"):
        cached("test", "a", fail)
    assert len(made) == 1


def test_those_who_ask_at_once_share_one_making(made):
    start = threading.Barrier(4)
    with ThreadPoolExecutor(4) as pool:
        folders = list(pool.map(lambda _: (start.wait(), entry(made))[1], range(4)))
    assert all(map(is_right, folders))
    assert made == ["a"]
