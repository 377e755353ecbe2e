"""The JSON documents that ``mayo hw`` prints, and that stored results hold."""

from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

from mayo.hw.fpga.routing import Routing
from mayo.hw.host.accelerator import MESSAGE_BYTES
from mayo.hw.host.bound import BoundCore


def document(kind: str, facts: dict[str, Any]) -> dict[str, Any]:
    return {"format": f"mayo-hw-{kind}", "version": 1, **facts}


def simulation(
    view: BoundCore,
    operations: Sequence[str] | None = None,
    *,
    message: bytes = bytes(MESSAGE_BYTES),
    **inputs: Any,
) -> dict[str, Any]:
    """Simulate and check, given the arguments of ``BoundCore.exercise``."""
    results = {
        name: asdict(run) | {"output": run.output if name == "verify" else run.output.hex()}
        for name, run in view.exercise(operations, message=message, **inputs).items()
    }
    facts = {"method": "simulated", "message_bytes": len(message), "operations": results}
    return document("sim", view.describe() | facts)


def latency(
    view: BoundCore,
    operations: Sequence[str] | None = None,
    *,
    message_bytes: int = MESSAGE_BYTES,
    restarts: int = 0,
) -> dict[str, Any]:
    inputs = {"message_bytes": message_bytes, "restarts": restarts}
    cycles = {name: view.predict(name, **inputs) for name in operations or view.operations}
    results = {name: {"cycles": int(x), "phases": x.phases} for name, x in cycles.items()}
    facts = {"method": "modelled", **inputs, "operations": results}
    return document("latency", view.describe() | facts)


def synthesis(view: BoundCore, *, energy: bool = False, **options: Any) -> dict[str, Any]:
    facts = {"method": "synthesised", **view.core.synthesize(**options).to_dict()}
    if energy:
        model = view.core.energy(liberty=options["liberty"])
        facts["energy"] = {"method": "modelled", **model.to_dict()}
    return document("synth", view.describe() | facts)


def routed(view: BoundCore, result: Routing) -> dict[str, Any]:
    """The times are modelled cycles at the routed clock."""
    cycles = {name: view.predict(name).cycles for name in view.operations}
    times = {
        x: {"cycles": y, "microseconds": round(y / result.fmax_mhz, 2)} for x, y in cycles.items()
    }
    facts = {"method": "routed", **result.to_dict(), "operations": times}
    return document("route", view.describe() | facts)
