"""docs/armv7m.md."""

from collections.abc import Iterator

from mayo.analysis.papers import arm_paper
from mayo.armv7m import studies
from mayo.keys.implementation import OPERATIONS

from .markdown import OPERATION_TITLES, paragraph, table

# Quoted from benchmarks.csv of mupq/pqm4 at cc2c1b9: the m4f implementations' mean cycles, and
# their bytes of stack.
PQM4_CYCLES = {
    "mayo1-r2": (9_572_502, 16_860_361, 11_031_631),
    "mayo2-r2": (9_575_000, 11_006_533, 6_028_386),
    "mayo3-r2": (27_170_159, 45_517_756, 28_446_810),
}
PQM4_STACK = {
    "mayo1-r2": (179_276, 251_204, 253_484),
    "mayo2-r2": (169_548, 168_700, 159_500),
    "mayo3-r2": (499_508, 592_012, 583_212),
}
# The same code in our model, built by hand with arm-none-eabi-gcc 12.2. Run it again if the rules
# in mayo/armv7m/timing.py change.
PQM4_MODELLED = {
    "mayo1-r2": (9_338_354, 16_632_307, 10_957_203),
    "mayo2-r2": (9_441_435, 11_013_315, 5_846_786),
    "mayo3-r2": (26_926_689, 46_235_094, 27_975_316),
}
# Published and modelled cycles of two schemes that played no part in choosing the rules.
OTHER_SCHEMES = {
    "ML-KEM-768 `m4fspeed`, key generation": (642_096, 634_442),
    "ML-KEM-768 `m4fspeed`, encapsulation": (658_754, 652_001),
    "ML-KEM-768 `m4fspeed`, decapsulation": (707_827, 699_515),
    "ML-DSA-44 `m4f`, key generation": (1_426_025, 1_428_570),
    "ML-DSA-44 `m4f`, verification": (1_421_623, 1_414_077),
}


def _figures(name: str, figure: str) -> list[int]:
    return [studies.record()["sets"][name][operation][figure] for operation in OPERATIONS]


def _provenance() -> str:
    record = studies.record()
    stale = " **The firmware has changed since.**" if record["stale"] else ""
    return paragraph(f"Modelled, and built by {record['compiler']}. No board has run it.{stale}")


def cycles() -> Iterator[str]:
    rows = []
    for name, recorded in studies.record()["sets"].items():
        stacks = " / ".join(f"{size:,}" for size in _figures(name, "stack_bytes"))
        rows.append((f"`{name}`", *_figures(name, "cycles"), stacks, recorded["code_bytes"]))
    yield table(("Set", *OPERATION_TITLES, "Stack bytes, in that order", "Flash bytes"), rows)
    yield _provenance()


def against_pqm4() -> Iterator[str]:
    rows = []
    for name in PQM4_CYCLES:
        for index, title in enumerate(OPERATION_TITLES):
            ours = studies.record()["sets"][name][OPERATIONS[index]]
            published, modelled = PQM4_CYCLES[name][index], PQM4_MODELLED[name][index]
            shares = (f"{ours['cycles'] / theirs:.2f}" for theirs in (published, modelled))
            aes = f"{ours['cycle_profile']['mayo_aes_blocks'] / published:.2f}"
            stack = f"1/{PQM4_STACK[name][index] / ours['stack_bytes']:.1f}"
            rows.append((f"`{name}`, {title.lower()}", *shares, aes, stack))
    columns = "Of its published cycles", "Of its cycles in our model", "Our AES alone", "Stack"
    yield table(("Ours as a share of pqm4's", *columns), rows)


def calibration() -> Iterator[str]:
    pairs = {
        f"MAYO `m4f`, `{name}`, {title.lower()}": (published[index], PQM4_MODELLED[name][index])
        for name, published in PQM4_CYCLES.items()
        for index, title in enumerate(OPERATION_TITLES)
    }
    rows = [
        (name, published, modelled, f"{modelled / published - 1:+.1%}")
        for name, (published, modelled) in (pairs | OTHER_SCHEMES).items()
    ]
    yield table(("pqm4's code", "Published, on a board", "In our model", "Error"), rows)


def small_verifier() -> Iterator[str]:
    record, rows = studies.record(), []
    for title, kind in [('`operations="verify"`', "small_verifier"), ("the default", "sets")]:
        build = record[kind]["mayo1-r3"]
        figures = (build["verify"][figure] for figure in ("cycles", "stack_bytes", "ram_bytes"))
        rows.append((title, *figures, build["code_bytes"]))
    columns = "Modelled cycles", "Stack bytes", "With the public key", "Flash bytes"
    yield table(("Verifying with `mayo1-r3`", *columns), rows)


def table_4() -> Iterator[str]:
    laid_out = arm_paper.with_gains(arm_paper.beside_the_paper(studies.record()["table_4"]))
    yield table([title.capitalize() for title in laid_out.columns], laid_out.rows)
