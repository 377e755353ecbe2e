"""Simulating a mapped circuit gate by gate, to count how often each net changes.

``levels`` holds the value of every net, and ``toggles`` counts its changes.
"""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
from numba import njit

from mayo._support.notices import progress_bar
from mayo.hw.asic.cells import MOST_INPUTS, FlipFlop
from mayo.hw.asic.netlist import Netlist, Register
from mayo.hw.lib.timing import BEAT_BYTES
from mayo.hw.verilog.design import SimulationHung

_SRAM_PINS = ("we", "re", "wa", "ra", "d", "q")
_MOST_ADDRESS_BITS = 32


class Activity(NamedTuple):
    """What happened from a request's first beat to its response's last."""

    packet: bytes  # the response
    cycles: int
    toggles: np.ndarray  # by net
    accesses: np.ndarray  # the reads and writes of each SRAM


class _Outputs(NamedTuple):
    """What a core shows in one cycle."""

    ready: bool  # for a beat of a request
    sent: bytes
    last: bool  # whether that ends the response


@njit
def _drive(levels: np.ndarray, toggles: np.ndarray, net: int, value: int) -> None:
    toggles[net] += levels[net] ^ value
    levels[net] = value


@njit
def _settle(levels: np.ndarray, toggles: np.ndarray, gates: np.ndarray, truths: np.ndarray) -> None:
    """Evaluate the gates in order. A row of ``gates`` is the output, the inputs, and zeros."""
    for g in range(len(gates)):
        state = levels[gates[g, 1]] | levels[gates[g, 2]] << 1 | levels[gates[g, 3]] << 2
        if gates[g, 4] | gates[g, 5] | gates[g, 6]:  # few gates have more than three inputs
            state |= levels[gates[g, 4]] << 3 | levels[gates[g, 5]] << 4 | levels[gates[g, 6]] << 5
        _drive(levels, toggles, gates[g, 0], truths[g] >> state & 1)


@njit
def _address(levels: np.ndarray, nets: np.ndarray) -> int:
    value = 0
    for bit in range(min(len(nets), _MOST_ADDRESS_BITS)):
        value |= levels[nets[bit]] << bit
    return value


@njit
def _clock(
    levels: np.ndarray,
    toggles: np.ndarray,
    flip_flops: np.ndarray,
    srams: np.ndarray,
    words: np.ndarray,
    accesses: np.ndarray,
) -> None:
    """Apply a rising edge to the registers.

    A row of ``flip_flops`` is d, q and whether it inverts. One of ``srams`` has the nets of each of
    ``_SRAM_PINS``, padded with zeros.
    """
    before = levels.copy()
    for f in range(len(flip_flops)):
        _drive(levels, toggles, flip_flops[f, 1], before[flip_flops[f, 0]] ^ flip_flops[f, 2])
    for s in range(len(srams)):
        we, re, wa, ra, d, q = srams[s]
        if before[re[0]]:
            word = words[s, _address(before, ra)]
            for bit in range(len(q)):
                if q[bit]:
                    _drive(levels, toggles, q[bit], word[bit])
        if before[we[0]]:
            word = words[s, _address(before, wa)]
            for bit in range(len(d)):
                word[bit] = before[d[bit]]
        accesses[s] += before[re[0]] + before[we[0]]


def _gate_arrays(netlist: Netlist) -> tuple[np.ndarray, np.ndarray]:
    """Return the nets and the truth tables of the gates, with every driver before its readers."""
    gates = [gate for level in netlist.levels() for gate in level]
    nets = np.zeros((len(gates), 1 + MOST_INPUTS), np.uint32)
    for row, gate in zip(nets, gates, strict=True):
        row[: 1 + len(gate.inputs)] = gate.output, *gate.inputs
    return nets, np.array([gate.cell.truth for gate in gates], np.uint64).view(np.int64)


def _flip_flop_array(netlist: Netlist) -> np.ndarray:
    rows = [
        [*pins["d"], *pins["q"], cell.inverts]
        for _, cell, pins, _ in netlist.registers
        if isinstance(cell, FlipFlop)
    ]
    return np.array(rows, np.uint32).reshape(-1, 3)


