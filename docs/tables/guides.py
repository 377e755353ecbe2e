"""The guides, and the page of assumptions and limits."""

from collections.abc import Iterator

from mayo import Params, analysis
from mayo.analysis.papers.designs import core_of
from mayo.analysis.security.attacks import Pricing
from mayo.analysis.security.coverage import standing
from mayo.params.official import FURTHER_ROUND_3
from mayo.params.shape import Shape

from .hardware import members
from .markdown import table
from .sources import provenance

_ROUND_3 = [f"mayo{number}-r3" for number in (1, 2, 3, 5)]
# Quoted, for those sets at 36 gates, from a port of CryptographicEstimators' just_guess.py.
_JUST_GUESS = (169.6, 160.2, 243.2, 336.6)
_SEARCHED_OIL = 34  # the largest o in the default search at level 1
_CORES = {
    "compact verifier": "`--preset compact --only verify`",
    "compact": "`--preset compact`",
    "fast": "none",
}


def round_3_sets() -> Iterator[str]:
    rows = []
    for p in map(Params.named, _ROUND_3):
        result = analysis.estimate(p)
        sizes = p.public_key_bytes, p.signature_bytes
        bits = f"{result.bits[result.weakest]:.1f}"
        rows.append((f"`{p.name}`", p.level, *sizes, bits, result.required_bits, result.standing))
    sizes = "Public key, bytes", "Signature, bytes"
    columns = "Set", "Level", *sizes, "Cheapest attack, bits", "The level asks", "Standing"
    yield table(columns, rows, left=(0, 6))


def three_cores() -> Iterator[str]:
    syntheses, rows = members(), []
    for name, flags in _CORES.items():
        data = syntheses[name].data
        core = core_of(data)
        signing = core.predict("sign") if "sign" in core.operations else None
        rows.append((name, flags, data["luts"], data["brams"], signing, core.predict("verify")))
    columns = "Core", "Flags", "LUTs", "Block RAMs", "Cycles to sign", "Cycles to verify"
    yield table(columns, rows, left=(0, 1))
    yield provenance((syntheses[name] for name in _CORES), "The areas")


def just_guess() -> Iterator[str]:
    rows = []
    for name, quoted in zip(_ROUND_3, _JUST_GUESS, strict=True):
        result = analysis.estimate(Params.named(name))
        rows.append((f"`{name}`", quoted, f"{result.bits[result.weakest]:.1f}"))
    yield table(("Set", "Just Guess, quoted", "Our cheapest modelled attack"), rows)


def large_oil_sets() -> Iterator[str]:
    rows = []
    for level, sets in FURTHER_ROUND_3.items():
        for n, m, o, k in sets:
            if o > _SEARCHED_OIL:
                p = Shape(n, m, o, k, "r3", level)
                attack, bits = Pricing().weakest(p)
                sizes = p.public_key_bytes, p.signature_bytes
                verdict = f"`{attack}`", f"{bits:.1f}", standing(Pricing(), p)
                rows.append((level, str((n, m, o, k)), *sizes, *verdict))
    sizes = "Public key, bytes", "Signature, bytes"
    columns = "Level", "(n, m, o, k)", *sizes, "Cheapest attack", "Bits", "Standing"
    yield table(columns, rows, left=(0, 1, 4, 6))
