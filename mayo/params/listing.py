"""What ``mayo params`` and ``mayo keygen`` say of MAYO's sets, beside the attack costs."""

from mayo.params import Params

DIMENSIONS = "nmok"
NOTE = "Non-strict sets are outside the specification."


def entry(p: Params) -> dict[str, object]:
    """Return the further fields of a set in ``mayo params --json``."""
    return {"f_tail": p.f_tail, "schedule": p.schedule}


def details(p: Params) -> list[str]:
    """Return the lines that follow a set's table: its schedule."""
    return ["Schedule Z:", *("".join(f"{exponent:4}" for exponent in row) for row in p.schedule)]


def cautions(p: Params) -> list[str]:
    """Return the reasons not to use a set, other than its attack costs."""
    broken = " and ".join(p.departures)
    return [f"{p.name} is outside the specification: it breaks {broken}"] if broken else []
