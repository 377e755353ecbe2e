"""The JSON documents that ``mayo hw`` prints, and that stored results hold."""

from collections.abc import Sequence
from dataclasses import asdict

from mayo._support.files import PathLike
from mayo._support.formats import Document, Format
from mayo.hw import asic
from mayo.hw.fpga.routing import Routing
from mayo.hw.host.accelerator import BoundCore
from mayo.hw.host.protocol import MESSAGE_BYTES

SIMULATION = Format("mayo-hw-sim")
LATENCY = Format("mayo-hw-latency")
SYNTHESIS = Format("mayo-hw-synth")
ROUTE = Format("mayo-hw-route")


def of_several_sets(reports: Sequence[Document], results: str = "operations") -> Document:
    """Join one core's reports for some of its sets. A single report stays as it is.

    That is the first report with one more entry, such as "operations_by_set", which has the
    ``results`` of each report by the name of its set.
    """
    if len(reports) == 1:
        return reports[0]
    by_set = {report["set"]: report[results] for report in reports}
    return reports[0] | {f"{results}_by_set": by_set}


def simulation(
    bound: BoundCore,
    operations: Sequence[str] | None = None,
    *,
    message: bytes = bytes(MESSAGE_BYTES),
    seed: bytes | None = None,
    randomizer: bytes | None = None,
    vcd: PathLike | None = None,
    force: bool = False,
) -> Document:
    """Simulate the operations and check them, as ``BoundCore.exercise`` does, and report each."""
    runs = bound.exercise(
        operations, message=message, seed=seed, randomizer=randomizer, vcd=vcd, force=force
    )
    results = {}
    for name, run in runs.items():
        output = run.output if isinstance(run.output, bool) else run.output.hex()
        results[name] = asdict(run) | {"output": output}
    facts = {"method": "simulated", "message_bytes": len(message), "operations": results}
    return SIMULATION.document(bound.describe() | facts)


def latency(
    bound: BoundCore,
    operations: Sequence[str] | None = None,
    *,
    message_bytes: int = MESSAGE_BYTES,
    restarts: int = 0,
) -> Document:
    """Report each operation's predicted cycles."""
    inputs = {"message_bytes": message_bytes, "restarts": restarts}
    results = {}
    for name in operations or bound.operations:
        prediction = bound.predict(name, message_bytes=message_bytes, restarts=restarts)
        results[name] = {"cycles": prediction.cycles, "phases": prediction.phases}
    facts = {"method": "modelled", **inputs, "operations": results}
    return LATENCY.document(bound.describe() | facts)


def synthesis(
    bound: BoundCore,
    *,
    target: str = "xc7",
    liberty: asic.Liberty = None,
    exclude_cells: asic.Patterns = (),
    energy: bool = False,
) -> Document:
    """Synthesise the core and report its area and delay, and for an ASIC its ``energy`` too."""
    result = bound.core.synthesize(target=target, liberty=liberty, exclude_cells=exclude_cells)
    facts = {"method": "synthesised", **result.to_dict()}
    if energy:
        model = bound.energy(liberty=liberty, exclude_cells=exclude_cells)
        facts["energy"] = {"method": "modelled", **model.to_dict()}
    return SYNTHESIS.document(bound.describe() | facts)


def routed(bound: BoundCore, result: Routing) -> Document:
    """Report a route. Each operation's time is its predicted cycles, at the routed clock.

    A core of several sets has the times of them all, as ``of_several_sets`` gives them.
    """
    others = [bound.core.for_set(p) for p in bound.core.sets if p != bound.params]
    return of_several_sets([_routed_set(view, result) for view in [bound, *others]])


def _routed_set(bound: BoundCore, result: Routing) -> Document:
    times = {}
    for name in bound.operations:
        cycles = bound.predict(name).cycles
        times[name] = {"cycles": cycles, "microseconds": round(cycles / result.fmax_mhz, 2)}
    facts = {"method": "routed", **result.to_dict(), "operations": times}
    return ROUTE.document(bound.describe() | facts)