def _sram_array(srams: list[Register]) -> np.ndarray:
    widest = max((len(nets) for sram in srams for nets in sram.pins.values()), default=1)
    array = np.zeros((len(srams), len(_SRAM_PINS), widest), np.uint32)
    for rows, sram in zip(array, srams, strict=True):
        for row, name in zip(rows, _SRAM_PINS, strict=True):
            row[: len(sram.pins[name])] = sram.pins[name]
    return array


class Simulator:
    """A core of gates without delays. It starts from random bits, as a chip does, and is reset."""

    def __init__(self, netlist: Netlist) -> None:
        srams = netlist.srams
        self._ports = netlist.ports
        self._gates, self._truths = _gate_arrays(netlist)
        self._flip_flops, self._srams = _flip_flop_array(netlist), _sram_array(srams)

        random = np.random.default_rng(0)
        depth = 1 << max((len(sram.pins["ra"]) for sram in srams), default=0)
        self._words = random.integers(0, 2, (len(srams), depth, self._srams.shape[2]), np.uint8)
        self._levels = random.integers(0, 2, netlist.net_count, np.uint8)
        self._levels[netlist.sources] = 0
        self._levels[1] = 1
        self._toggles = np.zeros(netlist.net_count, np.uint32)
        self._accesses = np.zeros(len(srams), np.int64)

        self._set(rst=1, m_axis_tready=1)
        self._cycle()
        self._set(rst=0)

    def drive(self, inputs: Mapping[str, int]) -> None:
        """Give some input ports these values from now on, and let one cycle pass."""
        self._set(**inputs)
        self._cycle()

    def _set(self, **values: int) -> None:
        for port, value in values.items():
            nets = self._ports[port]
            bits = np.array([value >> bit & 1 for bit in range(len(nets))], np.uint8)
            self._toggles[nets] += self._levels[nets] ^ bits
            self._levels[nets] = bits

    def _get(self, port: str) -> int:
        return sum(int(self._levels[net]) << bit for bit, net in enumerate(self._ports[port]))

    def _cycle(self) -> _Outputs:
        _settle(self._levels, self._toggles, self._gates, self._truths)
        ready, sent, last = bool(self._get("s_axis_tready")), b"", False
        if self._get("m_axis_tvalid"):
            beat = self._get("m_axis_tdata").to_bytes(BEAT_BYTES, "little")
            sent = beat[: self._get("m_axis_tkeep").bit_length()]
            last = bool(self._get("m_axis_tlast"))
        registers = self._flip_flops, self._srams, self._words, self._accesses
        _clock(self._levels, self._toggles, *registers)
        return _Outputs(ready, sent, last)

    def _offer(self, packet: bytes, start: int) -> None:
        """Put the beat that starts at a byte on the input, or nothing after the packet's end."""
        beat = packet[start : start + BEAT_BYTES]
        self._set(
            s_axis_tdata=int.from_bytes(beat, "little"),
            s_axis_tkeep=(1 << len(beat)) - 1,
            s_axis_tlast=start + BEAT_BYTES >= len(packet),
            s_axis_tvalid=bool(beat),
        )

    def exchange(self, packet: bytes, *, expected: int, limit: int, progress: bool) -> Activity:
        """Send a request once the core is ready. ``expected`` and ``limit`` count cycles."""
        if not any(self._cycle().ready for _ in range(limit)):
            raise SimulationHung(limit)
        self._toggles[:], self._accesses[:] = 0, 0
        response, start = b"", 0
        self._offer(packet, start)
        with progress_bar(progress, total=expected, unit="cycle") as bar:
            for cycle in range(1, limit):
                ready, sent, last = self._cycle()
                response += sent
                bar.update()
                if last:
                    return Activity(response, cycle, self._toggles.copy(), self._accesses.copy())
                if ready and start < len(packet):
                    start += BEAT_BYTES
                    self._offer(packet, start)
        raise SimulationHung(limit)
