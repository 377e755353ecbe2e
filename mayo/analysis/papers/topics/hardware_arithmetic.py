"""The hardware paper's derived figures, worked out again from its own."""

from collections.abc import Iterator

from mayo.analysis.papers import hardware_paper
from mayo.analysis.papers.evidence import Evidence, Paper
from mayo.analysis.papers.published import Row
from mayo.analysis.papers.verdicts import Comparison, elsewhere, follows, quotient, rounded
from mayo.hw.mayo.config import OPERATIONS

PAPER = Paper("hardware")
_THREE_DIGITS = 0.01  # related work's cycles are cut to three digits, or two
_HALF_A_DIGIT_MS = 0.005  # by which Table 5's times may be rounded


def _own_cycles(name: str, aes: str) -> Row:
    return PAPER.table("table5_cycles").row(set=name, aes=aes)


def _related() -> dict[str, Row]:
    """Return Table 5's rows of other people's work by name, each with MHz, cycles and times."""
    m4 = PAPER.table("table5_cortex_m4").rows
    on_m4 = {"MHz": PAPER.says("Table 5"), "cycles": [row["cycles"] for row in m4]}
    works = {"Cortex-M4": on_m4 | {row["operation"]: row["ms"] for row in m4}}
    works["HaMAYO"] = PAPER.table("table5_hamayo").row()
    works |= {f"UOV1 {row['aes']}": row for row in PAPER.table("table5_uov").rows}
    for row in PAPER.table("table5_others").rows:
        if row["device"] == "Artix-7":
            works[row["scheme"]] = row
        elif row["device"] == "Cortex-M7":
            works[row["device"]] = row
        else:
            works[f"{row['scheme']} on {row['device']}"] = row
    return works


def _milliseconds(name: str, row: Row, cycles: list[int], slack: float = 0) -> Iterator[Comparison]:
    """Check a row's time for each operation against its cycles and its clock."""
    for operation, count in zip(OPERATIONS, cycles, strict=False):
        if count:
            printed, working = row[operation], f"{count:,} / {row['MHz']:,} MHz"
            ms = count / row["MHz"] / 1000
            digit = 0.001 if printed < 0.01 else 0.01
            yield rounded(f"{name}, {operation}", printed, ms, working, digit=digit, slack=slack)


@PAPER.topic("Table 3: its shares", "Ten shares, each rounded to 0.1, should add up to 100%.")
def shares(evidence: Evidence) -> Iterator[Comparison]:
    for row in PAPER.table("table3").rows:
        parts = list(row.values())[list(row).index("total") + 1 :]
        item, working = f"{row['set']} {row['aes']}, {row['resource']}", " + ".join(map(str, parts))
        yield follows(item, 100, round(sum(parts), 1), working, within=0.05 * len(parts))


@PAPER.topic(
    "Table 4: its throughput and speed-ups",
    "Operations a second are the clock over Table 5's cycles.",
)
def throughput(evidence: Evidence) -> Iterator[Comparison]:
    table = PAPER.table("table4")
    for row in table.rows:
        name, design = row["set"], row["design"]
        if design == "Xeon":
            timed = _related()[f"{name} on Xeon"]
            cycles = dict(zip(OPERATIONS, timed["cycles"], strict=True))
        else:
            timed = PAPER.table("table5_asic").row(set=name, aes=design)
            cycles = _own_cycles(name, design)
        for operation in OPERATIONS:
            rate = hardware_paper.throughput(cycles[operation], timed["MHz"])
            working = f"{timed['MHz']:,} MHz / {cycles[operation]:,}"
            yield follows(f"{name} {design}, {operation}", row[operation], rate, working, within=1)
    for row in PAPER.table("table4_speedups").rows:
        asic = table.row(set=row["set"], design=row["design"])
        xeon = table.row(set=row["set"], design="Xeon")
        for operation in OPERATIONS:
            item = f"{row['set']} {row['design']}, {operation} speed-up"
            yield quotient(item, row[operation], asic[operation], xeon[operation], digit=0.01)


