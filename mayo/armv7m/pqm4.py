"""The firmware's sources as an implementation for pqm4, the Cortex-M4 benchmarking framework."""

import re
from string import Template

from mayo.armv7m import sources
from mayo.params import Params

IMPLEMENTATION = "m4stream"
"""The folder below the scheme's. The firmware streams its keys from AES, and never stores them."""

_SYMBOL = re.compile(r"\bmayo_(?!\w+\.(?:c|h|S|inc)\b)")  # and not a file's name


def adapt(p: Params, files: dict[str, str]) -> dict[str, str]:
    """Return the files with NIST's interface added, and the set's name in every symbol."""
    prefix = re.sub(r"\W", "_", p.name if p.name.startswith("mayo") else f"mayo-{p.name}")
    interface = sources.shipped("pqm4_api.c", "pqm4_api.h")
    files = files | {"api.c": interface["pqm4_api.c"]}
    renamed = {name: _SYMBOL.sub(f"{prefix}_", text) for name, text in files.items()}
    renamed["api.h"] = Template(interface["pqm4_api.h"]).substitute(
        name=p.name,
        prefix=prefix,
        PREFIX=prefix.upper(),
        secret_key_bytes=p.secret_key_bytes,
        public_key_bytes=p.public_key_bytes,
        signature_bytes=p.signature_bytes,
    )
    return dict(sorted(renamed.items()))
