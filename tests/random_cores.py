"""Small MAYO cores with any combination of options, drawn from a seed."""

import random
from contextlib import suppress

from mayo import InvalidParameters, Params, hw

OPERATIONS = ("keygen", "sign", "verify")
MOST_CYCLES = 20_000
MOST_GUARDED_CYCLES = 35_000  # signing twice with the narrowest Keccak takes 21,000 at least


def random_set(rng):
    """Return a set of any revision and level. ko is near m, so that signing may restart."""
    while True:
        k, o = rng.choice([1, 2, 2, 3, 3, 4, 5]), rng.choice([1, 2, 2, 3, 3, 4, 5, 6, 9])
        m = max(2, k * o - rng.choice([0, 0, 1, 2, 6]))
        shape = {"n": o + rng.randint(1, 9), "m": m, "o": o, "k": k, "strict": False}
        shape |= {"revision": rng.choice(["r1", "r2", "r3"]), "level": rng.choice([1, 1, 3, 5])}
        with suppress(InvalidParameters):
            p = Params(**shape)
            return with_a_long_f_tail(rng, shape) if rng.random() < 0.3 else p


def with_a_long_f_tail(rng, shape):
    """Return a set whose f has every power of z, so that its tail reaches into every slice."""
    for _ in range(200):
        with suppress(InvalidParameters):  # f must be irreducible
            return Params(**shape, f_tail=[rng.randint(1, 15) for _ in range(shape["m"])])
    raise InvalidParameters("this shape has no such f")


def random_options(rng, p, protection):
    """Return any options that a core for this set can have."""
    operations = rng.choice([OPERATIONS] * 5 + [("sign",), ("verify",), ("keygen", "verify")])
    if protection != "none" and operations == ("verify",):
        operations = ("keygen",)
    options = {
        "alus": rng.randint(1, max(p.k, p.o)),
        "width": rng.choice([None, None, 1, rng.randint(1, p.m), -(-p.m // 2), -(-p.m // 3)]),
        "aes": rng.choice(["pipelined", "tables", "tower", "iterative", "iterative"]),
        "aes_cores": rng.randint(1, -(-p.m // 32)),
        "operations": operations,
        "key_slots": rng.choice([0, 0, 1, 3]) if "sign" in operations else 0,
    }
    if protection == "masked":
        return options | {
            "protection": rng.choice(["masked"] * 3 + ["masks-off"]),
            "keccak_width": rng.choice([1600, 1600, 64]),  # the narrow one has a sliced solver
            "schedule": rng.choice(["fast", "folded"]),
        }
    transposer = rng.choice(["none", "none", "shift", "element"])
    return options | {
        "protection": protection,
        "keccak_width": rng.choice([1600] * 8 + [400, 200, 100, 64]),
        "schedule": rng.choice(["fast", "folded", "paper"]),
        "transposer": transposer,
        "tau": rng.randint(1, p.m) if transposer == "shift" else None,
        "solver": "jordan" if transposer == "none" else rng.choice(["jordan", "echelon"]),
        **{name: rng.random() < 0.6 for name in ("on_the_fly", "banked", "unrolled")},
    }


def random_core(seed, protection="none"):
    """Return a core that is quick enough for Amaranth's simulator.

    Of the plain verifiers some are hardened, and of the masked cores some have their masks off.
    """
    most_cycles = MOST_CYCLES if protection == "none" else MOST_GUARDED_CYCLES
    rng = random.Random(seed)
    while True:
        p = random_set(rng)
        options = random_options(rng, p, protection)
        if options["key_slots"]:
            options["side_port"] = rng.random() < 0.3
        if "verify" in options["operations"]:
            options["pinned_key"] = rng.random() < 0.2
        if options["operations"] == ("verify",):
            options["protection"] = rng.choice(["none", "hardened"])
        core = hw.Accelerator(p, **options)
        if sum(map(core.predict, options["operations"])) <= most_cycles:
            return core
