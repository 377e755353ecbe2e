"""The library call that a command stands for, with the circuits and the flow that it uses."""

import argparse
import shlex
from collections.abc import Callable, Iterable
from dataclasses import asdict
from functools import cache, partial
from typing import Any, NamedTuple

from mayo import hw
from mayo.analysis.papers import meds_paper
from mayo.analysis.papers.stored.recipes import Recipe, recipe
from mayo.errors import InvalidParameters, InvalidValue
from mayo.hw.host import BoundCore, Option, bind, reports
from mayo.hw.host.catalogue import declarations, merged
from mayo.hw.mayo.ablation import cores as ablation_cores
from mayo.hw.meds.blocks import block_design
from mayo.hw.verilog.design import Design
from mayo.registry import named

_SYNTHESIS, _SIMULATION = "xc7", "verilator"


class Job(NamedTuple):
    """``run`` returns the document that the command prints as JSON."""

    run: Callable[[], dict[str, Any]]
    recipe: Recipe
    designs: list[Design]


def _job(run: Callable[[], dict[str, Any]], flow: str, views: Iterable[BoundCore]) -> Job:
    return Job(run, recipe(flow), [view.design for view in views])


def _taken(options: dict[str, Any], *names: str) -> dict[str, Any]:
    return {name: options.pop(name) for name in names if name in options}


def _synth(p: Any, **options: Any) -> Job:
    flow = _taken(options, "target", "liberty", "energy")
    view = bind(p, **options)
    return _job(partial(reports.synthesis, view, **flow), flow.get("target", _SYNTHESIS), [view])


def _route(p: Any, **options: Any) -> Job:
    flow = _taken(options, "device", "grade", "seed")
    view = bind(p, **options)
    return _job(lambda: reports.routed(view, view.core.route(**flow)), "route", [view])


def _sim(p: Any, operation: str = "all", **options: Any) -> Job:
    view = bind(p, simulator=_SIMULATION, **options)
    run = partial(reports.simulation, view, None if operation == "all" else [operation])
    return _job(run, _SIMULATION, [view])


def _physical(study: str, p: Any, **options: Any) -> Job:
    chosen = _taken(options, "traces", "noise", "operation", "masks", "control")
    chosen |= _taken(options, "faults", "places", "kinds")
    view = bind(p, **options)

    def run() -> dict[str, Any]:
        from mayo import physical

        if study == "faults":
            choice = {name: x for name, x in chosen.items() if name != "faults"}
            faults = physical.random_faults(view.core, chosen["faults"], **choice)
            result = physical.campaign(view.core, faults)
        else:
            result = getattr(physical, study)(view.core, **chosen)
        return {"format": f"mayo-physical-{study}", "version": 1, **result.to_dict()}

    return _job(run, "instrumented", [view])


def _ablation(p: Any, **options: Any) -> Job:
    def run() -> dict[str, Any]:
        return reports.document("ablation", hw.ablation(p, **options).to_dict())

    return _job(run, _SIMULATION, (BoundCore(x, p) for x in ablation_cores(p, **options).values()))


def _study(name: str, study: Callable[[], meds_paper.Study]) -> Callable[[], dict[str, Any]]:
    return lambda: reports.document(f"meds-{name}", asdict(study()))


def _cycles(simulate: bool, specific: bool = False, rebalance: bool = False) -> Job:
    builds = {"unified": not specific, "rebalance": rebalance}
    views = {
        repr(view.describe()["options"]): view for _, view, _ in meds_paper.table_9_cores(**builds)
    }
    run = _study("cycles", partial(meds_paper.cycles, simulate=simulate, **builds))
    return _job(run, _SIMULATION, views.values())


def _sharing(p: Any, **options: Any) -> Job:
    run = _study("sharing", partial(meds_paper.sharing, p, **options))
    return _job(run, _SYNTHESIS, meds_paper.sharing_cores(p, **options))


def _joint() -> Job:
    run = _study("joint", meds_paper.joint_core)
    return _job(run, _SYNTHESIS, meds_paper.joint_cores().values())


def _blocks(width: int = meds_paper.BLOCK_WIDTH) -> Job:
    run = _study("blocks", partial(meds_paper.joint_blocks, width))
    designs = [block_design(sets, width) for sets in meds_paper.block_builds().values()]
    return Job(run, recipe(_SYNTHESIS), designs)


class _Parser(argparse.ArgumentParser):
    """Leaves out what is not given, so that the library's defaults apply."""

    def __init__(self, **_: Any) -> None:
        super().__init__(add_help=False, argument_default=argparse.SUPPRESS)

    def error(self, message: str) -> Any:
        raise InvalidValue(message)


@cache
def _parser() -> _Parser:
    def add(parent: Any, name: str, job: Any, default_set: str = "", *options: Option) -> Any:
        parser = parent.add_parser(name)
        parser.set_defaults(job=job)
        if default_set:
            parser.add_argument("--set", dest="p", type=named, default=default_set)
        for x in options:
            switch = {"action": argparse.BooleanOptionalAction}
            value = {"type": int if x.kind is int else str}
            parser.add_argument(x.flag, dest=x.name, **switch if x.kind is bool else value)
        return parser.add_argument

    root = _Parser()
    families = root.add_subparsers(required=True)
    commands = families.add_parser("hw").add_subparsers(required=True)
    design = {name: merged(by_scheme) for name, by_scheme in declarations().items()}
    flag = add(commands, "synth", _synth, "mayo1-r1", *design.values())
    flag("--target")
    flag("--liberty", nargs="+")
    flag("--energy", action="store_true")
    flag = add(commands, "route", _route, "mayo1-r1", *design.values())
    flag("--device")
    flag("--grade", type=int)
    flag("--seed", type=int)
    add(commands, "sim", _sim, "mayo1-r1", *design.values())("operation", nargs="?", default="all")
    add(commands, "ablation", _ablation, "mayo1-r1", design["aes"])

    studies = commands.add_parser("meds").add_subparsers(required=True)
    add(studies, "sharing", _sharing, "meds13220", design["preset"])
    add(studies, "joint", _joint)
    add(studies, "blocks", _blocks)("--width", type=int)
    switch = partial(add(studies, "cycles", _cycles), action="store_true")
    switch("--simulate", required=True)
    switch("--specific")
    switch("--rebalance")

    studies = families.add_parser("physical").add_subparsers(required=True)
    leakage, snr, faults = (
        add(studies, name, partial(_physical, name), "mayo1-r3", *design.values())
        for name in ("leakage", "snr", "faults")
    )
    for flag in (leakage, snr):
        flag("--traces", type=int)
        flag("--noise", type=float)
    leakage("--operation")
    leakage("--control", action="store_true")
    leakage("--no-masks", dest="masks", action="store_false")
    faults("--faults", type=int, required=True)
    faults("--places", nargs="+")
    faults("--kinds", nargs="+")
    return root


def job(command: str) -> Job | None:
    """Return nothing unless the command synthesises, routes, or simulates the usual inputs."""
    try:
        arguments = vars(_parser().parse_args(shlex.split(command)))
        return arguments.pop("job")(**arguments)
    except (InvalidParameters, InvalidValue, TypeError):  # the last, for another scheme's option
        return None
