"""What signing and verification cost: for one firmware, in Table 4, and as m grows."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from statistics import mean

from mayo._support.inputs import whole_number
from mayo.armv7m.firmware import Firmware, Run
from mayo.armv7m.studies.samples import Sample, signing_inputs
from mayo.errors import InvalidSignature
from mayo.params import Params

_TABLE_4_SETS = ("arm1-old", "arm1-k14", "arm1")


@dataclass(frozen=True, kw_only=True)
class Cost:
    """Emulated instructions, not cycles, for 32-byte messages; and memory.

    Signing is counted without restarts. Both counts are means, though that of constant-time
    signing is the same for every input.
    """

    sign_instructions: int
    verify_instructions: int
    sign_ram_bytes: int
    verify_ram_bytes: int
    code_bytes: int
    set: str = field(default="", compare=False)


@dataclass(frozen=True, kw_only=True)
class Table4Row:
    """One set of the paper's Table 4: our cost with its algorithms."""

    params: Params
    cost: Cost


def _round_trip(firmware: Firmware, sample: Sample, expanded: bool) -> tuple[Run[bytes], Run[bool]]:
    secret_key, message, randomizer = sample
    public_key = firmware.keygen(secret_key).output
    if expanded:
        esk = firmware.expand_secret_key(secret_key).output
        epk = firmware.expand_public_key(public_key).output
        signing = firmware.sign_expanded(esk, message, randomizer)
        verifying = firmware.verify_expanded(epk, signing.output, message)
    else:
        signing = firmware.sign(secret_key, message, randomizer)
        verifying = firmware.verify(public_key, signing.output, message)
    if not verifying.output:
        raise InvalidSignature(f"{firmware!r} rejected a signature of its own")
    return signing, verifying


def measure(firmware: Firmware, *, expanded: bool = False, samples: int = 4, seed: int = 0) -> Cost:
    """Sign and verify under ``samples`` keys, compact or expanded beforehand."""
    samples = whole_number(samples, "samples", least=1)
    inputs = signing_inputs(firmware.params, seed)
    signings: list[Run[bytes]] = []
    verifyings: list[Run[bool]] = []
    while len(signings) < samples:
        signing, verifying = _round_trip(firmware, next(inputs), expanded)
        if not signing.restarts:
            signings.append(signing)
            verifyings.append(verifying)
    return Cost(
        sign_instructions=round(mean(run.instructions for run in signings)),
        verify_instructions=round(mean(run.instructions for run in verifyings)),
        sign_ram_bytes=max(run.ram_bytes for run in signings),
        verify_ram_bytes=max(run.ram_bytes for run in verifyings),
        code_bytes=firmware.code_bytes,
        set=firmware.params.name,
    )


def table_4(*, samples: int = 4, seed: int = 0) -> list[Table4Row]:
    """Measure as the paper does: from expanded keys, pair by pair, with the square solver.

    The rows are its original set, then that with m = 64, then that with k = 10 as well.
    """
    rows = []
    for name in _TABLE_4_SETS:
        p = Params.named(name)
        firmware = Firmware(p, evaluation="pairwise", solver="square")
        cost = measure(firmware, expanded=True, samples=samples, seed=seed)
        rows.append(Table4Row(params=p, cost=cost))
    return rows


def cost_by_m(
    ms: Iterable[int],
    *,
    n: int = 66,
    o: int = 10,
    k: int = 10,
    evaluation: str = "shared",
    expanded: bool = True,
    seed: int = 0,
) -> dict[int, Cost]:
    """Measure round-2 sets that differ only in m, once each, to show the step at m = 32 j.

    The sets need not be secure or within the specification, but m may not exceed ko.
    """
    sets = [Params(n=n, m=m, o=o, k=k, revision="r2", strict=False) for m in ms]
    return {
        p.m: measure(Firmware(p, evaluation=evaluation), expanded=expanded, samples=1, seed=seed)
        for p in sets
    }
