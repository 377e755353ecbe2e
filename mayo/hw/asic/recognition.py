"""What a Liberty cell is to the flow: a gate, a flip-flop, an SRAM, or of no use for a reason."""

from collections.abc import Sequence

from mayo.errors import InvalidValue
from mayo.hw.asic import conditions
from mayo.hw.asic.cells import FALL, MOST_INPUTS, RISE, Figure, FlipFlop, Gate, Pin, Sram
from mayo.hw.asic.figures import Figures, Port, Unusable
from mayo.hw.asic.header import Header
from mayo.hw.asic.liberty import Group
from mayo.hw.asic.logic import States, truth_table, variables
from mayo.hw.asic.lookup import largest, weighted_sum

_MOST_ADDRESS_BITS, _MOST_WORD_BITS = 24, 4096
_COMBINATIONAL = ("combinational", "combinational_rise", "combinational_fall")
# Attributes of cells that belong at a chip's edge or between its power domains.
_SPECIAL = ("pad_cell", "is_level_shifter", "is_isolation_cell", "always_on")


def recognise(header: Header, cell: Group) -> Gate | FlipFlop | Sram:
    """Return a cell with its figures, or raise ``Unusable``."""
    figures = Figures(header, cell)
    if cell.each("memory"):  # a macro's dont_use only tells synthesis not to infer it
        return _sram(figures)
    outputs = figures.ports_towards("output")
    if cell.is_true("dont_use"):
        raise Unusable("marked dont_use")
    if any(map(cell.is_true, _SPECIAL)) or cell.text("switch_cell_type"):
        raise Unusable("a pad, or for power domains")
    if figures.ports_towards("inout") or any(port.text("three_state") for port in outputs):
        raise Unusable("three-state or bidirectional")
    if cell.each("latch", "latch_bank", "statetable") or cell.text("clock_gating_integrated_cell"):
        raise Unusable("a latch or a clock gate")
    if cell.each("bus", "bundle", "ff_bank") or len(cell.each("ff")) > 1:
        raise Unusable("several bits wide, with no memory group")
    return _flip_flop(figures) if cell.each("ff") else _gate(figures)


def _gate(figures: Figures) -> Gate:
    inputs, outputs = figures.ports_towards("input"), figures.ports_towards("output")
    if not inputs or not any(port.text("function") for port in outputs):
        raise Unusable("no logic function")
    if len(outputs) > 1:
        raise Unusable("several outputs")
    if len(inputs) > MOST_INPUTS:
        raise Unusable(f"more than {MOST_INPUTS} inputs")
    (output,) = outputs
    states = States([port.name for port in inputs])
    truth = states.where(output.text("function"))
    if truth in (0, states.all):
        raise Unusable("no logic function")
    signals = {output.name: output.text("function")}
    timings = output.timings(*_COMBINATIONAL)
    return Gate(
        name=figures.cell.name,
        area=figures.area(),
        truth=truth,
        arcs=tuple(figures.arc(_related(timings, port)) for port in inputs),
        inputs=tuple(figures.gate_input(port, signals) for port in inputs),
        leakage=figures.leakage(signals),
        energy=figures.output_energy(output, signals, Figure.OUTPUT_ENERGY),
        lacks=figures.lacks(),
    )


def _related(timings: Sequence[Group], port: Port) -> list[Group]:
    return [timing for timing in timings if port.name in timing.words("related_pin")]


def _flip_flop(figures: Figures) -> FlipFlop:
    """Any asynchronous clear or preset is tied off, and a second output is left open."""
    (ff,) = figures.cell.each("ff")
    if len(ff.names) != 2:
        raise InvalidValue("its ff group does not name the state and its inverse")
    state, inverse = ff.names
    tied = _inactive(ff.text("clear"), ff.text("preset"))
    clocks, data_names = variables(ff.text("clocked_on")), variables(ff.text("next_state"))
    inputs = {port.name for port in figures.ports_towards("input")}
    if len(clocks) != 1 or len(data_names) != 1 or inputs != {*clocks, *data_names, *tied}:
        raise Unusable("a flip-flop with an enable, a scan input or other logic")
    if truth_table(ff.text("clocked_on"), clocks) != 0b10:
        raise Unusable("a flip-flop for the falling edge")
    clock, data = figures.port(clocks[0]), figures.port(data_names[0])

    outputs = {port.name: port.text("function") for port in figures.ports_towards("output")}
    outputs = {
        name: function
        for name, function in outputs.items()
        if variables(function) in ([state], [inverse])
    }
    if not outputs:
        raise Unusable("a flip-flop whose output has no function of its state")
    signals = {**tied, inverse: f"!{state}", **outputs}
    at_rest = {state: ff.text("next_state"), **signals}  # it already holds its input's value
    states = States([data.name], at_rest)
    inverts = {name: states.where(name) != states.where(data.name) for name in outputs}
    output = figures.port(min(outputs, key=inverts.__getitem__))

    clock_edge = figures.input_energy(clock, at_rest, Figure.CLOCK_ENERGY)
    return FlipFlop(
        name=figures.cell.name,
        area=figures.area(),
        inverts=inverts[output.name],
        launch=figures.arc(output.timings("rising_edge")),
        inputs={"d": figures.clocked_input(data, signals, Figure.DATA_ENERGY)},
        clock_capacitance=figures.capacitance(clock),
        cycle_energy=weighted_sum([(2.0, clock_edge)]),
        min_period=figures.min_period(clock),
        leakage=figures.leakage(signals),
        energy=figures.output_energy(output, signals, Figure.OUTPUT_ENERGY),
        lacks=figures.lacks(),
    )


