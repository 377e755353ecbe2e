"""The disk cache, of compiled kernels, Verilog, simulators and syntheses.

Each entry is a folder with a checksum. One that is damaged or deleted is made again.
"""

import hashlib
import os
import shutil
import tempfile
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

import platformdirs

from mayo.errors import BackendUnavailable

_CHECKSUM_FILE = ".sha256"


class CacheUnusable(BackendUnavailable):
    """The cache folder cannot be written."""


def cache_dir() -> Path:
    """Return ``$MAYO_CACHE_DIR``, or the user's cache folder. It may not exist yet."""
    chosen = os.environ.get("MAYO_CACHE_DIR")
    return Path(chosen).expanduser().absolute() if chosen else platformdirs.user_cache_path("mayo")


@contextmanager
def locked(lock_file: Path) -> Iterator[None]:
    """Hold a lock in the cache against other threads and processes, and make its folder."""
    from filelock import FileLock

    with ExitStack() as stack:
        try:
            lock_file.parent.mkdir(parents=True, exist_ok=True, mode=0o700)  # some entries are code
            stack.enter_context(FileLock(lock_file))
        except OSError as error:
            raise CacheUnusable(
                f"the cache folder {cache_dir()} cannot be written ({error.strerror}): "
                "set MAYO_CACHE_DIR to a folder that can"
            ) from error
        yield


def cached(kind: str, key: object, make: Callable[[Path], object]) -> Path:
    """Return the folder that ``make`` fills, which is never seen unfinished or damaged.

    The ``repr`` of ``key`` must hold all that decides its contents. Write nothing into it later.
    """
    entry = cache_dir() / kind / hashlib.sha256(repr(key).encode()).hexdigest()[:32]
    if not _is_whole(entry):
        with locked(entry.with_suffix(".lock")):
            if not _is_whole(entry):  # whoever held the lock may have made it
                _fill(entry, make)
    return entry


def _checksum(folder: Path, name: str) -> bytes:
    """Digest the files, and the entry's name, so that one copied to another's place fails too."""
    digest = hashlib.sha256(name.encode())
    for path in sorted(folder.rglob("*")):
        if not path.is_file() or path.name == _CHECKSUM_FILE:
            continue
        with path.open("rb") as file:
            content = hashlib.file_digest(file, "sha256").digest()
        executable = os.access(path, os.X_OK)
        digest.update(repr((path.relative_to(folder).parts, executable, content)).encode())
    return digest.digest()


def _is_whole(entry: Path) -> bool:
    try:
        return (entry / _CHECKSUM_FILE).read_bytes() == _checksum(entry, entry.name)
    except OSError:
        return False


def _fill(entry: Path, make: Callable[[Path], object]) -> None:
    """Make an entry under another name, and then put it in the place of whatever is there."""
    draft = Path(tempfile.mkdtemp(prefix="draft-", dir=entry.parent))
    try:
        make(draft)
        (draft / _CHECKSUM_FILE).write_bytes(_checksum(draft, entry.name))
        shutil.rmtree(entry, ignore_errors=True)
        entry.unlink(missing_ok=True)  # a file in its place
        draft.rename(entry)
    finally:
        shutil.rmtree(draft, ignore_errors=True)
