"""The energy of simulated activity, by the library's figures."""

import numpy as np

from mayo.hw.asic import timing
from mayo.hw.asic.activity import Activity, Simulator
from mayo.hw.asic.cells import Figure, Library, Sram, missing_figures
from mayo.hw.asic.netlist import Netlist
from mayo.hw.asic.results import Energy

_PJ_PER_NW_NS = 1e-6


def _toggle_energies(netlist: Netlist, library: Library, slews: np.ndarray) -> np.ndarray:
    """Return the pJ of a change of each net: in its load, in its driver, and in what it drives."""
    assert library.volts
    loads = netlist.capacitances()
    energies = loads * library.volts**2 / 2
    for gates in timing.same_cells(netlist.gates):
        cell = gates[0].cell
        inputs = np.array([gate.inputs for gate in gates])
        outputs = np.array([gate.output for gate in gates])
        energies[outputs] += cell.energy.at(slews[inputs].mean(axis=1), loads[outputs])
        for pin, nets in zip(cell.inputs, inputs.T, strict=True):
            np.add.at(energies, nets, pin.energy.at(slews[nets], loads[outputs]))
    for bank in timing.register_banks(netlist):
        outputs = bank.nets["q"]
        energies[outputs] += bank.cell.energy.at(library.slew_ns, loads[outputs])
        for name, pin in bank.cell.inputs.items():
            nets = bank.nets[name]
            np.add.at(energies, nets, pin.energy.at(slews[nets], 0.0))
    return energies


class Model:
    """What each event in a circuit costs. ``missing`` lists the cells that lack a figure for it."""

    def __init__(self, netlist: Netlist, library: Library) -> None:
        assert library.volts
        self.period_ns, slews = timing.analyse(netlist, library)
        self._toggle_pj = _toggle_energies(netlist, library, slews)

        # In every cycle, the clock's pins are charged and the cells behind them switch.
        self._flip_flops_pj = self._idle_srams_pj = 0.0
        access_pj = {}
        for cell, instances, _ in timing.register_banks(netlist):
            within = float(cell.cycle_energy.at(library.slew_ns, 0.0))
            cycle_pj = instances * (within + cell.clock_capacitance * library.volts**2)
            if isinstance(cell, Sram):
                self._idle_srams_pj += cycle_pj
                access_pj[cell.name] = float(cell.access_energy.at(library.slew_ns, 0.0))
            else:
                self._flip_flops_pj += cycle_pj
        srams, cells = netlist.srams, netlist.cells()
        self._access_pj = np.array([access_pj[s.cell.name] if s.cell else 0.0 for s in srams])
        self._leakage_pj = sum(cell.leakage for cell in cells) * self.period_ns * _PJ_PER_NW_NS

        self.missing = missing_figures(cells, list(Figure))
        if left_out := sorted({f"the RAMs of {sram.block}" for sram in srams if not sram.cell}):
            self.missing["macro"] = left_out
        self._unknown = set()
        if all(Figure.LEAKAGE in cell.lacks for cell in cells):
            self._unknown.add("leakage")
        if srams and all(not s.cell or Figure.CLOCK_ENERGY in s.cell.lacks for s in srams):
            self._unknown.add("SRAM")

    def nanojoules(self, run: Activity) -> dict[str, float]:
        """Return a run's energy by cause, without the causes for which there is no figure."""
        picojoules = {
            "logic": run.toggles @ self._toggle_pj,
            "flip-flop clocks": run.cycles * self._flip_flops_pj,
            "SRAM": run.accesses @ self._access_pj + run.cycles * self._idle_srams_pj,
            "leakage": run.cycles * self._leakage_pj,
        }
        return {
            cause: float(pj) / 1000
            for cause, pj in picojoules.items()
            if cause not in self._unknown
        }


class Meter:
    """Runs requests on a mapped circuit, one after another, and keeps the energy of each."""

    def __init__(self, netlist: Netlist, library: Library) -> None:
        self._library_name = library.name
        self.simulator, self._model = Simulator(netlist), Model(netlist, library)
        self._runs: dict[str, Activity] = {}

    def run(self, name: str, packet: bytes, *, expected: int, limit: int, progress: bool) -> bytes:
        """Return the response to a request. ``expected`` and ``limit`` count cycles."""
        run = self.simulator.exchange(packet, expected=expected, limit=limit, progress=progress)
        self._runs[name] = run
        return run.packet

    def energy(self) -> Energy:
        """Return the energy of the requests so far, by their names."""
        return Energy(
            nanojoules={name: self._model.nanojoules(run) for name, run in self._runs.items()},
            cycles={name: run.cycles for name, run in self._runs.items()},
            period_ns=self._model.period_ns,
            library=self._library_name,
            missing=self._model.missing,
        )
