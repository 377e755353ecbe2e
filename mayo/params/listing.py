"""What ``mayo params`` and ``mayo keygen`` say of MAYO's sets, beside the attack costs."""

from mayo.params import Params

DIMENSIONS = "nmok"
NOTE = "Non-strict sets are outside the specification."


def entry(p: Params) -> dict[str, object]:
    return {"f_tail": p.f_tail, "schedule": p.schedule}


def details(p: Params) -> list[str]:
    return ["Schedule Z:", *("".join(f"{exponent:4}" for exponent in row) for row in p.schedule)]


def cautions(p: Params) -> list[str]:
    broken = " and ".join(p.departures)
    return [f"{p.name} is outside the specification: it breaks {broken}"] if broken else []
