"""Writing files so that a failure or an interruption leaves the old ones whole."""

import errno
import os
import secrets
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple, TypeAlias

from mayo._support.inputs import boolean
from mayo.errors import InvalidValue

PathLike: TypeAlias = str | os.PathLike[str]


class Output(NamedTuple):
    path: PathLike
    pieces: Iterable[bytes]
    secret: bool = False


@contextmanager
def blaming(path: PathLike) -> Iterator[None]:
    """Put a file's name before the message of an InvalidValue."""
    try:
        yield
    except InvalidValue as error:
        raise type(error)(f"{os.fspath(path)}: {error}") from None


def same_file(a: PathLike, b: PathLike) -> bool:
    if os.path.exists(a) and os.path.exists(b):
        return os.path.isfile(a) and os.path.samefile(a, b)
    return os.path.realpath(a) == os.path.realpath(b)


def _is_stream(path: PathLike) -> bool:
    """Whether this is a pipe or a terminal, say, which must be written to and not replaced."""
    return Path(path).is_fifo() or Path(path).is_char_device()


def _exists_error(path: PathLike) -> FileExistsError:
    advice = "exists already: --force (force=True) replaces it"
    return FileExistsError(errno.EEXIST, advice, os.fspath(path))


def check_writable(path: PathLike, *, force: bool) -> None:
    """Raise now, before any long work, what writing to ``path`` would raise at its end."""
    force = boolean(force, "force")
    if not os.fspath(path):
        raise InvalidValue("the name of the output file is empty")
    if os.path.isdir(path) or os.fspath(path).endswith(os.sep):
        raise IsADirectoryError(errno.EISDIR, "is a folder, not a file", os.fspath(path))
    if os.path.lexists(path) and not force and not _is_stream(path):
        raise _exists_error(path)
    if not os.path.isdir(os.path.dirname(os.path.abspath(path))):
        raise FileNotFoundError(errno.ENOENT, "its folder does not exist", os.fspath(path))


@contextmanager
def _named(path: PathLike, temporary: Path) -> Iterator[None]:
    """Report a failure under the name that the user gave."""
    try:
        yield
    except OSError as error:
        if error.errno is None or error.filename not in (None, str(temporary)):
            raise
        raise OSError(error.errno, error.strerror, os.fspath(path)) from None


def _stage(output: Output, temporary: Path) -> None:
    mode = 0o600 if output.secret else 0o666
    with open(temporary, "xb", opener=lambda name, flags: os.open(name, flags, mode)) as file:
        file.writelines(output.pieces)
        file.flush()
        os.fsync(file.fileno())


def _publish(temporary: Path, path: PathLike, force: bool) -> None:
    if not force:
        try:
            os.link(temporary, path)  # unlike a rename, it fails if the name was taken meanwhile
            return
        except OSError:  # that, or a file system with no hard links
            if os.path.lexists(path):
                raise _exists_error(path) from None
    os.replace(temporary, os.path.realpath(path))


def write_files(*outputs: Output, force: bool) -> None:
    """Write every file in full under another name, and only then give each its own, in order."""
    for index, output in enumerate(outputs):
        check_writable(output.path, force=force)
        if any(same_file(output.path, other.path) for other in outputs[:index]):
            raise InvalidValue(f"two outputs would go to one file, {os.fspath(output.path)}")
    staged = []
    try:
        for output in outputs:
            if _is_stream(output.path):
                with open(output.path, "wb") as stream:
                    stream.writelines(output.pieces)
                continue
            folder = Path(os.path.realpath(output.path)).parent
            temporary = folder / f".mayo-{secrets.token_hex(8)}.tmp"
            staged.append((temporary, output.path))
            with _named(output.path, temporary):
                _stage(output, temporary)
        for temporary, path in staged:
            with _named(path, temporary):
                _publish(temporary, path, force)
    finally:
        for temporary, _ in staged:
            with suppress(OSError):
                temporary.unlink()


def check_folder(folder: PathLike, names: Iterable[str], *, force: bool) -> list[Path]:
    """Return the paths of these files below a folder, unless something is in their way."""
    force = boolean(force, "force")
    if not os.fspath(folder):
        raise InvalidValue("the name of the output folder is empty")
    paths = [Path(folder, name) for name in names]
    for path in paths:
        for parent in path.parents:
            if os.path.lexists(parent) and not parent.is_dir():
                raise InvalidValue(f"{parent} is not a folder")
        if path.is_dir():
            raise InvalidValue(f"{path} is a folder")
        if os.path.lexists(path) and not force:
            raise InvalidValue(f"{path} exists: --force (force=True) overwrites it")
    return paths


def write_folder(folder: PathLike, texts: Mapping[str, str], *, force: bool) -> list[Path]:
    """Write files below a folder, or none of them if one is in the way or cannot be written."""
    paths = check_folder(folder, texts, force=force)
    for path in paths:
        path.parent.mkdir(parents=True, exist_ok=True)
    outputs = [Output(path, [x.encode()]) for path, x in zip(paths, texts.values(), strict=True)]
    write_files(*outputs, force=force)
    return paths
