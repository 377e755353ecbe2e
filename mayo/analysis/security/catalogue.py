"""The sets of every scheme, with their sizes and what is known of their security."""

from collections.abc import Sequence
from typing import NamedTuple, cast

from mayo._support.formats import Document
from mayo._support.tables import Table
from mayo.analysis.security.attacks import CLAW
from mayo.analysis.security.estimates import CLAW_CAVEAT, Estimate, estimate, results
from mayo.keys.record import Scheme
from mayo.params import Params
from mayo.registry import AnyParams, scheme_of

_SIZE_TITLES = {"secret_key_bytes": "sk", "public_key_bytes": "pk", "signature_bytes": "sig"}
_UNITS = (
    "Sizes are in bytes. Bits are log2 of the gates of the best modelled attack; levels 1, 3 and 5 "
    "ask for 143, 207 and 272. For an unsettled set, the way of counting gates decides."
)


class Standing(NamedTuple):
    """What to tell someone who makes a key, a core or firmware for a set.

    Attributes:
        below_level: Whether a known attack costs less than the set's level asks.
        warnings: Reasons not to use the set.
        remark: What is worth knowing, and no cause for alarm.
    """

    below_level: bool
    warnings: list[str]
    remark: str = ""


def estimate_of(p: AnyParams) -> Estimate | None:
    """Return the attack costs, if the set's scheme has a model of them."""
    return estimate(cast(Params, p)) if "estimate" in scheme_of(p).features else None


def standing(p: AnyParams) -> Standing:
    """Return what to say of a set. With no model of attacks, a caution counts as below level."""
    cautions = scheme_of(p).tooling("listing").cautions(p)
    result = estimate_of(p)
    if result is None:
        return Standing(bool(cautions), cautions)
    if result.standing == "below":
        return Standing(True, [result.verdict, *cautions])
    if result.unpriced:
        return Standing(False, [result.verdict, *cautions])
    return Standing(False, cautions, result.verdict if result.standing == "unsettled" else "")


def named_sets(scheme: Scheme) -> list[AnyParams]:
    return [scheme.Params.named(name) for name in scheme.Params.names()]


def _attributes(scheme: Scheme) -> list[str]:
    """Return the attributes of a set that a listing shows."""
    return ["level", *scheme.tooling("listing").DIMENSIONS, *_SIZE_TITLES]


def entry(p: AnyParams) -> Document:
    """Return what ``mayo params --json`` says of a set."""
    scheme = scheme_of(p)
    if result := estimate_of(p):
        values = results(result)
    else:
        values = {name: getattr(p, name) for name in _attributes(scheme)}
    return {"scheme": scheme.name, "set": p.name, **values, **scheme.tooling("listing").entry(p)}


def _attack_cells(result: Estimate) -> list[str]:
    """Return the cheapest attack, its cost, the claw bound and the set's flags."""
    flags = []
    if result.standing == "below":
        flags.append("below level")
    elif result.unpriced:
        flags.append("unsettled: has an unpriced weakness")
    elif result.standing == "unsettled":
        low, high = result.bounds
        flags.append(f"unsettled: {low:.1f} to {high:.1f}")
    if result.params.departures:
        flags.append("non-strict")
    costs = [f"{result.bits[attack]:.1f}" for attack in (result.weakest, CLAW)]
    return [result.weakest, *costs, ", ".join(flags)]


def listing(scheme: Scheme, quoted: Sequence[Document]) -> Table:
    """Return a scheme's named sets, and below them those that a paper only quotes."""
    attributes = _attributes(scheme)
    note = scheme.tooling("listing").NOTE
    attack_titles = []
    if "estimate" in scheme.features:
        note = f"{_UNITS} {note} {CLAW_CAVEAT}"
        attack_titles = ["attack", "bits", "claw"]
    rows = []
    for p in named_sets(scheme):
        result = estimate_of(p)
        remarks = _attack_cells(result) if result else [""]
        rows.append([p.name, *(getattr(p, name) or "-" for name in attributes), *remarks])
    for row in quoted:
        cells = (row.get(name) or "-" for name in ["set", *attributes, *attack_titles])
        rows.append([*cells, "quoted, not implemented"])
    titles = [_SIZE_TITLES.get(name, name) for name in attributes]
    return Table("", ["set", *titles, *attack_titles, ""], rows, [note])