@PAPER.topic("Table 5: its milliseconds", "A time is the cycles over the clock.")
def times(evidence: Evidence) -> Iterator[Comparison]:
    for row in PAPER.table("table5_fpga").rows + PAPER.table("table5_asic").rows:
        cycles = _own_cycles(row["set"], row["aes"])
        name = f"{row['set']} {row['aes']} on {row.get('device', 'the ASIC')}"
        yield from _milliseconds(name, row, [cycles[operation] for operation in OPERATIONS])
    for name, row in _related().items():
        for found in _milliseconds(name, row, row["cycles"], _THREE_DIGITS):
            yield found.because_of(f"the times of {name}")


@PAPER.topic("Table 5: related work", "Cycles for keygen, sign and verify, which it quotes itself.")
def related_work(evidence: Evidence) -> Iterator[Comparison]:
    for name, row in _related().items():
        yield elsewhere(name, row["cycles"], "that design and its device")


def _gains_of_pipelined_aes() -> Iterator[Comparison]:
    names = [row["set"] for row in PAPER.table("table1").rows]
    gains = PAPER.says("Section 7.1", "greatest gain of pipelined AES")
    for operation, printed in zip(OPERATIONS, gains, strict=True):
        pairs = [
            (_own_cycles(name, "iterative")[operation], _own_cycles(name, "pipelined")[operation])
            for name in names
        ]
        slow, fast = max(pairs, key=lambda pair: pair[0] / pair[1])
        item = f"greatest gain of pipelined AES, {operation}"
        yield quotient(item, printed, slow, fast, digit=0.1)


def _speed_ups() -> Iterator[Comparison]:
    related = _related()
    for row in PAPER.table("speedups").rows:
        own = PAPER.table("table5_fpga").row(set=row["set"], aes=row["aes"], device=row["device"])
        for operation in filter(row.get, OPERATIONS):
            item = f"{row['aes']} over {row['over']}, {operation}"
            slow, fast = related[row["over"]][operation], own[operation]
            unit, slack = f" ms on {row['device']}", _HALF_A_DIGIT_MS / fast
            found = quotient(item, row[operation], slow, fast, unit, digit=1, slack=slack)
            yield found.because_of(f"the times of {row['over']}")


def _area_time_gains() -> Iterator[Comparison]:
    def product(design: Row, operation: str) -> float:
        resources = design["LUT"], design["DSP"], design["BRAM36"]
        return hardware_paper.area_time(*resources, design[operation])

    hamayo = _related()["HaMAYO"]
    for row in PAPER.table("area_time").rows:
        own = PAPER.table("table5_fpga").row(set="mayo1-r1", aes=row["aes"], device="Artix-7")
        for operation in ("keygen", "sign"):
            larger, smaller = product(hamayo, operation), product(own, operation)
            item = f"{row['aes']} area-time gain, {operation}"
            working = f"{larger:,.0f} / {smaller:,.0f}"
            yield rounded(item, row[operation], larger / smaller, working, digit=1)


def _energies() -> Iterator[Comparison]:
    design = {"set": "mayo1-r1", "aes": "iterative"}
    power = PAPER.table("table6").row(**design)
    on_fpga = PAPER.table("table5_fpga").row(**design, device="Kintex-7")
    as_asic = PAPER.table("table5_asic").row(**design)
    for where, watts, ms in (
        ("Kintex-7", power["Kintex-7 W"], on_fpga["sign"]),
        ("the ASIC", power["ASIC W"], as_asic["sign"]),
    ):
        item = f"mJ a signature on {where}"
        printed = PAPER.says("Section 7.4", item)
        yield rounded(item, printed, watts * ms, f"{watts} W x {ms} ms", digit=0.01)


@PAPER.topic(
    "Section 7: its speed-ups, area-time products and energy",
    "From the times of Table 5 as printed, on the device that the text names. The text pairs the "
    "four area-time factors by AES where it says by operation; we take the pairing that fits. The "
    "speed-ups over the Cortex-M4 fit the Artix-7 instead, and rest on its misprinted times.",
)
def claims(evidence: Evidence) -> Iterator[Comparison]:
    yield from _gains_of_pipelined_aes()
    yield from _speed_ups()
    yield from _area_time_gains()
    yield from _energies()
