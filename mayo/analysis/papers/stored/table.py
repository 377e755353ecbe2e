"""Every result that is stored. A row is here only while a doc, a notebook or a verdict shows it."""

from mayo.analysis.papers.stored import commands, jobs
from mayo.analysis.papers.stored.commands import MEDS_PAPER_SET, PAPER_SET
from mayo.analysis.papers.stored.jobs import Job, Setting

_SMALL = "custom-12-6-2-3-r3"
_TINY = "custom-8-4-2-2-r3"  # for 100,000 traces
# The smallest sets whose faults can be judged: chance makes an oil vector once in 16^6 tries. It
# accepts a forgery as rarely where m = 6.
_SQUARE, _WIDE = "custom-10-6-2-3-r3", "custom-12-4-3-2-r3"  # ko = m, and ko > m
_SEVEN_VECTORS = "custom-20-32-5-7-r2"  # which has room for up to 7 ALUs, each up to 32 wide
_PLAIN: dict[str, Setting] = {"aes": "iterative"}
_HARDENED: dict[str, Setting] = _PLAIN | {"key_slots": 1, "protection": "hardened"}
_MASKED: dict[str, Setting] = _HARDENED | {"protection": "masked"}
_COMPACT_MASKED: dict[str, Setting] = {"preset": "compact", "key_slots": 1, "protection": "masked"}
_VINEGAR_PLACES = ["vinegar", "seed", "counters"]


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

# The options of the members that are synthesised for FAMILY_SET, from the smallest to the fastest.
FAMILY_SET = "mayo1-r3"
FAMILY: dict[str, dict[str, Setting]] = {
    "compact verifier": {"preset": "compact", "operations": "verify"},
    "1 ALU of 20": {"preset": "compact", "width": 20},
    "compact": {"preset": "compact"},
    "5 ALUs of 40": {
        "preset": "compact",
        "alus": 5,
        "width": 40,
        "aes_cores": 3,
        "keccak_width": 400,
    },
    "10 ALUs of 40": {"alus": 10, "width": 40, "aes_cores": 1},
    "one AES core": {"aes_cores": 1},
    "fast": {},
}
FAMILY_AREAS = {
    name: jobs.synthesis(FAMILY_SET, **options, minutes=1) for name, options in FAMILY.items()
}

# By the member of the family, and its protection.
PROTECTED_AREAS = {
    (member, protection): jobs.synthesis(
        FAMILY_SET, **FAMILY[member], protection=protection, minutes=minutes
    )
    for member, protection, minutes in [
        ("compact verifier", "hardened", 1),
        ("compact", "hardened", 2),
        ("compact", "masked", 2),
        ("fast", "masked", 5),
    ]
}

FAMILY_ROUTES = {
    "compact verifier": jobs.route(
        "mayo1-r3", preset="compact", operations="verify", device="LFE5U-25F", minutes=3
    ),
    "compact": jobs.route("mayo1-r3", preset="compact", device="LFE5U-45F", minutes=3),
    "fast, level 1 of round 3": jobs.route("mayo1-r3", aes="tower", device="LFE5U-85F", minutes=20),
    "fast, the paper's set": jobs.route(PAPER_SET, aes="tower", device="LFE5U-85F", minutes=15),
}

# One core for all sets of round 3, and the core of the largest alone, by their preset.
ROUND_3_SETS = ("mayo1-r3", "mayo2-r3", "mayo3-r3", "mayo5-r3")
_ROUND_3 = ",".join(ROUND_3_SETS)
JOINT_AREAS = {
    "fast": jobs.synthesis(_ROUND_3, minutes=6),
    "compact": jobs.synthesis(_ROUND_3, preset="compact", minutes=2),
}
LEVEL_5_AREAS = {
    "fast": jobs.synthesis("mayo5-r3", minutes=5),
    "compact": jobs.synthesis("mayo5-r3", preset="compact", minutes=2),
}
JOINT_ROUTE = jobs.route(_ROUND_3, preset="compact", device="LFE5U-85F", minutes=6)

MEDS_ROUTE = jobs.route(MEDS_PAPER_SET, preset="balanced", device="LFE5U-85F", minutes=5)

CHIPS = {
    "compact": jobs.asic("mayo1-r3", preset="compact", liberty="sg13g2", minutes=2),
    "fast": jobs.asic("mayo1-r3", liberty="sg13g2", minutes=3),
}

# By the number of ALUs and their width.
PARALLELISM = {
    "7 x 32": _parallelism(alus=7),
    "4 x 32": _parallelism(alus=4),
    "2 x 32": _parallelism(alus=2),
    "1 x 32": _parallelism(width=32),
    "1 x 16": _parallelism(width=16),
    "1 x 8": _parallelism(width=8),
    "1 x 4": _parallelism(width=4),
}

