"""The energy of a core's operations as an ASIC: a model without wires or a clock tree."""

from dataclasses import asdict, dataclass
from typing import TYPE_CHECKING, Any

from mayo._support.tables import Table, Tabular
from mayo.errors import InvalidValue, WrongResult
from mayo.hw import asic
from mayo.hw.host.protocol import Command, Status, response

if TYPE_CHECKING:
    from mayo.hw.host.bound import BoundCore


@dataclass(frozen=True)
class Energy(Tabular):
    """``nanojoules`` has each operation's energy by cause, and ``cycles`` its simulated cycles."""

    nanojoules: dict[str, dict[str, float]]
    cycles: dict[str, int]
    period_ns: float
    library: str

    def microjoules(self, operation: str) -> float:
        """Return an operation's total."""
        return sum(self.nanojoules[operation].values()) / 1000

    def to_dict(self) -> dict[str, Any]:
        """Return the result as plain values."""
        return asdict(self)

    def tables(self) -> list[Table]:
        caption = (
            f"Microjoules, modelled from the simulated activity of gates in {self.library} at "
            f"{self.period_ns:.2f} ns, without wires, glitches or a clock tree."
        )
        causes = next(iter(self.nanojoules.values()))
        rows = [[x, *(f"{y[x] / 1000:.3f}" for y in self.nanojoules.values())] for x in causes]
        rows.append(["total", *(f"{self.microjoules(x):.3f}" for x in self.cycles)])
        return [Table(caption, ["cause", *self.cycles], rows)]


def energy(view: "BoundCore", liberty: asic.Liberty, message: bytes, progress: bool) -> Energy:
    """The gates' own results are checked against the reference."""
    from mayo.hw.asic import activity, mapping, power, reading

    if not (files := asic.paths(liberty)):
        raise InvalidValue("energy needs Liberty files: the generic library has no figures for it")
    library = reading.read(files)
    if not library.volts or not any(x.energies for x in library.gates):
        raise InvalidValue(f"{library.name} has no nom_voltage or no tables of internal power")
    netlist, period, _ = mapping.mapped(view.design, view.blocks, library)
    assert period is not None
    simulator, model = activity.Simulator(netlist), power.Model(netlist, library, period)
    example, runs = view.example(message), {}
    due = {"keygen": example.public_key, "sign": example.signature, "verify": b""}
    for name in view.operations:
        packet = view.request(Command[name.upper()], example, message)
        limits = {"expected": view.expected(name), "limit": view.cycle_limit(len(packet))}
        runs[name] = simulator.exchange(packet, **limits, progress=progress)
        answer = response(runs[name].packet)
        if (answer.status, answer.payload) != (Status.OK, due[name]):
            raise WrongResult(f"{name} differs from the reference in the gates of {view.core!r}")
    nanojoules = {name: model.nanojoules(run) for name, run in runs.items()}
    return Energy(nanojoules, {name: x.cycles for name, x in runs.items()}, period, library.name)
