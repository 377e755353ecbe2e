"""The sets of every scheme, with their sizes and what is known of their security."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from mayo._support.tables import Table
from mayo.analysis.security.estimates import CLAW_CAVEAT, Estimate, estimate
from mayo.keys.record import Scheme
from mayo.registry import AnyParams, scheme_of

_SIZES = {"secret_key_bytes": "sk", "public_key_bytes": "pk", "signature_bytes": "sig"}
_UNITS = (
    "Sizes are in bytes. Bits are log2 of the gates of the best modelled attack; levels 1, 3 and 5 "
    "ask for 143, 207 and 272. For an unsettled set, the way of counting gates decides."
)


class Standing(NamedTuple):
    below_level: bool
    warnings: list[str]
    remark: str = ""  # what is worth knowing, and no cause for alarm


def estimate_of(p: Any) -> Estimate | None:
    """Return the attack costs, if the set's scheme has a model of them."""
    return estimate(p) if "estimate" in scheme_of(p).features else None


def standing(p: AnyParams) -> Standing:
    """Without a model of attacks, a set that comes with a caution counts as below its level."""
    cautions = scheme_of(p).tooling("listing").cautions(p)
    if (result := estimate_of(p)) is None:
        return Standing(bool(cautions), cautions)
    below, unsettled = (result.standing == x for x in ("below", "unsettled"))
    return Standing(below, [result.verdict] * below + cautions, result.verdict * unsettled)


def named_sets(scheme: Scheme) -> list[AnyParams]:
    return [scheme.Params.named(name) for name in scheme.Params.names()]


def _columns(scheme: Scheme) -> list[str]:
    return ["level", *scheme.tooling("listing").DIMENSIONS, *_SIZES]


def entry(p: AnyParams) -> dict[str, Any]:
    """Return what ``mayo params --json`` says of a set."""
    scheme, result = scheme_of(p), estimate_of(p)
    values = {name: getattr(p, name) for name in _columns(scheme)}
    if result:
        values = {k: x for k, x in result.to_dict().items() if k not in ("format", "version")}
    return {"scheme": scheme.name, "set": p.name, **values, **scheme.tooling("listing").entry(p)}


def _attack_cells(result: Estimate) -> list[str]:
    bits = (f"{result.bits[attack]:.1f}" for attack in (result.weakest, "claw"))
    flags = {"below": ["below level"], "unsettled": ["unsettled: {:.1f} to {:.1f}"], "meets": []}
    marks = [x.format(*result.bounds) for x in flags[result.standing]]
    marks += ["non-strict"] * bool(result.params.departures)
    return [result.weakest, *bits, ", ".join(marks)]


def listing(scheme: Scheme, quoted: Sequence[dict[str, Any]]) -> Table:
    """Return a scheme's named sets, and below them those that a paper only quotes."""
    names, note, attacks = _columns(scheme), scheme.tooling("listing").NOTE, []
    if "estimate" in scheme.features:
        note, attacks = f"{_UNITS} {note} {CLAW_CAVEAT}", ["attack", "bits", "claw"]
    rows = []
    for p in named_sets(scheme):
        remarks = _attack_cells(result) if (result := estimate_of(p)) else [""]
        rows.append([p.name, *(getattr(p, name) or "-" for name in names), *remarks])
    for row in quoted:
        cells = (row.get(name) or "-" for name in ["set", *names, *attacks])
        rows.append([*cells, "quoted, not implemented"])
    return Table("", ["set", *(_SIZES.get(x, x) for x in names), *attacks, ""], rows, [note])
