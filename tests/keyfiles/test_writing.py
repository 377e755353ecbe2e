import errno
import os
import stat

import pytest

from mayo import InvalidValue, Params, PrivateKey, keyfiles

KEY = PrivateKey.from_bytes(Params.named("mayo1-r2"), bytes(range(24)))


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


@pytest.fixture
def old_pair(tmp_path):
    paths = tmp_path / "key", tmp_path / "key.pub"
    for path in paths:
        path.write_text(f"old {path.name}")
    return paths


def test_a_secret_is_private_from_its_first_byte(old_pair, monkeypatch):
    secret, public = old_pair
    modes = []
    monkeypatch.setattr(os, "fsync", lambda fd: modes.append(stat.S_IMODE(os.fstat(fd).st_mode)))
    umask = os.umask(0)
    try:
        keyfiles.write_key(KEY, secret, public_path=public, force=True)
    finally:
        os.umask(umask)
    assert modes == [0o666, 0o600]
    assert stat.S_IMODE(secret.stat().st_mode) == 0o600
    assert keyfiles.read_private_key(secret) == KEY


@pytest.mark.parametrize("absent", [0, 1])
def test_neither_file_is_written_if_one_exists(tmp_path, old_pair, absent):
    old_pair[absent].unlink()
    before = contents(tmp_path)
    with pytest.raises(FileExistsError, match="force"):
        keyfiles.write_key(KEY, old_pair[0], public_path=old_pair[1])
    assert contents(tmp_path) == before


@pytest.mark.parametrize("failure", [OSError(errno.ENOSPC, "full"), KeyboardInterrupt()])
def test_a_failure_on_the_second_file_leaves_both_old_ones(
    tmp_path, old_pair, monkeypatch, failure
):
    before, outcomes = contents(tmp_path), [failure, None]

    def fsync(fd):
        if outcome := outcomes.pop():
            raise outcome

    monkeypatch.setattr(os, "fsync", fsync)
    with pytest.raises(type(failure)):
        keyfiles.write_key(KEY, old_pair[0], public_path=old_pair[1], force=True)
    assert contents(tmp_path) == before


def test_a_file_that_appears_meanwhile_is_kept(tmp_path, monkeypatch):
    monkeypatch.setattr(os, "fsync", lambda fd: (tmp_path / "key").write_text("theirs"))
    with pytest.raises(FileExistsError):
        keyfiles.write_key(KEY, tmp_path / "key")
    assert contents(tmp_path) == {"key": b"theirs"}


def test_a_file_system_without_hard_links_serves(tmp_path, monkeypatch):
    def link(*paths):
        raise PermissionError(errno.EPERM, "not on FAT")

    monkeypatch.setattr(os, "link", link)
    keyfiles.write_key(KEY, tmp_path / "key", format="raw")
    assert contents(tmp_path) == {"key": KEY.to_bytes()}


def test_a_link_and_a_pipe_are_written_through(tmp_path, old_pair):
    link, pipe = tmp_path / "link", tmp_path / "pipe"
    link.symlink_to(old_pair[0])
    keyfiles.write_key(KEY, link, format="raw", force=True)
    assert (link.is_symlink(), old_pair[0].read_bytes()) == (True, KEY.to_bytes())
    os.mkfifo(pipe)
    with open(os.open(pipe, os.O_RDONLY | os.O_NONBLOCK), "rb") as reader:
        keyfiles.write_key(KEY, pipe, format="raw")
        assert reader.read() == KEY.to_bytes()


def test_the_public_key_cannot_replace_the_secret(tmp_path):
    with pytest.raises(InvalidValue, match="one file"):
        keyfiles.write_key(KEY, tmp_path / "key", public_path=f"{tmp_path}/./key", force=True)
    assert contents(tmp_path) == {}