# By the core and the test, as docs/masking.md names them.
T_TESTS = {
    ("fast masked", "key generation"): jobs.leakage(
        _TINY, _MASKED, traces=100_000, operation="keygen", minutes=5
    ),
    ("fast masked", "signing from a slot"): jobs.leakage(
        _TINY, _MASKED, traces=100_000, slot=True, minutes=12
    ),
    ("compact masked", "signing from a slot"): jobs.leakage(
        _TINY, _COMPACT_MASKED, traces=100_000, slot=True, minutes=50
    ),
    ("fast masked", "signing"): jobs.leakage(_TINY, _MASKED, traces=10_000, minutes=2),
    ("fast masked, masks off", "signing"): jobs.leakage(
        _TINY, _MASKED, traces=1000, masks=False, minutes=1
    ),
    ("compact masked, masks off", "signing"): jobs.leakage(
        _TINY, _COMPACT_MASKED, traces=100, masks=False, minutes=1
    ),
    ("plain", "signing"): jobs.leakage(_TINY, _PLAIN, traces=1000, minutes=1),
}

# By the core, and the faults or the request that they strike.
RANDOM_FAULTS = {
    ("plain", "the vinegar"): jobs.faults(
        _SMALL, _PLAIN, count=2000, places=_VINEGAR_PLACES, minutes=1
    ),
    ("masked", "the vinegar"): jobs.faults(
        _WIDE, _MASKED, count=6000, places=_VINEGAR_PLACES, minutes=1
    ),
    ("hardened", "anything"): jobs.faults(
        _WIDE, _HARDENED, count=30_000, kinds=["flip", "zero", "skip"], minutes=1
    ),
    ("masked", "anything"): jobs.faults(
        _WIDE, _MASKED, count=30_000, kinds=["flip", "zero", "skip"], minutes=2
    ),
}
EVERY_FAULT = {
    ("hardened, ko = m", "key generation"): jobs.every_fault(
        _SQUARE, _HARDENED, operation="keygen", minutes=1
    ),
    ("hardened, ko = m", "verifying a forgery"): jobs.every_fault(
        _SQUARE, _HARDENED, operation="verify", minutes=1
    ),
    ("hardened, ko > m", "signing from a slot"): jobs.every_fault(
        _WIDE, _HARDENED, slot=True, minutes=3
    ),
    ("masked, ko = m", "key generation"): jobs.every_fault(
        _SQUARE, _MASKED, operation="keygen", minutes=3
    ),
    ("masked, ko > m", "signing from a slot"): jobs.every_fault(
        _WIDE, _MASKED, slot=True, minutes=10
    ),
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
    *FAMILY_AREAS.values(),
    *FAMILY_ROUTES.values(),
    *CHIPS.values(),
    # Several sets in one core: docs/hardware.md.
    *JOINT_AREAS.values(),
    *LEVEL_5_AREAS.values(),
    JOINT_ROUTE,
    # MEDS: docs/meds-hardware.md, notebook 7 and `mayo reproduce`.
    jobs.meds_cycles(minutes=15),
    jobs.meds_sharing(MEDS_PAPER_SET, minutes=4),
    jobs.meds_joint(minutes=4),
    *(jobs.meds_blocks(width, minutes=3) for width in (2, 4, 8)),
    jobs.synthesis("meds9923", preset="balanced", minutes=2),
    jobs.synthesis("meds41711", preset="balanced", minutes=2),
    jobs.synthesis("meds55604", preset="balanced", minutes=2),
    jobs.synthesis("meds134180", preset="balanced", minutes=2),
    jobs.synthesis("meds9923", preset="high-performance", unified=True, minutes=3),
    jobs.synthesis("meds9923", preset="high-performance", minutes=3),
    jobs.synthesis("meds13220", preset="high-performance", minutes=3),
    jobs.synthesis("meds41711", preset="high-performance", minutes=3),
    jobs.synthesis("meds55604", preset="high-performance", minutes=3),
    jobs.synthesis("meds134180", preset="high-performance", minutes=3),
    jobs.synthesis("meds167717", preset="high-performance", minutes=3),
    MEDS_ROUTE,
    # Power analysis and faults: docs/physical.md, docs/masking.md and notebook 8.
    *PROTECTED_AREAS.values(),
    *PARALLELISM.values(),
    *T_TESTS.values(),
    *RANDOM_FAULTS.values(),
    *EVERY_FAULT.values(),
)
_BY_IDENTITY = {commands.identity(job.command): job for job in JOBS}


def find(command: str) -> Job | None:
    """Return the table's job for a command, if it has one."""
    return _BY_IDENTITY.get(commands.identity(command))
