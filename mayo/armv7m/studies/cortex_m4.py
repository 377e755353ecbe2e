"""What each operation costs on the Cortex-M4: modelled now, or as recorded with the package.

``python -m mayo.armv7m.studies`` renews the record, in about two minutes.
"""

import hashlib
import json
import re
from dataclasses import asdict, dataclass
from pathlib import Path

from mayo._support.files import Output, write_files
from mayo._support.formats import Document, Format
from mayo.armv7m.firmware import Firmware
from mayo.armv7m.images import compiler
from mayo.armv7m.runs import Run
from mayo.armv7m.sources import Variant, generate
from mayo.armv7m.studies.costs import table_4
from mayo.armv7m.studies.samples import signing_inputs
from mayo.errors import InvalidSignature, InvalidValue
from mayo.params import Params

RECORDED_SETS = ("mayo1-r2", "mayo2-r2", "mayo3-r2", "mayo1-r3", "mayo2-r3", "mayo3-r3", "mayo5-r3")

_RECORD = Path(__file__).with_name("record.json")
_FORMAT = Format("mayo-armv7m-record")
_COMMENT = re.compile(r"/\*.*?\*/|@[^\n]*", re.DOTALL)


@dataclass(frozen=True, kw_only=True)
class OperationCost:
    """One operation from a compact key, with a 32-byte message and no restart."""

    cycles: int
    """Modelled, for a Cortex-M4 without wait states. No board has run the firmware."""
    instructions: int
    stack_bytes: int
    ram_bytes: int
    cycle_profile: dict[str, int]


def _cost(run: Run[bytes] | Run[bool]) -> OperationCost:
    if run.cycles is None or run.cycle_profile is None:
        raise InvalidValue('only the Cortex-M4 has a cycle model: give the firmware cpu="m4"')
    return OperationCost(
        cycles=run.cycles,
        instructions=run.instructions,
        stack_bytes=run.stack_bytes,
        ram_bytes=run.ram_bytes,
        cycle_profile=run.cycle_profile,
    )


def cycles(firmware: Firmware, *, seed: int = 0) -> dict[str, OperationCost]:
    """Run each of a Cortex-M4 firmware's operations once, and return its cost by its name."""
    signer = firmware if "sign" in firmware.operations else Firmware(firmware.params)
    for sample in signing_inputs(firmware.params, seed):
        signing = signer.sign(*sample)
        if not signing.restarts:
            break
    generating = signer.keygen(sample.secret_key)
    verifying = firmware.verify(generating.output, signing.output, sample.message)
    if not verifying.output:
        raise InvalidSignature(f"{firmware!r} rejected a valid signature")
    runs: dict[str, Run[bytes] | Run[bool]]
    runs = {"keygen": generating, "sign": signing, "verify": verifying}
    return {operation: _cost(runs[operation]) for operation in firmware.operations}


def _sources_digest() -> str:
    """Digest the firmware's code, whatever its comments and layout."""
    p = Params.named("mayo1-r3")
    variants = Variant(), Variant("pairwise", "square"), Variant(verify_only=True)
    words = [
        _COMMENT.sub("", text).split()
        for variant in variants
        for text in generate(p, variant).values()
    ]
    return hashlib.sha256(repr(words).encode()).hexdigest()


def measure_for_record(name: str, operations: str = "all") -> Document:
    """Return one entry of the record: a firmware's flash, and the cost of each operation."""
    firmware = Firmware(Params.named(name), cpu="m4", operations=operations)
    costs = {operation: asdict(cost) for operation, cost in cycles(firmware).items()}
    return {"code_bytes": firmware.code_bytes, **costs}


def record() -> Document:
    """Return the recorded figures. ``stale`` says whether the firmware has changed since."""
    recorded = json.loads(_RECORD.read_text(encoding="utf-8"))
    return recorded | {"stale": recorded["sources"] != _sources_digest()}


def renew_record() -> None:
    """Measure all that the manual, the notebook and ``mayo reproduce`` show, and store it."""
    figures = {
        "compiler": compiler(),
        "sources": _sources_digest(),
        "sets": {name: measure_for_record(name) for name in RECORDED_SETS},
        "small_verifier": {"mayo1-r3": measure_for_record("mayo1-r3", "verify")},
        "table_4": [asdict(row.cost) for row in table_4()],
    }
    text = json.dumps(_FORMAT.document(figures), indent=1) + "\n"
    write_files(Output(_RECORD, [text.encode()]), force=True)
