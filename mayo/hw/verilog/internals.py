"""Every use of Amaranth's private interfaces. Raise its bound in pyproject.toml only after tests.

They serve to write RTLIL with the ports that the components declare, and with exact widths. Left
to itself, Amaranth makes a port of each run of nets that crosses into a module, under any name or
none, and trims operands so that no linter can tell a real mismatch.
"""

import inspect
import operator
from collections.abc import Callable, Iterator
from copy import copy
from typing import NamedTuple

from amaranth import ClockDomain, Elaboratable, Fragment, Signal, Value
from amaranth.back import rtlil
from amaranth.hdl import _ast, _ir, _nir
from amaranth.lib import wiring
from amaranth.sim import Simulator

_IN, _OUT = _nir.ModuleNetFlow.Input, _nir.ModuleNetFlow.Output
_CLOCK_AND_RESET = ("clk", "rst")
# The operators in which no bit of the result depends on a higher bit of an operand.
_NARROWABLE = ("+", "-", "*", "~", "&", "|", "^", "m")
_ON_CONSTANTS: dict[str, Callable[..., int]] = {
    "==": operator.eq,
    "!=": operator.ne,
    "~": operator.invert,
    "&": operator.and_,
    "|": operator.or_,
    "^": operator.xor,
    "+": operator.add,
    "b": bool,
    "r|": bool,
}


class Rtlil(NamedTuple):
    """Some modules, and by each one's name the docstring of the component that made it."""

    text: str
    docstrings: dict[str, str]


class _Port(NamedTuple):
    name: str
    signal: Signal
    flow: _nir.ModuleNetFlow


def _declared_ports(fragment: Fragment) -> Iterator[_Port]:
    """Yield each port of the component that made a fragment."""
    for origin in fragment.origins or ():
        if isinstance(origin, wiring.Component):
            for path, member, port in origin.signature.flatten(origin):
                if isinstance(signal := Value.cast(port), Signal):
                    flow = _IN if member.flow is wiring.In else _OUT
                    yield _Port("__".join(map(str, path)), signal, flow)


def _prefer_port_names(design: _ir.Design) -> None:
    """Where a port and another signal have one name, let the other take the suffix."""
    for fragment, info in design.fragments.items():
        names = info.signal_names
        owners = {name: signal for signal, name in names.items()}
        for name, signal, _ in _declared_ports(fragment):
            if signal in names and name in owners and owners[name] is not signal:
                rival, spare = owners[name], names[signal]
                names[rival], names[signal] = spare, name
                owners[spare], owners[name] = rival, signal


def signals_by_name(simulator: Simulator) -> dict[str, Signal]:
    """Return a simulation's signals, named as in the Verilog: "engine.total", for example."""
    _prefer_port_names(simulator._design)
    return {
        ".".join([*module.name[1:], name]): signal
        for module in simulator._design.fragments.values()
        for signal, name in module.signal_names.items()
    }


def _regroup_ports(netlist: _nir.Netlist, module: _nir.Module, declared: list[_Port]) -> None:
    """Carry the nets that enter or leave a module in whole signals, and not in runs of bits.

    The declared ports are tried first, and then the other signals from the widest down.
    """
    names, flows = module.signal_names, module.net_flow
    pending = {net for net, flow in flows.items() if flow in (_IN, _OUT)}
    others = sorted(names, key=lambda signal: ("$" in names[signal], -len(signal)))
    candidates = [(port.signal, port.flow) for port in declared if port.signal in names]
    candidates += [(signal, flow) for signal in others for flow in (_IN, _OUT)]
    taken = set(names.values())
    ports = {}
    for signal, flow in candidates:
        value, name = netlist.signals[signal], names[signal]
        nets = [net for net in dict.fromkeys(value) if not net.is_const]
        carried = [net for net in nets if net in pending and flows[net] is flow]
        if not carried:
            continue
        mixed_directions = any((flows.get(net) is _IN) != (flow is _IN) for net in nets)
        if "$" in name or mixed_directions:  # the signal cannot be a port as it is
            value = _nir.Value(carried)
            name = name.strip("$").partition("$")[0] + f"_{flow.value}"
            while name in taken:
                name += "_"
            taken.add(name)
        ports[name] = value, flow
        pending.difference_update(carried)
    # What no signal names, such as an instance's clock, stays as Amaranth had it.
    for name, (value, flow) in module.ports.items():
        if left := [net for net in value if net in pending]:
            ports[name if len(left) == len(value) else f"{name}$"] = _nir.Value(left), flow
    module.ports = dict(sorted(ports.items(), key=lambda port: port[0] not in _CLOCK_AND_RESET))


