"""What stands at the head of each file that is made of a core."""

from dataclasses import replace

import mayo
from mayo.hw.fpga.routing import Routing
from mayo.hw.host.blueprint import Blueprint, P

LICENCE = "SPDX-License-Identifier: Apache-2.0"


def heading(*lines: str, marker: str = "//") -> str:
    """Return the licence and these lines as comments, which no line break can leave."""
    return "".join(f"{marker} {line}\n" for line in "\n".join([LICENCE, *lines]).splitlines())


def warnings(blueprint: Blueprint[P]) -> list[str]:
    """Return the lines that every file must have, if the core should not be used."""
    return [f"WARNING: {warning}" for warning in blueprint.warnings]


def summary(blueprint: Blueprint[P]) -> list[str]:
    """Return the lines that say what a core is: its scheme, sets, warnings and options."""
    sets = ", ".join(f"{number}: {p.name}" for number, p in enumerate(blueprint.sets))
    return [
        f"{blueprint.scheme}, by mayo-toolkit {mayo.__version__}",
        f"sets {sets}",
        *warnings(blueprint),
        blueprint.settings,
    ]


def description(blueprint: Blueprint[P]) -> list[str]:
    """Return the summary, and then the fields of each request with their lengths in bytes."""
    lines = summary(blueprint)
    for p in blueprint.sets:
        lines.append(
            f"{p.name}: public key {p.public_key_bytes}, signature {p.signature_bytes} bytes"
        )
        for command in blueprint.commands:
            lengths = blueprint.fields(p, command)
            fields = ", ".join(f"{name} {length}" for name, length in lengths.items())
            lines.append(f"  command {command.value}, {command.operation}: {fields or 'no fields'}")
    return lines + [f"with its user's own {part}" for part in blueprint.own_parts]


def with_warnings(routed: Routing, blueprint: Blueprint[P]) -> Routing:
    """Return a routed core with the warnings among the comments of its bitstream.

    An ECP5's .bit file starts with FF 00, then has comments that each end with 00, and then FF.
    """
    bitstream = routed.bitstream
    end = bitstream.find(b"\xff", 1)
    comments = b"".join(line.encode() + b"\0" for line in warnings(blueprint))
    return replace(routed, bitstream=bitstream[:end] + comments + bitstream[end:])
