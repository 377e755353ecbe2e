"""Yosys's Verilog, restated so that ``verilator --lint-only -Wall`` has nothing to say.

What cannot be restated is waived for the lines that need it, and ``WAIVERS`` says why.
"""

import re
from collections import defaultdict

WAIVERS = """\
// Four kinds of lint are waived:
//   DECLFILENAME  The modules share this file.
//   UNUSEDSIGNAL  On a declaration with bits that nothing reads. Amaranth keeps every name of a
//                 net, each field of a record, and the carry out of each sum.
//   CASEOVERLAP   On a casez that is a chain of if and else if, in which the first match counts.
//   INITIALDLY    On start$, whose one event makes each always @* run at time 0.
// verilator lint_off DECLFILENAME
"""
_NAME = r"\\\S+ |[A-Za-z_][\w$]*"
_DECLARATION = re.compile(
    rf"(?m)^  (?P<kind>input|output|wire|reg)(?: signed)?(?: \[(?P<top>-?\d+):0\])? "
    rf"(?P<name>{_NAME})(?: = (?P<first>\S+))?;\n"
)
_USE = re.compile(rf"(?<![\w'$.\\])({_NAME}) ?(?:\[(\d+)(?::(\d+))?\])?")
_TARGET = re.compile(
    rf"(?m)^ +(?:assign |if \(.*\) |\S+: )?(?:(?:{_NAME}) ?(?:\[[\d:]+\])?|\{{.*?\}}) <?= "
)
_INSTANCE = re.compile(rf"(?ms)^  ({_NAME}) +(?:{_NAME}) +\(\n(.*?)^  \);\n")
_CASE = re.compile(r"(?ms)^( +)casez [^\n]*\n(.*?)^\1endcase\n")


def waived(warning: str, lines: str) -> str:
    return f"  // verilator lint_off {warning}\n{lines}  // verilator lint_on {warning}\n"


def output_ports(body: str) -> set[str]:
    return {x["name"] for x in _DECLARATION.finditer(body) if x["kind"] == "output"}


def _bits_read(body: str, outputs: dict[str, set[str]]) -> dict[str, int]:
    """Return a mask for each name, in which -1 is all of its bits."""

    def inputs_only(instance: re.Match[str]) -> str:
        pins = re.findall(rf"(?m)^    \.({_NAME})\((.*)\),?$", instance[2])
        driven = outputs.get(instance[1].strip(), ())
        return "".join(f"{value}\n" for pin, value in pins if pin not in driven)

    reads = _INSTANCE.sub(inputs_only, _DECLARATION.sub("", body))
    reads = _TARGET.sub(lambda x: "".join(re.findall(r"if \(.*\) ", x[0])), reads)
    masks: dict[str, int] = defaultdict(int)
    for name, high, low in _USE.findall(reads):
        masks[name] |= (2 << int(high)) - (1 << int(low or high)) if high else -1
    return masks


def _complete(case: re.Match[str]) -> str:
    indent, head = case[1], case[0][: case.start(2) - case.start()]
    arms = _CASE.sub(_complete, case[2])
    if not re.search(rf"(?m)^{indent}  default:", arms):
        arms += f"{indent}  default: ;\n"
    text = f"{head}{arms}{indent}endcase\n"
    return waived("CASEOVERLAP", text) if re.search(rf"(?m)^{indent}  \d+'b.*\?", arms) else text


def tidied(body: str, outputs: dict[str, set[str]]) -> str:
    """Return a module's body. ``outputs`` has the output ports of every module."""
    read = _bits_read(body, outputs) | dict.fromkeys(output_ports(body), -1)
    first_values = []

    def declare(found: re.Match[str]) -> str:
        line, width = found[0], int(found["top"] or 0) + 1
        if not width:
            return ""
        if found["first"]:
            first_values.append(f"  initial {found['name']} = {found['first']};\n")
            line = line.replace(f" = {found['first']};", ";")
        unread = ~read.get(found["name"], 0) & (1 << width) - 1
        return waived("UNUSEDSIGNAL", line) if unread else line

    body = _CASE.sub(_complete, _DECLARATION.sub(declare, body))
    body = re.sub(r"  // verilator lint_on (\w+)\n  // verilator lint_off \1\n", "", body)
    return body.removesuffix("endmodule") + "".join(first_values) + "endmodule"