def _narrow_operators(netlist: _nir.Netlist) -> None:
    """Drop the top bits of a result that nothing reads or names, such as a sum's carry."""
    narrowable = {
        number: cell
        for number, cell in enumerate(netlist.cells)
        if isinstance(cell, _nir.Operator) and cell.operator in _NARROWABLE
    }
    needed = {net for value in netlist.signals.values() for net in value}
    for module in netlist.modules:
        needed.update(net for value, _ in module.ports.values() for net in value)
    for number, cell in enumerate(netlist.cells):
        if number not in narrowable:
            needed |= cell.input_nets()
    # A result without a name is made before whatever reads it.
    for number, cell in reversed(narrowable.items()):
        width = cell.width
        while width > 1 and _nir.Net.from_cell(number, width - 1) not in needed:
            width -= 1
        if width < cell.width:
            cell.inputs = tuple(_nir.Value(operand[:width]) for operand in cell.inputs)
        needed |= cell.input_nets()


def _number(value: _nir.Value) -> int | None:
    """Return what a value is, if it is constant."""
    return sum(net.const << bit for bit, net in enumerate(value)) if value.is_const else None


def _without_logic(cell: _nir.Operator) -> _nir.Value | None:
    """Return the constant or the operand that an operator's result is, if it is either."""
    numbers = [_number(operand) for operand in cell.inputs]
    if cell.operator in _ON_CONSTANTS and None not in numbers:
        return _nir.Value.from_const(int(_ON_CONSTANTS[cell.operator](*numbers)), cell.width)
    if (decided := _constant_comparison(cell)) is not None:
        return _nir.Value.from_const(int(decided), 1)
    if cell.operator == "m":
        _, if_set, if_clear = cell.inputs
        if numbers[0] is not None or if_set == if_clear:
            return if_set if numbers[0] else if_clear
    if cell.operator in ("+", "|", "^") and 0 in numbers:
        return cell.inputs[1 - numbers.index(0)]
    if cell.operator == "&" and (ones := (1 << cell.width) - 1) in numbers:
        return cell.inputs[1 - numbers.index(ones)]
    if cell.operator in ("b", "r|", "r&", "r^") and len(cell.inputs[0]) == 1:
        return cell.inputs[0]
    return None


def _constant_comparison(cell: _nir.Operator) -> bool | None:
    """Return the result of an unsigned comparison that its constant bits alone decide."""
    if cell.operator not in ("u<", "u<=", "u>", "u>="):
        return None
    low, high = cell.inputs[::-1] if ">" in cell.operator else cell.inputs

    def bound(value: _nir.Value, unknown: int) -> int:
        """Return an operand's value if each bit that is no constant is ``unknown``."""
        return sum((net.const if net.is_const else unknown) << i for i, net in enumerate(value))

    def holds(a: int, b: int) -> bool:
        return a <= b if "=" in cell.operator else a < b

    at_best = holds(bound(low, 0), bound(high, 1))
    at_worst = holds(bound(low, 1), bound(high, 0))
    return at_best if at_best == at_worst else None


