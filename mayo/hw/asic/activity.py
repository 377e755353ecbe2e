"""Simulating a mapped circuit gate by gate, to count how often each net changes."""

from graphlib import TopologicalSorter
from typing import NamedTuple

import numpy as np
from numba import njit

from mayo._support.notices import progress_bar
from mayo.hw.asic.netlist import Netlist, Register
from mayo.hw.asic.reading import MOST_INPUTS
from mayo.hw.lib.timing import BEAT_BYTES
from mayo.hw.verilog.design import SimulationHung

_SRAM_PINS = ("we", "re", "wa", "ra", "d", "q")


class Activity(NamedTuple):
    """From a request's first beat to its response's last. ``accesses`` are by SRAM."""

    packet: bytes
    cycles: int
    toggles: np.ndarray
    accesses: np.ndarray


@njit
def _drive(level: np.ndarray, toggles: np.ndarray, net: int, value: int) -> None:
    toggles[net] += level[net] ^ value
    level[net] = value


@njit
def _settle(level: np.ndarray, toggles: np.ndarray, gates: np.ndarray, truths: np.ndarray) -> None:
    """A row of ``gates`` is the output, and then the inputs, padded with the constant 0."""
    for g in range(len(gates)):
        row = level[gates[g, 1]] | level[gates[g, 2]] << 1 | level[gates[g, 3]] << 2
        if gates[g, 4] | gates[g, 5] | gates[g, 6]:
            row |= level[gates[g, 4]] << 3 | level[gates[g, 5]] << 4 | level[gates[g, 6]] << 5
        _drive(level, toggles, gates[g, 0], truths[g] >> row & 1)


@njit
def _number(level: np.ndarray, nets: np.ndarray) -> int:
    value = 0
    for i in range(len(nets)):
        value |= level[nets[i]] << i
    return value


@njit
def _clock(
    level: np.ndarray,
    toggles: np.ndarray,
    flip_flops: np.ndarray,
    srams: np.ndarray,
    words: np.ndarray,
    accesses: np.ndarray,
) -> None:
    """A row of ``flip_flops`` is d and q, and one of ``srams`` the nets of each of its pins."""
    before = level.copy()
    for f in range(len(flip_flops)):
        _drive(level, toggles, flip_flops[f, 1], before[flip_flops[f, 0]])
    for s in range(len(srams)):
        we, re, wa, ra, d, q = srams[s]
        if before[re[0]]:
            word = words[s, _number(before, ra[:32])]
            for i in range(len(q)):
                if q[i]:
                    _drive(level, toggles, q[i], word[i])
        if before[we[0]]:
            word = words[s, _number(before, wa[:32])]
            for i in range(len(d)):
                word[i] = before[d[i]]
        accesses[s] += before[re[0]] + before[we[0]]


def srams_of(netlist: Netlist) -> list[Register]:
    return [x for x in netlist.registers if x.depth > 1]


class Simulator:
    """It starts from random contents, as a chip does, and is then reset. Gates have no delay."""

    def __init__(self, netlist: Netlist) -> None:
        self._ports, srams = netlist.ports, srams_of(netlist)
        drivers = {x.output: x for x in netlist.gates}
        order = TopologicalSorter({x.output: x.inputs for x in netlist.gates}).static_order()
        gates = [drivers[net] for net in order if net in drivers]
        rows = [[x.output, *x.inputs, *[0] * (MOST_INPUTS - len(x.inputs))] for x in gates]
        self._gates = np.array(rows, np.uint32).reshape(-1, 1 + MOST_INPUTS)
        self._truths = np.array([x.cell.truth for x in gates], np.uint64).view(np.int64)
        pairs = [x.pins["d"] + x.pins["q"] for x in netlist.registers if x.depth == 1]
        self._flip_flops = np.array(pairs, np.uint32).reshape(-1, 2)

        width = max((len(nets) for x in srams for nets in x.pins.values()), default=1)
        self._srams = np.zeros((len(srams), len(_SRAM_PINS), width), np.uint32)
        for rows_of_one, sram in zip(self._srams, srams, strict=True):
            for row, name in zip(rows_of_one, _SRAM_PINS, strict=True):
                row[: len(sram.pins[name])] = sram.pins[name]
        depth = 1 << max((len(x.pins["ra"]) for x in srams), default=0)
        random = np.random.default_rng(0)
        self._words = random.integers(0, 2, (len(srams), depth, width), np.uint8)
        self._level = random.integers(0, 2, netlist.nets, np.uint8)
        self._level[netlist.sources] = 0
        self._level[1] = 1
        self._toggles = np.zeros(netlist.nets, np.uint32)
        self._accesses = np.zeros(len(srams), np.int64)
        self._set(rst=1, m_axis_tready=1)
        self._cycle()
        self._set(rst=0)

    def _set(self, **values: int) -> None:
        for name, value in values.items():
            nets = self._ports[name]
            bits = np.array([value >> i & 1 for i in range(len(nets))], np.uint8)
            self._toggles[nets] += self._level[nets] ^ bits
            self._level[nets] = bits

    def _get(self, name: str) -> int:
        return sum(int(self._level[net]) << i for i, net in enumerate(self._ports[name]))

    def _cycle(self) -> tuple[bool, bytes, bool]:
        """Return whether the core was ready, what it sent, and whether that ends a packet."""
        _settle(self._level, self._toggles, self._gates, self._truths)
        ready, sent, last = bool(self._get("s_axis_tready")), b"", False
        if self._get("m_axis_tvalid"):
            beat = self._get("m_axis_tdata").to_bytes(BEAT_BYTES, "little")
            sent, last = (
                beat[: self._get("m_axis_tkeep").bit_length()],
                bool(self._get("m_axis_tlast")),
            )
        state = self._flip_flops, self._srams, self._words, self._accesses
        _clock(self._level, self._toggles, *state)
        return ready, sent, last

    def exchange(self, packet: bytes, *, expected: int, limit: int, progress: bool) -> Activity:
        if not any(self._cycle()[0] for _ in range(limit)):
            raise SimulationHung(limit)
        self._toggles[:], self._accesses[:] = 0, 0
        response, start, ready = b"", -BEAT_BYTES, True
        with progress_bar(progress, total=expected, unit="cycle") as bar:
            for cycle in range(1, limit):
                if ready and start < len(packet):
                    start += BEAT_BYTES
                    beat = packet[start : start + BEAT_BYTES]
                    self._set(
                        s_axis_tdata=int.from_bytes(beat, "little"),
                        s_axis_tkeep=(1 << len(beat)) - 1,
                        s_axis_tlast=start + BEAT_BYTES >= len(packet),
                        s_axis_tvalid=bool(beat),
                    )
                ready, sent, last = self._cycle()
                response += sent
                bar.update()
                if last:
                    return Activity(response, cycle, self._toggles.copy(), self._accesses.copy())
        raise SimulationHung(limit)
