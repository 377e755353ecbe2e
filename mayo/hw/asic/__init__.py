"""Standard cells and SRAM macros, from a user's Liberty files or from a generic library."""

import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from mayo._support.files import PathLike
from mayo.errors import InvalidValue
from mayo.hw.verilog.design import Design

FABRIC = "standard cells"

Liberty = PathLike | Iterable[PathLike] | None


def paths(liberty: Liberty) -> list[str]:
    """A folder stands for the files in it that end in ``.lib``."""
    found = []
    for path in [liberty] if isinstance(liberty, str | os.PathLike) else liberty or []:
        is_folder = os.path.isdir(path)
        within: Iterable[PathLike] = Path(path).glob("*.[Ll][Ii][Bb]") if is_folder else [path]
        if not (files := sorted(os.fspath(x) for x in within)):
            raise InvalidValue(f"the folder {os.fspath(path)} has no file that ends in .lib")
        found += files
    return found


def synthesize(design: Design, blocks: Mapping[str, str], liberty: Liberty) -> Any:
    from mayo.hw.asic import area, mapping, reading
    from mayo.hw.asic.generic import GENERIC

    library = reading.read(files) if (files := paths(liberty)) else GENERIC
    return area.summary(mapping.mapped(design, blocks, library), library)
