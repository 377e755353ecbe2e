"""The energy of simulated activity, by the library's figures."""

from collections import defaultdict

import numpy as np

from mayo.hw.asic.activity import Activity, Simulator, srams_of
from mayo.hw.asic.cells import Cell, Library
from mayo.hw.asic.mapping import Mapped
from mayo.hw.asic.netlist import Netlist
from mayo.hw.asic.results import CAUSES, Energy


class Model:
    """A change of a net charges the pins on it, and costs its driver's mean internal energy."""

    def __init__(self, netlist: Netlist, library: Library, period_ns: float) -> None:
        load = np.zeros(netlist.nets)
        driven: dict[str, list[int]] = defaultdict(list)
        cells: dict[str, Cell] = {}
        leakage_nw = 0.0
        for nets, i, pin in netlist.loads():
            load[nets[i]] += pin.capacitance
        outputs: list[tuple[Cell | None, list[int]]] = [(x.cell, [x.output]) for x in netlist.gates]
        for cell, nets in outputs + [(x.cell, x.pins["q"]) for x in netlist.registers]:
            if cell:
                cells[cell.name], leakage_nw = cell, leakage_nw + cell.leakage
                driven[cell.name] += nets

        self._toggle = load * (library.volts or 0) ** 2 / 2
        for name, nets in driven.items():
            if tables := cells[name].energies:
                self._toggle[nets] += np.mean([x.at(load[nets]) for x in tables], axis=0)
        self._clocks = library.flip_flop.clocking * sum(x.depth == 1 for x in netlist.registers)
        self._access = np.array([x.cell.clocking if x.cell else 0.0 for x in srams_of(netlist)])
        self._leakage = leakage_nw * period_ns * 1e-6

    def nanojoules(self, run: Activity) -> dict[str, float]:
        """Return the energy by each of the ``CAUSES``."""
        picojoules = [run.toggles @ self._toggle, run.cycles * self._clocks]
        picojoules += [run.accesses @ self._access, run.cycles * self._leakage]
        return {name: float(x) / 1000 for name, x in zip(CAUSES, picojoules, strict=True)}


class Meter:
    """Runs requests on a mapped circuit, one after another, and keeps the energy of each."""

    def __init__(self, circuit: Mapped, library: Library) -> None:
        assert circuit.period_ns is not None
        self._period_ns, self._library = circuit.period_ns, library.name
        self._simulator = Simulator(circuit.netlist)
        self._model = Model(circuit.netlist, library, circuit.period_ns)
        self._runs: dict[str, Activity] = {}

    def run(self, name: str, packet: bytes, *, expected: int, limit: int, progress: bool) -> bytes:
        """Return the response to a request. ``expected`` and ``limit`` count cycles."""
        run = self._simulator.exchange(packet, expected=expected, limit=limit, progress=progress)
        self._runs[name] = run
        return run.packet

    def energy(self) -> Energy:
        """Return the energy of the requests so far, by their names."""
        nanojoules = {name: self._model.nanojoules(run) for name, run in self._runs.items()}
        cycles = {name: run.cycles for name, run in self._runs.items()}
        return Energy(nanojoules, cycles, self._period_ns, self._library)
