"""An exhaustive check of a small masked gadget against one glitch-extended probe."""

import json
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from mayo._support.extras import require
from mayo._support.tables import Table, Tabular
from mayo.errors import InvalidValue
from mayo.hw import tools

MOST_BITS = 24  # of the secrets, shares and masks that one probe depends on

# Nothing is optimised, so the gates are those that the designer wrote.
_SCRIPT = "read_rtlil in.il; hierarchy -top top; proc; flatten; techmap; dffunmap; opt_clean; "
_REGISTER = "$_DFF_P_"
_GATES: dict[str, Callable[..., Any]] = {
    "$_NOT_": lambda A: ~A,
    "$_AND_": lambda A, B: A & B,
    "$_OR_": lambda A, B: A | B,
    "$_XOR_": lambda A, B: A ^ B,
    "$_XNOR_": lambda A, B: ~(A ^ B),
    "$_MUX_": lambda A, B, S: A & ~S | B & S,
    _REGISTER: lambda D: D,
}

Net = int | str  # Yosys numbers wires, and writes constants as text
Variable = tuple[str, int, int]  # "secret", "share" or "mask"; a net; a mask's age in cycles


@dataclass(frozen=True)
class Probing(Tabular):
    """``leaks`` has, for each probe that learns of a secret, the registers and inputs that it sees.

    ``probes`` counts those that were tried: every other wire shows a part of what one of them does.
    """

    probes: int
    leaks: tuple[tuple[str, ...], ...]

    @property
    def secure(self) -> bool:
        """Whether no probe learns anything."""
        return not self.leaks

    def tables(self) -> list[Table]:
        caption = f"{len(self.leaks)} of {self.probes} glitch-extended probes learn of a secret."
        return [Table(caption, ("what the probe sees",), [(", ".join(x),) for x in self.leaks])]


def _netlist(gadget: Any) -> dict[str, Any]:
    rtlil = require("hw", "amaranth.back.rtlil").convert(gadget)
    with tempfile.TemporaryDirectory(prefix="mayo-probing-") as name:
        folder = Path(name)
        (folder / "in.il").write_text(rtlil)
        tools.find("yosys").run(["-q", "-p", _SCRIPT + "write_json out.json"], folder)
        return json.loads((folder / "out.json").read_text())["modules"]["top"]


class _Circuit:
    """A gadget whose shares and controls hold still, while ``mask`` is new in every cycle."""

    def __init__(self, netlist: dict[str, Any], controls: dict[str, int]) -> None:
        self.gates: dict[Net, tuple[str, dict[str, Net]]] = {}
        for cell in netlist["cells"].values():
            if cell["type"] == "$scopeinfo":
                continue
            if cell["type"] not in _GATES:
                raise InvalidValue(f"a gadget has only gates and registers, not {cell['type']}")
            pins = {pin: bits[0] for pin, bits in cell["connections"].items() if pin != "C"}
            self.gates[pins.pop("Q" if "Q" in pins else "Y")] = cell["type"], pins

        inputs = {x: y["bits"] for x, y in netlist["ports"].items() if y["direction"] == "input"}
        self.masks = set(inputs.pop("mask", ()))
        self.shares: dict[Net, tuple[int, int]] = {}  # share 0's net, and which share this is
        for name in [x[:-3] for x in inputs if x.endswith("__1")]:
            for first, second in zip(
                inputs.pop(f"{name}__0"), inputs.pop(f"{name}__1"), strict=True
            ):
                self.shares |= {first: (first, 0), second: (first, 1)}
        if not self.shares:
            raise InvalidValue("the gadget has no secret input, such as In(4).array(2)")
        if unknown := controls.keys() - inputs.keys():
            raise InvalidValue(f"the gadget has no control input {min(unknown)!r}")
        self.constants: dict[Net, int] = {"0": 0, "1": 1, "x": 0}
        for name, bits in inputs.items():
            self.constants |= {net: controls.get(name, 0) >> i & 1 for i, net in enumerate(bits)}

        named = sorted(netlist["netnames"].items(), key=lambda x: (-x[1]["hide_name"], -len(x[0])))
        self.names = {net: f"{name}[{i}]" for name, x in named for i, net in enumerate(x["bits"])}
        self.cone, self.support = cache(self._cone), cache(self._support)

    def _cone(self, net: Net) -> frozenset[Net]:
        """The registers and inputs whose glitches reach a wire."""
        kind, pins = self.gates.get(net, (_REGISTER, {}))
        if kind == _REGISTER:
            return frozenset() if net in self.constants else frozenset([net])
        return frozenset().union(*map(self.cone, pins.values()))

    def _support(self, net: Any, age: int) -> frozenset[Variable]:
        if age > 64:
            raise InvalidValue("the gadget has feedback, and only pipelines can be checked")
        if net in self.gates:
            kind, pins = self.gates[net]
            return frozenset().union(
                *(self.support(x, age + (kind == _REGISTER)) for x in pins.values())
            )
        if net in self.shares:
            first, share = self.shares[net]
            return frozenset([("share", first, 0), ("secret", first, 0)][: 1 + share])
        return frozenset([("mask", net, age)] if net in self.masks else [])

    def learns(self, seen: frozenset[Net]) -> bool:
        """Whether these wires' joint distribution differs between any two values of the secrets."""
        variables = sorted(frozenset().union(*(self.support(x, 0) for x in seen)))
        variables.sort(key=lambda x: x[0] == "secret")
        secrets = sum(x[0] == "secret" for x in variables)
        if len(variables) > MOST_BITS or len(seen) > 64:
            raise InvalidValue(
                f"a probe sees {len(seen)} bits and depends on {len(variables)}, and the limits "
                f"are 64 and {MOST_BITS}: check a narrower gadget"
            )
        cases = np.arange(1 << len(variables), dtype=np.uint32)
        columns = {x: np.packbits(cases >> i & 1) for i, x in enumerate(variables)}
        zeros = np.packbits(cases & 0)

        @cache
        def value(net: Any, age: int) -> np.ndarray:
            if net in self.gates:
                kind, pins = self.gates[net]
                age += kind == _REGISTER
                return _GATES[kind](**{pin: value(x, age) for pin, x in pins.items()})
            if net in self.shares:
                first, share = self.shares[net]
                return columns["share", first, 0] ^ (columns["secret", first, 0] if share else 0)
            if net in self.masks:
                return columns["mask", net, age]
            return ~zeros if self.constants[net] else zeros

        views = np.zeros(len(cases), np.min_scalar_type((1 << len(seen)) - 1))
        for net in seen:
            views = views << 1 | np.unpackbits(value(net, 0), count=len(cases))
        by_secret = np.sort(views.reshape(1 << secrets, -1), axis=1, kind="stable")
        return bool((by_secret != by_secret[0]).any())


def probe_gadget(gadget: Any, **controls: int) -> Probing:
    """Try every probe on an Amaranth component, for all secrets, sharings and masks.

    A probe on a wire sees every register and input that a glitch could bring there. Each input that
    is an array of two is a secret, shared independently of the others. ``mask`` is fresh in each
    cycle, and any other input has its value in ``controls``, or 0.
    """
    circuit = _Circuit(_netlist(gadget), controls)
    cones = {circuit.cone(net) for net in [*circuit.gates, *circuit.shares]}
    widest = [x for x in cones if not any(x < other for other in cones)]
    leaks = (tuple(sorted(circuit.names[net] for net in x)) for x in widest if circuit.learns(x))
    return Probing(len(widest), tuple(sorted(leaks)))
