"""The kinds of job: each is a library call, with the circuits that its figures are about."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

from mayo import hw
from mayo._support.formats import Document, Format
from mayo.analysis.papers import meds_paper
from mayo.analysis.papers.stored import methods
from mayo.analysis.papers.stored.commands import run_command, spell
from mayo.hw.host import bind, reports
from mayo.hw.mayo.ablation import cores as ablation_cores
from mayo.hw.meds.blocks import block_design
from mayo.hw.meds.config import PRESETS, official_sets
from mayo.hw.verilog.design import Design
from mayo.meds.params import Params as MedsParams
from mayo.params import Params
from mayo.registry import AnyParams, named

Setting = str | int | bool  # the value of a core's option

_METHODS_BY_FORMAT = {
    "mayo-hw-sim": methods.SIMULATION,
    "mayo-hw-synth": methods.SYNTHESIS,
    "mayo-hw-route": methods.ROUTING,
}


class Job(NamedTuple):
    """How one result is made. Nothing is built until ``run`` or ``designs`` is called."""

    command: str  # the result's name: `mayo COMMAND --json` prints the same
    method: methods.Method
    minutes: float  # an estimate, for one CPU core and an empty cache
    run: Callable[[], Document]
    designs: Callable[[], Sequence[Design]]


def _sets(names: str) -> list[AnyParams]:
    """Return the sets of one core, whose names stand between commas as they do after --set."""
    return [named(name) for name in names.split(",")]


def _one_core(set_name: str, options: dict[str, Setting]) -> Callable[[], list[Design]]:
    return lambda: [bind(_sets(set_name), **options).core.design]


def _mayo_core(set_name: str, options: Document) -> hw.Accelerator:
    return hw.Accelerator(Params.named(set_name), **options)


def synthesis(set_name: str, *, minutes: float, **options: Setting) -> Job:
    """Synthesise a core for Xilinx 7-series."""

    def run() -> Document:
        return reports.synthesis(bind(_sets(set_name), **options))

    command = spell("hw synth", {"set": set_name, **options})
    return Job(command, methods.SYNTHESIS, minutes, run, _one_core(set_name, options))


def asic(set_name: str, *, liberty: str, minutes: float, **options: Setting) -> Job:
    """Map a core to the Liberty files in a folder, and model its energy."""

    def run() -> Document:
        core = bind(_sets(set_name), **options)
        return reports.synthesis(core, target="asic", energy=True, liberty=[liberty])

    flow = {"target": "asic", "energy": True, "liberty": liberty}
    command = spell("hw synth", {"set": set_name, **options, **flow})
    return Job(command, methods.ASIC, minutes, run, _one_core(set_name, options))


def route(set_name: str, *, device: str, minutes: float, **options: Setting) -> Job:
    """Place and route a core for a Lattice ECP5."""

    def run() -> Document:
        view = bind(_sets(set_name), **options)
        return reports.routed(view, view.core.route(device=device))

    command = spell("hw route", {"set": set_name, **options, "device": device})
    return Job(command, methods.ROUTING, minutes, run, _one_core(set_name, options))


def simulation(set_name: str, *, minutes: float, **options: Setting) -> Job:
    """Simulate each operation of a core, and check it against the reference."""

    def run() -> Document:
        sets = _sets(set_name)
        core = bind(sets, simulator="verilator", **options).core
        results = [reports.simulation(core.for_set(p)) for p in sets]
        for report in results:
            for operation in report["operations"].values():
                del operation["output"]  # nothing shows a key or a signature
        return reports.of_several_sets(results)

    command = spell("hw sim", {"set": set_name, **options})
    return Job(command, methods.SIMULATION, minutes, run, _one_core(set_name, options))


def ablation(set_name: str, *, minutes: float) -> Job:
    """Simulate each step of the hardware paper's ablation."""

    def run() -> Document:
        return Format("mayo-hw-ablation").document(hw.ablation(Params.named(set_name)).to_dict())

    def designs() -> list[Design]:
        return [core.design for core in ablation_cores(Params.named(set_name)).values()]

    return Job(spell("hw ablation", {"set": set_name}), methods.SIMULATION, minutes, run, designs)


def _study(name: str, study: meds_paper.Study) -> Document:
    return Format(f"mayo-hw-meds-{name}").document(study.to_dict())


def meds_cycles(*, minutes: float) -> Job:
    """Simulate every official MEDS set on the unified core of each preset."""

    def run() -> Document:
        return _study("cycles", meds_paper.cycles(simulate=True))

    def designs() -> list[Design]:
        return [hw.MedsAccelerator(official_sets(), preset=name).design for name in PRESETS]

    return Job("hw meds cycles --simulate", methods.SIMULATION, minutes, run, designs)