class _Emitter(rtlil.ModuleEmitter):
    """Amaranth's writer of one module's RTLIL, with exact widths and the regrouped ports."""

    def emit_cells(self) -> None:
        self.constants: dict[_nir.Net, _nir.Net] = {}  # results that have proved to be constant
        super().emit_cells()

    def shorten_operand(self, value: _nir.Value, *, signed: bool) -> _nir.Value:
        return value

    def emit_operator(self, cell_idx: int, cell: _nir.Operator) -> None:
        """Write an operator that needs no logic, such as 1 == 2 or x + 0, as its result."""
        cell = copy(cell)
        cell.inputs = tuple(
            _nir.Value(self.constants.get(net, net) for net in operand) for operand in cell.inputs
        )
        if (result := _without_logic(cell)) is None:
            super().emit_operator(cell_idx, cell)
            return
        self.builder.connect(self.cell_wires[cell_idx].name, self.sigspec(result))
        for bit, net in enumerate(result):
            if net.is_const:
                self.constants[_nir.Net.from_cell(cell_idx, bit)] = net

    def emit_part(self, cell_idx: int, cell: _nir.Part) -> None:
        """Shift at the operand's width, and take the part from that."""
        part, whole = self.cell_wires[cell_idx], copy(cell)
        whole.width = max(cell.width, len(cell.value))
        self.cell_wires[cell_idx] = shifted = self.builder.wire(whole.width)
        super().emit_part(cell_idx, whole)
        self.builder.connect(
            part.name, f"{shifted.name} [{cell.width - 1}:0]" if cell.width else "{ }"
        )

    def emit_memory(self, cell_idx: int, cell: _nir.Memory) -> None:
        """Write a memory's first contents word by word. Amaranth makes an object for each bit."""
        if not cell.width or not cell.depth:
            super().emit_memory(cell_idx, cell)
            return
        ones = (1 << cell.width) - 1
        bits = "".join(f"{word & ones:0{cell.width}b}" for word in reversed(cell.init))
        ports = {"ADDR": "{  }", "DATA": f"{len(bits)}'{bits}", "EN": f"{cell.width}'{ones:b}"}
        parameters = {
            "MEMID": self.memories[cell_idx].memid,
            "ABITS": 0,
            "WIDTH": cell.width,
            "WORDS": cell.depth,
            "PRIORITY": 0,
        }
        self.builder.cell("$meminit_v2", ports=ports, parameters=parameters, src_loc=cell.src_loc)

    def emit_submodule_wires(self) -> None:
        """Give each output of a submodule a wire of its own, as some bits may be constants."""
        self.outputs = {
            (number, name): self.emit_driven_wire(value).name
            for number in self.module.submodules
            for name, (value, flow) in self.netlist.modules[number].ports.items()
            if flow is _OUT
        }

    def emit_submodules(self) -> None:
        for number in self.module.submodules:
            if self.empty_checker.is_empty(number):
                continue
            child = self.netlist.modules[number]
            pins = {name: self.io_sigspec(value) for name, (value, _) in child.io_ports.items()}
            for name, (value, _) in child.ports.items():
                pins[name] = self.outputs.get((number, name)) or self.sigspec(value)
            self.builder.cell("\\" + ".".join(child.name), child.name[-1], ports=pins)


def _docstring(*origins: object) -> str:
    """Return the docstring of the first of these whose class is not Amaranth's, if it has one."""
    for origin in origins:
        for kind in type(origin).__mro__[:-1]:
            if kind.__doc__ and kind.__module__.partition(".")[0] not in ("amaranth", "typing"):
                return inspect.cleandoc(kind.__doc__)
    return ""


def to_rtlil(
    top: Elaboratable,
    name: str,
    platform: object,
    *,
    interface: wiring.Component,
    separator: str,
    domain: ClockDomain | None = None,
) -> Rtlil:
    """Return the RTLIL of ``top``, as a module of this name and its submodules.

    Its ports are the ``domain``'s clock and reset, and those of ``interface``. ``separator`` joins
    the parts of a port's name.
    """
    ports = [] if domain is None else [("clk", domain.clk, None), ("rst", domain.rst, None)]
    directions = {wiring.In: _ir.PortDirection.Input, wiring.Out: _ir.PortDirection.Output}
    for path, member, signal in interface.signature.flatten(interface):
        port = Value.cast(signal)
        if len(port) or isinstance(port, Signal):  # a `Choice` among one is no signal
            ports.append((separator.join(map(str, path)), port, directions[member.flow]))

    design = Fragment.get(top, platform).prepare(ports=ports, hierarchy=(name,))
    _prefer_port_names(design)
    netlist = _ir.build_netlist(design)
    fragments = {info.name: fragment for fragment, info in design.fragments.items()}
    for module in netlist.modules[1:]:
        _regroup_ports(netlist, module, list(_declared_ports(fragments[module.name])))
    _narrow_operators(netlist)

    empty_checker, text = rtlil.EmptyModuleChecker(netlist), rtlil.Design(emit_src=False)
    for number, module in enumerate(netlist.modules):
        if not empty_checker.is_empty(number):
            builder = text.module(".".join(module.name))
            _Emitter(builder, netlist, module, _ast.SignalDict(), empty_checker).emit()
    docstrings = {
        ".".join(path): _docstring(*fragment.origins or ()) for path, fragment in fragments.items()
    }
    return Rtlil(str(text), docstrings | {name: _docstring(interface)})
