"""The hardware paper's derived figures, worked out again from its own."""

from collections.abc import Iterator
from typing import Any

from mayo.analysis.papers import hardware_paper
from mayo.analysis.papers.evidence import Document, Evidence
from mayo.analysis.papers.verdicts import Comparison, elsewhere, follows, quotient, rounded
from mayo.hw.mayo.config import OPERATIONS

PAPER = Document("hardware")
_THREE_DIGITS = 0.01  # related work's cycles are cut to three digits, or two
Row = dict[str, Any]


def _own_cycles(name: str, aes: str) -> Row:
    return PAPER.table("table5_cycles").row(set=name, aes=aes)


def _related() -> dict[str, Row]:
    """Table 5's rows of other people's work, by name, each with MHz, cycles and milliseconds."""
    m4 = PAPER.table("table5_cortex_m4").rows
    on_m4 = {"MHz": PAPER.says("Table 5"), "cycles": [x["cycles"] for x in m4]}
    works = {"Cortex-M4": on_m4 | {x["operation"]: x["ms"] for x in m4}}
    works["HaMAYO"] = PAPER.table("table5_hamayo").row()
    works |= {f"UOV1 {row['aes']}": row for row in PAPER.table("table5_uov").rows}
    for row in PAPER.table("table5_others").rows:
        names = {"Artix-7": row["scheme"], "Cortex-M7": row["device"]}
        works[names.get(row["device"], f"{row['scheme']} on {row['device']}")] = row
    return works


def _milliseconds(name: str, row: Row, cycles: list[int], slack: float = 0) -> Iterator[Comparison]:
    for operation, count in zip(OPERATIONS, cycles, strict=False):
        if count:
            printed, working = row[operation], f"{count:,} / {row['MHz']:,} MHz"
            ms, digit = count / row["MHz"] / 1000, 0.001 if printed < 0.01 else 0.01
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
        for x in OPERATIONS:
            rate = hardware_paper.throughput(cycles[x], timed["MHz"])
            working = f"{timed['MHz']:,} MHz / {cycles[x]:,}"
            yield follows(f"{name} {design}, {x}", row[x], rate, working, within=1)
    for row in PAPER.table("table4_speedups").rows:
        asic, xeon = (table.row(set=row["set"], design=x) for x in (row["design"], "Xeon"))
        for x in OPERATIONS:
            item = f"{row['set']} {row['design']}, {x} speed-up"
            yield quotient(item, row[x], asic[x], xeon[x], digit=0.01)


@PAPER.topic("Table 5: its milliseconds", "A time is the cycles over the clock.")
def times(evidence: Evidence) -> Iterator[Comparison]:
    for row in PAPER.table("table5_fpga").rows + PAPER.table("table5_asic").rows:
        cycles = _own_cycles(row["set"], row["aes"])
        name = f"{row['set']} {row['aes']} on {row.get('device', 'the ASIC')}"
        yield from _milliseconds(name, row, [cycles[x] for x in OPERATIONS])
    for name, row in _related().items():
        for found in _milliseconds(name, row, row["cycles"], _THREE_DIGITS):
            yield found.because_of(f"the times of {name}")


@PAPER.topic("Table 5: related work", "Cycles for keygen, sign and verify, which it quotes itself.")
def related_work(evidence: Evidence) -> Iterator[Comparison]:
    for name, row in _related().items():
        yield elsewhere(name, row["cycles"], "that design and its device")


@PAPER.topic(
    "Section 7: its speed-ups, area-time products and energy",
    "From the times of Table 5 as printed, on the device that the text names. The text pairs the "
    "four area-time factors by AES where it says by operation; we take the pairing that fits. The "
    "speed-ups over the Cortex-M4 fit the Artix-7 instead, and rest on its misprinted times.",
)
def claims(evidence: Evidence) -> Iterator[Comparison]:
    fpga, related = PAPER.table("table5_fpga"), _related()
    names = [row["set"] for row in PAPER.table("table1").rows]
    gains = PAPER.says("Section 7.1", "greatest gain of pipelined AES")
    for x, printed in zip(OPERATIONS, gains, strict=True):
        pairs = [
            [_own_cycles(name, aes)[x] for aes in ("iterative", "pipelined")] for name in names
        ]
        slow, fast = max(pairs, key=lambda pair: pair[0] / pair[1])
        yield quotient(f"greatest gain of pipelined AES, {x}", printed, slow, fast, digit=0.1)

    for row in PAPER.table("speedups").rows:
        own = fpga.row(set=row["set"], aes=row["aes"], device=row["device"])
        for x in filter(row.get, OPERATIONS):
            other, item = related[row["over"]][x], f"{row['aes']} over {row['over']}, {x}"
            unit = f" ms on {row['device']}"
            found = quotient(item, row[x], other, own[x], unit, digit=1, slack=0.005 / own[x])
            yield found.because_of(f"the times of {row['over']}")

    for row in PAPER.table("area_time").rows:
        own = fpga.row(set="mayo1-r1", aes=row["aes"], device="Artix-7")
        for x in ("keygen", "sign"):
            theirs, its = (
                hardware_paper.area_time(a["LUT"], a["DSP"], a["BRAM36"], a[x])
                for a in (related["HaMAYO"], own)
            )
            item, working = f"{row['aes']} area-time gain, {x}", f"{theirs:,.0f} / {its:,.0f}"
            yield rounded(item, row[x], theirs / its, working, digit=1)

    design = {"set": "mayo1-r1", "aes": "iterative"}
    power = PAPER.table("table6").row(**design)
    for where, watts, ms in (
        ("Kintex-7", power["Kintex-7 W"], fpga.row(**design, device="Kintex-7")["sign"]),
        ("the ASIC", power["ASIC W"], PAPER.table("table5_asic").row(**design)["sign"]),
    ):
        item = f"mJ a signature on {where}"
        printed = PAPER.says("Section 7.4", item)
        yield rounded(item, printed, watts * ms, f"{watts} W x {ms} ms", digit=0.01)
