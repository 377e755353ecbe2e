"""An exhaustive check of a small masked gadget against one glitch-extended probe."""

import json
import tempfile
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Literal, NamedTuple

import numpy as np

from mayo._support.extras import require
from mayo._support.formats import Document
from mayo._support.inputs import type_name, whole_number
from mayo._support.tables import Table, Tabular
from mayo.errors import InvalidValue
from mayo.hw import tools

if TYPE_CHECKING:
    from amaranth.lib.wiring import Component

MOST_BITS = 24  # of the secrets, shares and masks that one probe depends on
_MOST_SEEN = 64  # bits that one probe sees, which are joined in one integer
_DEEPEST_PIPELINE = 64  # registers in a row, beyond which they are taken for a loop

# Nothing is optimised, so the gates are those that the designer wrote.
_SCRIPT = "read_rtlil in.il; hierarchy -top top; proc; flatten; techmap; dffunmap; opt_clean; "
_REGISTER = "$_DFF_P_"
_GATES: dict[str, Callable[..., np.ndarray]] = {
    "$_NOT_": lambda A: ~A,
    "$_AND_": lambda A, B: A & B,
    "$_OR_": lambda A, B: A | B,
    "$_XOR_": lambda A, B: A ^ B,
    "$_XNOR_": lambda A, B: ~(A ^ B),
    "$_MUX_": lambda A, B, S: A & ~S | B & S,
    _REGISTER: lambda D: D,
}

Net = int | str  # Yosys numbers wires, and writes constants as text


class _Variable(NamedTuple):
    """A bit over whose two values the check runs. Share 1 is the XOR of share 0 and the secret."""

    kind: Literal["secret", "share", "mask"]
    net: Net
    age: int = 0  # of a mask, in cycles


class _Gate(NamedTuple):
    kind: str
    inputs: dict[str, Net]

    @property
    def delay(self) -> int:
        """The cycles from its inputs to its output."""
        return 1 if self.kind == _REGISTER else 0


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
        rows = [(", ".join(names),) for names in self.leaks]
        return [Table(caption, ("what the probe sees",), rows)]


def _netlist(gadget: "Component") -> Document:
    """Return a gadget's gates of one bit, in Yosys's JSON."""
    if not isinstance(gadget, require("hw", "amaranth.lib.wiring").Component):
        raise TypeError(f"a gadget must be an Amaranth Component, not {type_name(gadget)}")
    rtlil = require("hw", "amaranth.back.rtlil").convert(gadget)
    with tempfile.TemporaryDirectory(prefix="mayo-probing-") as name:
        folder = Path(name)
        (folder / "in.il").write_text(rtlil)
        tools.find("yosys").run(["-q", "-p", _SCRIPT + "write_json out.json"], folder)
        return json.loads((folder / "out.json").read_text())["modules"]["top"]


def _gates(netlist: Document) -> dict[Net, _Gate]:
    """Return the gate or register that drives each net."""
    gates = {}
    for cell in netlist["cells"].values():
        if cell["type"] == "$scopeinfo":
            continue
        if cell["type"] not in _GATES:
            raise InvalidValue(f"a gadget has only gates and registers, not {cell['type']}")
        pins = {pin: bits[0] for pin, bits in cell["connections"].items() if pin != "C"}
        output = pins.pop("Q" if cell["type"] == _REGISTER else "Y")
        gates[output] = _Gate(cell["type"], pins)
    return gates


def _ports(netlist: Document, direction: str) -> dict[str, list[Net]]:
    ports = netlist["ports"].items()
    return {name: port["bits"] for name, port in ports if port["direction"] == direction}


def _net_names(netlist: Document) -> dict[Net, str]:
    """Return each net's best name: the shortest that the designer gave it."""
    worst_first = sorted(
        netlist["netnames"].items(), key=lambda item: (-item[1]["hide_name"], -len(item[0]))
    )
    return {net: f"{name}[{i}]" for name, wire in worst_first for i, net in enumerate(wire["bits"])}


