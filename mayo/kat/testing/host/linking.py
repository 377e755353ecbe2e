"""Loading a shared library, or linking static archives and object files into one."""

import ctypes
import os
import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable, Collection, Sequence
from pathlib import Path

from mayo.errors import InvalidValue
from mayo.kat.testing.host import randomness
from mayo.kat.testing.host.symbols import entry_points, lacks_functions
from mayo.params import Params

_ARCHIVE = (b"!<arch>\n", b"!<thin>\n")
_ELF_OBJECT = re.compile(rb"\x7fELF.{12}(?:\x01\0|\0\x01)", re.DOTALL)  # e_type is ET_REL
_C_NAME = re.compile(rb"(?<=\0)[A-Za-z_]\w{1,250}(?=\0)")
_EXPORTED = "mayo_toolkit_"  # before the name under which a linked function is exported
_NAMES_SHOWN = 3


class _Linked(ctypes.CDLL):
    """A library that ``_link`` made, whose functions go by their own names."""

    def __getitem__(self, name: str) -> "ctypes._NamedFuncPointer":
        return super().__getitem__(_EXPORTED + name)


def load(paths: Sequence[str], p: Params, prefix: str | None) -> tuple[ctypes.CDLL, set[str]]:
    """Return the loaded library, and the names that it may have, exported or not."""
    static = [path for path in paths if _is_static(path)]
    if static:
        return _link(paths, static, p, prefix)
    if len(paths) > 1:
        raise InvalidValue("give one shared library, or static archives and what they need")
    names = {name.decode() for name in _C_NAME.findall(Path(paths[0]).read_bytes())}
    _refuse_address_sanitiser(names)
    if sys.platform == "darwin":
        names = {name.removeprefix("_") for name in names}
    return ctypes.CDLL(paths[0]), names


def _is_static(path: str) -> bool:
    with open(path, "rb") as file:
        head = file.read(64)
    return head.startswith(_ARCHIVE) or _ELF_OBJECT.match(head) is not None


def _refuse_address_sanitiser(names: Collection[str]) -> None:
    if "__asan_init" in names and not hasattr(ctypes.CDLL(None), "__asan_init"):
        raise InvalidValue(
            "it was built with AddressSanitizer, which must start with the process: build it "
            "without, or as a program for --command"
        )


def _run(*command: str, folder: str | None = None) -> subprocess.CompletedProcess[str]:
    """Run a tool, with its messages in English."""
    environment = os.environ | {"LC_ALL": "C"}
    return subprocess.run(
        command, cwd=folder, env=environment, capture_output=True, text=True, errors="replace"
    )


def _symbols(paths: Sequence[str], which: str) -> set[str]:
    """Return the global symbols that files define or leave undefined, hidden ones included."""
    listing = _run("nm", "--portability", "--extern-only", f"--{which}-only", *paths).stdout
    return set(re.findall(r"(?m)^(\w+) [A-Za-z]\b", listing, re.ASCII))


def _neighbours(paths: Sequence[str], has: Callable[[set[str]], object]) -> str:
    """Return a sentence that names the archives beside these whose symbols ``has`` accepts."""
    beside = {str(other) for path in paths for other in Path(path).parent.glob("*.a")}
    found = [other for other in sorted(beside - set(paths)) if has(_symbols([other], "defined"))]
    if not found:
        return ""
    return f" Look in {', '.join(Path(other).name for other in found)}, in the same folder."


def _exports(names: Sequence[str]) -> str:
    """Return C that exports functions, which may be hidden. None takes more than six words."""
    arguments = ", ".join(f"a{i}" for i in range(6))
    parameters = arguments.replace("a", "void *a")
    return "".join(
        f"void *{name}({parameters});\n"
        f"void *{_EXPORTED}{name}({parameters}) {{ return {name}({arguments}); }}\n"
        for name in names
    )


def _link(
    paths: Sequence[str], static: Sequence[str], p: Params, prefix: str | None
) -> tuple[ctypes.CDLL, set[str]]:
    if sys.platform != "linux" or not (shutil.which("cc") and shutil.which("nm")):
        raise InvalidValue(
            f"{static[0]} is a static archive or an object file, and linking it needs Linux with "
            "cc and nm: build a shared library, with -shared -fPIC -fvisibility=default"
        )
    defined, undefined = _symbols(static, "defined"), _symbols(static, "undefined")
    _refuse_address_sanitiser(undefined)
    functions = entry_points(defined, p, prefix)
    if not functions:
        problem = lacks_functions(prefix)
        if hint := _neighbours(static, lambda names: entry_points(names, p, prefix)):
            problem = "the functions to test are in another static archive: give that one too"
        raise InvalidValue(f"{problem}.{hint}")
    if "randombytes_init" in defined:
        functions.append("randombytes_init")
    options = [
        "-Wl,-Bsymbolic",  # so that objects built for a position-independent program will do
        f"-Wl,--no-undefined,--ignore-unresolved-symbol={randomness.POINTER}",
        *(f"-Wl,--wrap={name}" for name in randomness.NAMES),
        *(f"-Wl,-rpath,{Path(path).parent}" for path in paths if path not in static),
    ]
    if any(name.startswith("__ubsan_") for name in undefined):
        options.append("-fsanitize=undefined")
    inputs = ["exports.c", "-Wl,--start-group", *paths, "-Wl,--end-group", "-lm"]
    with tempfile.TemporaryDirectory(prefix="mayo-") as folder:
        source = _exports(functions) + randomness.replacements("__wrap_")
        Path(folder, "exports.c").write_text(source, encoding="ascii")
        linker = _run("cc", "-shared", "-fPIC", *options, *inputs, "-o", "all.so", folder=folder)
        if linker.returncode:
            raise InvalidValue(_why_not_linked(linker.stderr, static))
        return _Linked(f"{folder}/all.so"), set(functions)


def _why_not_linked(messages: str, static: Sequence[str]) -> str:
    if missing := list(dict.fromkeys(re.findall(r"undefined reference to `([^']+)'", messages))):
        shown = ", ".join(missing[:_NAMES_SHOWN])
        if len(missing) > _NAMES_SHOWN:
            shown += f" and {len(missing) - _NAMES_SHOWN} more"
        hint = _neighbours(static, lambda names: names.intersection(missing))
        return (
            f"the static archives need {shown}. Give the archives or shared libraries that have "
            f"them after --library too.{hint}"
        )
    if "-fPIC" in messages:
        return (
            "the static archives cannot go into a shared library as they were compiled: build "
            "them with -fPIC, which in CMake is -DCMAKE_POSITION_INDEPENDENT_CODE=ON"
        )
    return f"the static archives could not be linked: {' '.join(messages.split())}"