def _inactive(*functions: str) -> dict[str, str]:
    """Return a constant for each input of these functions, such that all of them are false."""
    names = variables(*functions)
    states = States(names)
    active = 0
    for function in filter(None, functions):
        active |= states.where(function)
    for state in range(states.count):
        if not active >> state & 1:
            return {name: str(state >> index & 1) for index, name in enumerate(names)}
    raise Unusable("a flip-flop that is always cleared or preset")


def _two_ports(figures: Figures) -> tuple[Port, Group, Port, Group]:
    """Return an output with its memory_read, and another port's input with its memory_write."""
    ports = figures.ports.values()
    reads = [(port, read) for port in ports for read in port.each("memory_read")]
    writes = [(port, write) for port in ports for write in port.each("memory_write")]
    # A port for a built-in self-test shares the memory's circuits with an ordinary one.
    writes = [
        (port, write) for port, write in writes if "BIST" not in write.text("address").upper()
    ]
    if not reads or not writes:
        raise Unusable("a memory without both a memory_read and a memory_write group")
    for output, read in reads:
        for data, write in writes:
            if write.text("address") != read.text("address"):
                return output, read, data, write
    raise Unusable("a memory with one port, where the cores read and write at once")


def _sram(figures: Figures) -> Sram:
    memory = figures.cell.each("memory")[0]
    output, read, data, write = _two_ports(figures)
    rising, falling = output.timings("rising_edge"), output.timings("falling_edge")
    launches = falling or rising
    if not launches or not write.text("clocked_on"):
        raise Unusable("a memory that is read or written without a clock")
    if not data.timings("setup_rising") and data.timings("setup_falling"):
        raise Unusable("a memory that takes its inputs at the falling edge")
    clock_names = dict.fromkeys([write.text("clocked_on"), launches[0].text("related_pin")])
    clocks = [figures.port(name) for name in clock_names]
    clock_groups = [figures.energy_groups(clock, Figure.CLOCK_ENERGY) for clock in clocks]
    energies = [conditions.idle_and_access_energy(figures.header, each) for each in clock_groups]

    inputs = {
        "d": figures.clocked_input(data, {}),
        "wa": figures.clocked_input(figures.port(write.text("address")), {}),
        "ra": figures.clocked_input(figures.port(read.text("address")), {}),
    }
    inputs["we"] = inputs["re"] = _enable(figures, clocks) or inputs["wa"]
    return Sram(
        name=figures.cell.name,
        area=figures.area(),
        depth=1 << _bits(memory, "address_width", _MOST_ADDRESS_BITS),
        width=_bits(memory, "word_width", _MOST_WORD_BITS),
        launch=figures.arc(launches),
        reads_late=bool(falling),
        inputs=inputs,
        clock_capacitance=sum(map(figures.capacitance, clocks)),
        cycle_energy=weighted_sum([(1.0, idle) for idle, _ in energies]),
        access_energy=largest([access for _, access in energies]),
        min_period=max(map(figures.min_period, clocks)),
        leakage=figures.leakage({}),
        energy=figures.output_energy(output, {}, None),
        lacks=figures.lacks(),
    )


def _enable(figures: Figures, clocks: Sequence[Port]) -> Pin | None:
    """Return the worst of a memory's single clocked inputs, since Liberty does not name enables."""
    pins = [
        figures.clocked_input(port, {})
        for port in figures.ports_towards("input")
        if port.groups[0].kind == "pin"
        and any(_related(port.timings("setup_rising"), clock) for clock in clocks)
    ]
    if not pins:
        return None
    return Pin(
        capacitance=max(pin.capacitance for pin in pins),
        energy=largest([pin.energy for pin in pins]),
        setups=(
            largest([pin.setups[RISE] for pin in pins]),
            largest([pin.setups[FALL] for pin in pins]),
        ),
    )


def _bits(memory: Group, attribute: str, most: int) -> int:
    bits = memory.amount(attribute)
    if not bits or not bits.is_integer() or bits > most:
        raise InvalidValue(f"its {attribute} is not a whole number from 1 to {most}")
    return int(bits)