class _Circuit:
    """A gadget whose shares and controls hold still, while ``mask`` is new in every cycle."""

    def __init__(self, netlist: Document, controls: Mapping[str, int]) -> None:
        self.gates = _gates(netlist)
        self.outputs = [net for nets in _ports(netlist, "output").values() for net in nets]
        inputs = _ports(netlist, "input")
        self._masks = set(inputs.pop("mask", ()))

        # For each bit of a share, the variables whose XOR it is.
        self.shares: dict[Net, tuple[_Variable, ...]] = {}
        for name in [port.removesuffix("__1") for port in inputs if port.endswith("__1")]:
            if f"{name}__2" in inputs:
                raise InvalidValue(f"the input {name!r} has over two shares, which is the limit")
            pairs = zip(inputs.pop(f"{name}__0"), inputs.pop(f"{name}__1"), strict=True)
            for first, second in pairs:
                self.shares[first] = (_Variable("share", first),)
                self.shares[second] = _Variable("share", first), _Variable("secret", first)
        if not self.shares:
            raise InvalidValue("the gadget has no secret input, such as In(4).array(2)")

        if unknown := controls.keys() - inputs.keys():
            raise InvalidValue(f"the gadget has no control input {min(unknown)!r}")
        self._constants: dict[Net, int] = {"0": 0, "1": 1, "x": 0}
        for name, nets in inputs.items():
            given = controls.get(name, 0)
            given = int(given) if isinstance(given, bool) else given
            value = whole_number(given, f"the control {name}", least=0, most=2 ** len(nets) - 1)
            self._constants |= {net: value >> i & 1 for i, net in enumerate(nets)}
        self.cone, self._support = cache(self._find_cone), cache(self._find_support)

    def _find_cone(self, net: Net) -> frozenset[Net]:
        """Return the registers and inputs whose glitches reach a wire."""
        if net in self._constants:
            return frozenset()
        gate = self.gates.get(net)
        if gate is None or gate.kind == _REGISTER:
            return frozenset([net])
        return frozenset().union(*map(self.cone, gate.inputs.values()))

    def _find_support(self, net: Net, age: int) -> frozenset[_Variable]:
        """Return the variables that decide what a net held ``age`` cycles ago."""
        if age > _DEEPEST_PIPELINE:
            raise InvalidValue("the gadget has feedback, and only pipelines can be checked")
        if gate := self.gates.get(net):
            supports = (self._support(pin, age + gate.delay) for pin in gate.inputs.values())
            return frozenset().union(*supports)
        if net in self._masks:
            return frozenset([_Variable("mask", net, age)])
        return frozenset(self.shares.get(net, ()))

    def _truth_table(self, nets: Collection[Net], rows: Collection[str]) -> np.ndarray:
        """Return the joint value of some nets, for all values of the variables that decide it.

        The variables of the kinds in ``rows`` choose a row, and the others a column.
        """
        variables = sorted(frozenset().union(*(self._support(net, 0) for net in nets)))
        variables.sort(key=lambda variable: variable.kind in rows)
        if len(variables) > MOST_BITS or len(nets) > _MOST_SEEN:
            raise InvalidValue(
                f"a probe sees {len(nets)} bits and depends on {len(variables)}, and the limits "
                f"are {_MOST_SEEN} and {MOST_BITS}: check a narrower gadget"
            )
        # A net's value in every case is one packed array of bits, so a gate is one operation.
        cases = np.arange(1 << len(variables), dtype=np.uint32)
        bits = {variable: np.packbits(cases >> i & 1) for i, variable in enumerate(variables)}
        zeros = np.packbits(np.zeros_like(cases))

        @cache
        def value(net: Net, age: int) -> np.ndarray:
            if gate := self.gates.get(net):
                pins = {pin: value(source, age + gate.delay) for pin, source in gate.inputs.items()}
                return _GATES[gate.kind](**pins)
            if net in self.shares:
                return np.bitwise_xor.reduce([bits[variable] for variable in self.shares[net]])
            if net in self._masks:
                return bits[_Variable("mask", net, age)]
            return ~zeros if self._constants[net] else zeros

        table = np.zeros(len(cases), np.min_scalar_type((1 << len(nets)) - 1))
        for net in nets:
            table = table << 1 | np.unpackbits(value(net, 0), count=len(cases))
        return table.reshape(1 << sum(variable.kind in rows for variable in variables), -1)

    def learns(self, seen: frozenset[Net]) -> bool:
        """Return whether the joint distribution of some nets depends on the secrets."""
        by_secret = np.sort(self._truth_table(seen, rows={"secret"}), axis=1, kind="stable")
        return bool((by_secret != by_secret[0]).any())

    def follows_a_share(self, net: Net) -> bool:
        """Return whether the value of a net ever depends on a share."""
        by_shares = self._truth_table([net], rows={"secret", "share"})
        return bool((by_shares != by_shares[0]).any())


def probe_gadget(gadget: "Component", **controls: int) -> Probing:
    """Try every probe on an Amaranth component, for all secrets, sharings and masks.

    A probe on a wire sees every register and input that a glitch could bring there. Each input that
    is an array of two is a secret, shared independently of the others. ``mask`` is fresh in each
    cycle, and any other input has its value in ``controls``, or 0.

    A gadget that is idle under those controls has not been checked, so it raises ``InvalidValue``.
    """
    netlist = _netlist(gadget)
    circuit, names = _Circuit(netlist, controls), _net_names(netlist)
    cones = {circuit.cone(net) for net in [*circuit.gates, *circuit.shares]}
    probes = [cone for cone in cones if not any(cone < other for other in cones)]
    leaks = [tuple(sorted(names[net] for net in seen)) for seen in probes if circuit.learns(seen)]
    if not leaks and not any(map(circuit.follows_a_share, circuit.outputs)):
        raise InvalidValue(
            "the check is inconclusive, since no output of the gadget depends on a share: "
            "give the controls that set it to work, such as enable=1"
        )
    return Probing(len(probes), tuple(sorted(leaks)))