def meds_sharing(set_name: str, *, minutes: float) -> Job:
    """Synthesise a MEDS signer, a verifier and a core that is both."""

    def run() -> Document:
        return _study("sharing", meds_paper.sharing(MedsParams.named(set_name)))

    def designs() -> list[Design]:
        cores = meds_paper.sharing_cores(MedsParams.named(set_name))
        return [core.design for core in cores.values()]

    command = spell("hw meds sharing", {"set": set_name})
    return Job(command, methods.SYNTHESIS, minutes, run, designs)


def meds_joint(*, minutes: float) -> Job:
    """Synthesise the MEDS core for level 5 alone, and for all sets."""

    def run() -> Document:
        return _study("joint", meds_paper.joint_core())

    def designs() -> list[Design]:
        return [core.design for core in meds_paper.joint_cores().values()]

    return Job("hw meds joint", methods.SYNTHESIS, minutes, run, designs)


def meds_blocks(width: int, *, minutes: float) -> Job:
    """Synthesise the MEDS core's blocks for each level, and for all sets."""

    def run() -> Document:
        return _study("blocks", meds_paper.joint_blocks(width))

    def designs() -> list[Design]:
        return [block_design(sets, width) for sets in meds_paper.block_builds().values()]

    return Job(meds_paper.blocks_command(width), methods.SYNTHESIS, minutes, run, designs)


def _request_flags(operation: str, slot: bool) -> dict[str, Setting]:
    """Return the flags that choose another request than plain signing."""
    if slot:
        return {"slot": True}
    return {} if operation == "sign" else {"operation": operation}


def leakage(
    set_name: str,
    options: dict[str, Setting],
    *,
    traces: int,
    minutes: float,
    operation: str = "sign",
    slot: bool = False,
    masks: bool = True,
    control: bool = False,
) -> Job:
    """Run a fixed-against-random t-test on a core with these options."""

    def run() -> Document:
        from mayo import physical

        core = _mayo_core(set_name, options)
        test = physical.leakage(
            core, traces=traces, operation=operation, slot=slot, masks=masks, control=control
        )
        return Format("mayo-physical-leakage").document(test.to_dict())

    flags = {"set": set_name, **options, "traces": traces, **_request_flags(operation, slot)}
    if not masks:
        flags["masks"] = False
    if control:
        flags["control"] = True
    command = spell("physical leakage", flags)
    return Job(command, methods.TRACES, minutes, run, _one_core(set_name, options))


def signal_to_noise(
    set_name: str, options: dict[str, Setting], *, traces: int, noise: int, minutes: float
) -> Job:
    """Find how much of a core's traces one element of the vinegar explains."""

    def run() -> Document:
        from mayo import physical

        ratios = physical.snr(_mayo_core(set_name, options), traces=traces, noise=noise)
        return Format("mayo-physical-snr").document(ratios.to_dict())

    command = spell("physical snr", {"set": set_name, **options, "traces": traces, "noise": noise})
    return Job(command, methods.TRACES, minutes, run, _one_core(set_name, options))


def _given(**keywords: list[str] | None) -> Document:
    """Return the keywords that are not left to their defaults."""
    return {name: value for name, value in keywords.items() if value}


def _without_faults(campaign: Document) -> Document:
    del campaign["exposing"]  # the docs show the counts, not each fault
    return Format("mayo-physical-faults").document(campaign)


def faults(
    set_name: str,
    options: dict[str, Setting],
    *,
    count: int,
    minutes: float,
    places: list[str] | None = None,
    kinds: list[str] | None = None,
) -> Job:
    """Inject random faults into a core. By default they flip or zero anything."""

    def run() -> Document:
        from mayo import physical

        core = _mayo_core(set_name, options)
        chosen = physical.random_faults(core, count, **_given(places=places, kinds=kinds))
        return _without_faults(physical.campaign(core, chosen).to_dict())

    flags = {"set": set_name, **options, "faults": count, "places": places, "kinds": kinds}
    command = spell("physical faults", flags)
    return Job(command, methods.FAULTS, minutes, run, _one_core(set_name, options))


def every_fault(
    set_name: str,
    options: dict[str, Setting],
    *,
    minutes: float,
    operation: str = "sign",
    slot: bool = False,
) -> Job:
    """In each cycle of an operation, skip, and flip and zero every control register."""

    def run() -> Document:
        from mayo import physical

        core = _mayo_core(set_name, options)
        result = physical.exhaustive_campaign(core, operation=operation, slot=slot)
        return _without_faults(result.to_dict())

    flags = {"set": set_name, **options, "exhaustive": True}
    command = spell("physical faults", flags | _request_flags(operation, slot))
    return Job(command, methods.FAULTS, minutes, run, _one_core(set_name, options))


def of_report(command: str, report: Document) -> Job | None:
    """Return the job behind a command's JSON, if that names one core and its options."""
    method = _METHODS_BY_FORMAT.get(report.get("format", ""))
    if method is None:
        return None
    if report.get("target") == "asic":
        method = methods.ASIC
    options = dict(report["options"])
    set_names = ",".join(options.pop("sets", [report["set"]]))
    return Job(command, method, 0, partial(run_command, command), _one_core(set_names, options))
