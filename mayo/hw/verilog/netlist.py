"""Amaranth's netlist as RTLIL, with the ports that the components declare and exact widths.

Left to itself, Amaranth makes a port of each run of nets that crosses into a module, under any
name or none, and trims operands so that no linter can tell a real mismatch. Its netlist is
private, which is why the dependency has an upper bound.
"""

from collections.abc import Iterator
from copy import copy
from typing import Any

from amaranth import Fragment, Value
from amaranth.back import rtlil
from amaranth.hdl import _ast, _ir, _nir
from amaranth.lib import wiring

_IN, _OUT = _nir.ModuleNetFlow.Input, _nir.ModuleNetFlow.Output


def _declared(fragment: Any) -> Iterator[tuple[str, Any, Any]]:
    """Yield the name, signal and direction of each port of the component that made a fragment."""
    for origin in fragment.origins or ():
        if isinstance(origin, wiring.Component):
            for path, member, port in origin.signature.flatten(origin):
                if isinstance(signal := Value.cast(port), _ast.Signal):
                    flow = _IN if member.flow is wiring.In else _OUT
                    yield "__".join(map(str, path)), signal, flow


def prefer_port_names(design: Any) -> None:
    """Where a port and another signal have one name, let the other take the suffix."""
    for fragment, info in design.fragments.items():
        names = info.signal_names
        owners = {name: signal for signal, name in names.items()}
        for name, signal, _ in _declared(fragment):
            if signal in names and name in owners and owners[name] is not signal:
                rival, spare = owners[name], names[signal]
                names[rival], names[signal] = spare, name
                owners[spare], owners[name] = rival, signal


def _regroup_ports(netlist: Any, module: Any, declared: list[tuple[str, Any, Any]]) -> None:
    """Carry the same nets in whole signals: the declared ones first, and then the widest."""
    names, flows = module.signal_names, module.net_flow
    pending = {net for net, flow in flows.items() if flow in (_IN, _OUT)}
    others = sorted(names, key=lambda x: ("$" in names[x], -len(x)))
    candidates = [(signal, flow) for _, signal, flow in declared if signal in names]
    candidates += [(signal, flow) for signal in others for flow in (_IN, _OUT)]
    taken, ports = set(names.values()), {}
    for signal, flow in candidates:
        value, name = netlist.signals[signal], names[signal]
        nets = [net for net in dict.fromkeys(value) if not net.is_const]
        if not (new := [net for net in nets if net in pending and flows[net] is flow]):
            continue
        if "$" in name or any((flows.get(net) is _IN) != (flow is _IN) for net in nets):
            value, name = _nir.Value(new), name.strip("$").partition("$")[0] + f"_{flow.value}"
            while name in taken:
                name += "_"
            taken.add(name)
        ports[name] = value, flow
        pending.difference_update(new)
    # What no signal names, such as an instance's clock, stays as Amaranth had it.
    for name, (value, flow) in module.ports.items():
        if left := [net for net in value if net in pending]:
            ports[name if len(left) == len(value) else f"{name}$"] = _nir.Value(left), flow
    module.ports = dict(sorted(ports.items(), key=lambda port: port[0] not in ("clk", "rst")))


class _Emitter(rtlil.ModuleEmitter):
    def shorten_operand(self, value: Any, *, signed: bool) -> Any:
        return value

    def emit_operator(self, cell_idx: int, cell: Any) -> None:
        if (known := _foregone(cell)) is None:
            super().emit_operator(cell_idx, cell)
        else:
            self.builder.connect(self.cell_wires[cell_idx].name, f"1'{known:d}")

    def emit_part(self, cell_idx: int, cell: Any) -> None:
        """Shift at the operand's width, and take the part from that."""
        part, whole = self.cell_wires[cell_idx], copy(cell)
        whole.width = max(cell.width, len(cell.value))
        self.cell_wires[cell_idx] = shifted = self.builder.wire(whole.width)
        super().emit_part(cell_idx, whole)
        self.builder.connect(
            part.name, f"{shifted.name} [{cell.width - 1}:0]" if cell.width else "{ }"
        )

    def emit_submodule_wires(self) -> None:
        self.outputs = {
            (number, name): self.emit_driven_wire(value).name
            for number in self.module.submodules
            for name, (value, flow) in self.netlist.modules[number].ports.items()
            if flow is _OUT
        }

    def emit_submodules(self) -> None:
        """An output goes to a wire of its own, since some of its bits may be constants."""
        for number in self.module.submodules:
            if not self.empty_checker.is_empty(number):
                child = self.netlist.modules[number]
                pins = {name: self.io_sigspec(x) for name, (x, _) in child.io_ports.items()}
                for name, (value, _) in child.ports.items():
                    pins[name] = self.outputs.get((number, name)) or self.sigspec(value)
                self.builder.cell("\\" + ".".join(child.name), child.name[-1], ports=pins)


def _foregone(cell: Any) -> bool | None:
    """Return the result of an unsigned comparison that its constant bits alone decide."""
    if cell.operator not in ("u<", "u<=", "u>", "u>="):
        return None
    low, high = cell.inputs[::-1] if ">" in cell.operator else cell.inputs

    def bound(value: Any, unknown: int) -> int:
        return sum((x.const if x.is_const else unknown) << i for i, x in enumerate(value))

    outcomes = {bound(low, x) < bound(high, 1 - x) + ("=" in cell.operator) for x in (0, 1)}
    return outcomes.pop() if len(outcomes) == 1 else None


def to_rtlil(top: Any, ports: list[Any], name: str, platform: Any) -> str:
    design = Fragment.get(top, platform).prepare(ports=ports, hierarchy=(name,))
    prefer_port_names(design)
    netlist = _ir.build_netlist(design)
    declared = {info.name: list(_declared(x)) for x, info in design.fragments.items()}
    for module in netlist.modules[1:]:
        _regroup_ports(netlist, module, declared[module.name])

    empty, text = rtlil.EmptyModuleChecker(netlist), rtlil.Design(emit_src=False)
    for number, module in enumerate(netlist.modules):
        if not empty.is_empty(number):
            builder = text.module(".".join(module.name))
            _Emitter(builder, netlist, module, _ast.SignalDict(), empty).emit()
    return str(text)
