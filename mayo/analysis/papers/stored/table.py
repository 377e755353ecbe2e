"""Every result that is stored. A row is here only while a doc, a notebook or a verdict shows it."""

from mayo.analysis.papers.stored import commands, jobs
from mayo.analysis.papers.stored.commands import MEDS_PAPER_SET, PAPER_SET
from mayo.analysis.papers.stored.jobs import Job, Setting

_SMALL = "custom-12-6-2-3-r3"  # for which 100,000 traces take minutes
_SEVEN_VECTORS = "custom-20-32-5-7-r2"  # which has room for up to 7 ALUs, each up to 32 wide
_PLAIN: dict[str, Setting] = {"aes": "iterative"}
_MASKED: dict[str, Setting] = {"aes": "iterative", "protection": "masked"}
_VINEGAR_PLACES = ["vinegar", "seed", "counters"]
_FAST = "high-performance"


def _ablation_step(**switches: Setting) -> Job:
    return jobs.synthesis(PAPER_SET, schedule="paper", solver="echelon", **switches, minutes=2)


def _parallelism(**size: Setting) -> Job:
    return jobs.signal_to_noise(_SEVEN_VECTORS, _PLAIN | size, traces=4000, noise=10, minutes=1)


# The area of each step, by its name in `hw.ablation`.
ABLATION_AREAS = {
    "baseline": _ablation_step(
        transposer="element", unrolled=False, banked=False, on_the_fly=False
    ),
    "+ OPT1 on the fly": _ablation_step(transposer="element", unrolled=False, banked=False),
    "+ OPT2 banks": _ablation_step(transposer="element", unrolled=False),
    "+ OPT3 transposer": _ablation_step(transposer="shift", unrolled=False),
    "+ OPT4 unrolling": _ablation_step(transposer="shift"),
    "our schedule": jobs.synthesis(PAPER_SET, minutes=2),
}

JOBS = (
    # The hardware paper's designs: docs/hardware.md, notebooks 2 and 3, and `mayo reproduce`.
    jobs.ablation(PAPER_SET, minutes=5),
    *ABLATION_AREAS.values(),
    jobs.simulation("mayo1-r1", aes="pipelined", minutes=1),
    jobs.simulation("mayo1-r1", aes="iterative", minutes=1),
    jobs.simulation("mayo3-r1", aes="pipelined", minutes=2),
    jobs.simulation("mayo3-r1", aes="iterative", minutes=2),
    jobs.simulation("mayo5-r1", aes="pipelined", minutes=3),
    jobs.simulation("mayo5-r1", aes="iterative", minutes=3),
    jobs.synthesis("mayo1-r1", aes="iterative", minutes=2),
    jobs.synthesis("mayo3-r1", minutes=3),
    jobs.synthesis("mayo3-r1", aes="iterative", minutes=3),
    jobs.synthesis("mayo5-r1", minutes=4),
    jobs.synthesis("mayo5-r1", aes="iterative", minutes=4),
    # The family: docs/hardware.md, docs/routing.md, docs/asic.md and notebook 3.
    jobs.synthesis("mayo1-r3", minutes=2),
    jobs.synthesis("mayo1-r3", preset="compact", minutes=1),
    jobs.synthesis("mayo1-r3", preset="compact", operations="verify", minutes=1),
    jobs.route("mayo1-r3", preset="compact", operations="verify", device="LFE5U-25F", minutes=3),
    jobs.route("mayo1-r3", preset="compact", device="LFE5U-45F", minutes=3),
    jobs.route("mayo1-r3", aes="tables", aes_cores=1, alus=5, device="LFE5U-85F", minutes=22),
    jobs.route("mayo1-r1", aes="tables", aes_cores=1, device="LFE5U-85F", minutes=40),
    jobs.asic("mayo1-r3", preset="compact", liberty="sg13g2", minutes=5),
    jobs.asic("mayo1-r3", liberty="sg13g2", minutes=15),
    # MEDS: docs/meds-hardware.md, notebook 7 and `mayo reproduce`.
    jobs.meds_cycles(minutes=15),
    jobs.meds_sharing(MEDS_PAPER_SET, minutes=4),
    jobs.meds_joint(minutes=4),
    *(jobs.meds_blocks(width, minutes=3) for width in (2, 4, 8)),
    jobs.synthesis("meds9923", preset="balanced", minutes=2),
    jobs.synthesis("meds41711", preset="balanced", minutes=2),
    jobs.synthesis("meds55604", preset="balanced", minutes=2),
    jobs.synthesis("meds134180", preset="balanced", minutes=2),
    jobs.synthesis("meds9923", preset=_FAST, unified=True, minutes=3),
    jobs.synthesis("meds9923", preset=_FAST, minutes=3),
    jobs.synthesis("meds13220", preset=_FAST, minutes=3),
    jobs.synthesis("meds41711", preset=_FAST, minutes=3),
    jobs.synthesis("meds55604", preset=_FAST, minutes=3),
    jobs.synthesis("meds134180", preset=_FAST, minutes=3),
    jobs.synthesis("meds167717", preset=_FAST, minutes=3),
    jobs.route(MEDS_PAPER_SET, preset="balanced", device="LFE5U-85F", minutes=5),
    # Parallelism against power analysis: docs/physical.md and notebook 8.
    *(_parallelism(alus=alus) for alus in (7, 4, 2)),
    *(_parallelism(width=width) for width in (32, 16, 8, 4)),
    # The masked core: docs/masking.md.
    jobs.synthesis("mayo1-r3", protection="masked", minutes=5),
    jobs.leakage(_SMALL, _MASKED, traces=100_000, minutes=23),
    jobs.leakage(_SMALL, _MASKED, traces=100_000, operation="keygen", minutes=5),
    jobs.leakage("mayo1-r3", {"protection": "masked"}, traces=2000, minutes=25),
    jobs.leakage(_SMALL, _MASKED, traces=5000, control=True, minutes=2),
    jobs.leakage(_SMALL, _MASKED, traces=1000, masks=False, minutes=1),
    jobs.leakage("mayo1-r3", {"protection": "masked"}, traces=100, masks=False, minutes=4),
    jobs.leakage(_SMALL, _PLAIN, traces=1000, minutes=1),
    jobs.leakage("mayo1-r3", {}, traces=200, minutes=2),
    jobs.faults(_SMALL, _PLAIN, count=2000, places=_VINEGAR_PLACES, minutes=2),
    jobs.faults(_SMALL, _MASKED, count=6000, places=_VINEGAR_PLACES, minutes=5),
    jobs.faults(_SMALL, _MASKED, count=3000, kinds=["flip", "zero", "skip"], minutes=3),
)
_BY_IDENTITY = {commands.identity(job.command): job for job in JOBS}


def find(command: str) -> Job | None:
    """Return the table's job for a command, if it has one."""
    return _BY_IDENTITY.get(commands.identity(command))
