"""What is fixed when a MAYO core is generated."""

from collections.abc import Callable, Sequence
from copy import copy
from dataclasses import dataclass, field
from math import lcm
from typing import Any, NamedTuple, Self, TypeAlias

from mayo.errors import InvalidValue
from mayo.hw.host.options import Limit, OptionValue, checked, declared, option
from mayo.hw.lib.commands import MOST_KEY_SLOTS, WITH_DIGEST, Command
from mayo.hw.lib.timing import (
    FOLDED_KECCAK_WIDTHS,
    KECCAK_STATE_BITS,
    MOST_TOWER_CORES,
    SERIAL_KECCAK_WIDTH,
    ceil_div,
)
from mayo.hw.mayo import defaults
from mayo.hw.mayo.defaults import (
    COMPACT_MASKED_WIDTH,
    COMPACT_SIGNING_WIDTH,
    COMPACT_WIDTH,
    DEFAULT_TAU,
)
from mayo.keys.implementation import OPERATIONS
from mayo.params import Params

Part: TypeAlias = Callable[..., Any]
"""A user's class, or a function that is called as the stock class is."""


class Parts(NamedTuple):
    """A user's stand-ins for the stock ALU, AES and program. See ``Accelerator.with_parts``."""

    alu: Part | None = None
    aes: Part | None = None
    program: Part | None = None


@dataclass(frozen=True)
class Config:
    """A core's parameter sets and its design-time options, with every default filled in.

    ``params`` is one of the ``sets``. A circuit is built from the configuration that ``of`` gives,
    where that is the set with the longest vectors. Programs and cycles follow from ``for_set``.
    """

    params: Params
    aes: str = option(
        str,
        "an AES core gives a block a cycle if pipelined, and one in eight if iterative; tables is "
        "pipelined, with the S-boxes in block RAM, and tower is pipelined for four-input LUTs "
        "(default: the preset's)",
        choices=("pipelined", "iterative", "tables", "tower"),
    )
    alus: int = option(
        int,
        "the ALUs, each of which serves a column at a time (default: k, or 1 with a width)",
        limit=Limit("max(k, o)", lambda p: max(p.k, p.o)),
    )
    schedule: str = option(
        str,
        "the order of the products: ours, ours in the least memory, or the hardware paper's "
        "(default: fast, or folded with a width)",
        choices=("fast", "folded", "paper"),
    )
    on_the_fly: bool = option(bool, "OPT1: use P1 and P2 as they are generated", default=True)
    banked: bool = option(bool, "OPT2: a memory bank for each ALU", default=True)
    transposer: str = option(
        str,
        "OPT3: eliminate by rows, or with none by columns "
        "(default: shift for the paper's schedule or with tau, else none)",
        choices=("none", "shift", "element"),
    )
    tau: int | None = option(
        int,
        f"the transposer's shift registers (default: {DEFAULT_TAU})",
        limit=Limit("m", lambda p: p.m),
        needs=("transposer", "shift"),
    )
    unrolled: bool = option(bool, "OPT4: emulsify on all ALUs, and not on one", default=True)
    solver: str = option(
        str,
        "Gauss-Jordan, or the hardware paper's echelon form and back-substitution, by rows",
        choices=("jordan", "echelon"),
        default="jordan",
    )
    preset: str = option(
        str,
        "the defaults of aes, aes_cores, keccak_width and width",
        choices=("fast", "compact"),
        default="fast",
    )
    width: int | None = option(
        int,
        "the most elements that an ALU takes in a cycle (default: a whole vector, or if compact "
        f"{COMPACT_SIGNING_WIDTH}, {COMPACT_WIDTH} without signing, and {COMPACT_MASKED_WIDTH} if "
        "masked)",
        limit=Limit("m", lambda p: p.m),
    )
    aes_cores: int = option(
        int,
        "the AES cores (default: 1 if compact, else enough for an m-vector)",
        limit=Limit("ceil(m / 32)", defaults.matched_aes_cores),
    )
    keccak_width: int = option(
        int,
        "the bits of Keccak's state that a cycle works on: 1600, 400, 200, 100 or 64 "
        "(default: the preset's)",
        among=(KECCAK_STATE_BITS, *reversed(FOLDED_KECCAK_WIDTHS), SERIAL_KECCAK_WIDTH),
    )
    operations: tuple[str, ...] = option(
        tuple,
        "build this operation without the others",
        choices=OPERATIONS,
        default=OPERATIONS,
        flag_name="only",
    )
    key_slots: int = option(
        int,
        "the secret keys that the core can keep",
        default=0,
        least=0,
        limit=Limit("the limit", lambda _: MOST_KEY_SLOTS),
    )
    side_port: bool = option(
        bool, "a port of its own through which a key slot can be loaded and locked", default=False
    )
    pinned_key: bool = option(
        bool, "verify only under the public key whose hash is on the port key_hash", default=False
    )
    protection: str = option(
        str,
        "hardened lets no single fault release a wrong result; masked also keeps every secret in "
        "two shares; masks-off is masked with the same masks in every request, for experiments",
        choices=("none", "masked", "hardened", "masks-off"),
        default="none",
    )
    parts: Parts = field(default=Parts(), kw_only=True)
    sets: tuple[Params, ...] = field(default=(), kw_only=True)  # a request names one by its place

    @classmethod
    def of(cls, sets: Sequence[Params], **options: Any) -> Self:
        """Return the configuration of one circuit for all these sets."""
        return cls(max(sets, key=lambda p: p.m), sets=tuple(sets), **options)

    def for_set(self, p: Params) -> Self:
        """Return the same circuit's configuration, with ``p`` for its ``params``."""
        view = copy(self)
        vars(view).update(params=p)
        return view

    @property
    def views(self) -> tuple[Self, ...]:
        """The configuration for each of the ``sets``."""
        return tuple(map(self.for_set, self.sets))

    def __post_init__(self) -> None:
        vars(self).update(sets=self.sets or (self.params,))
        values = checked(self, self.sets)
        vars(self).update(values)  # the class is frozen, so nothing can be assigned
        signs = "sign" in self.operations
        values = defaults.preset(self.preset, self.params, signs=signs, masked=self.masked) | values
        small = "width" in values
        values.setdefault("alus", 1 if small else max(p.k for p in self.sets))
        values.setdefault("schedule", "folded" if small else "fast")
        defaults.choose_transposer(values, self.params)
        if self.masked:
            defaults.check_masked(values)
        if len(self.sets) > 1:
            defaults.check_several_sets(values, self.sets)
        vars(self).update(values)
        if self.key_slots and "sign" not in self.operations:
            raise InvalidValue("key slots are for signing, which this core's operations lack")
        if self.side_port and not self.key_slots:
            raise InvalidValue("a side port loads key slots: build the core with key_slots=N")
        if self.pinned_key and "verify" not in self.operations:
            raise InvalidValue("a pinned key is for verifying, which this core's operations lack")
        if self.aes == "tower" and self.aes_cores > MOST_TOWER_CORES:
            raise InvalidValue(
                f"aes='tower' allows at most {MOST_TOWER_CORES} aes_cores, not {self.aes_cores}"
            )

    @property
    def options(self) -> dict[str, OptionValue | None]:
        """The keyword arguments that make this configuration."""
        kind: type = type(self)
        return {name: getattr(self, name) for name in declared(kind)}

    @property
    def commands(self) -> tuple[Command, ...]:
        """The requests that the core knows."""
        commands = [Command.of(operation) for operation in self.operations]
        if self.key_slots:
            commands += [Command.LOAD_KEY, Command.SIGN_WITH_SLOT, Command.ZEROISE, Command.LOCK]
            if "keygen" in self.operations:
                commands.append(Command.GENERATE_KEY)
        commands += [command for command in WITH_DIGEST if command.ordinary in commands]
        return tuple(sorted(commands))

    @property
    def sees_secrets(self) -> bool:
        """Whether any request holds a secret, which none to a verifier does."""
        return self.operations != ("verify",)

    @property
    def masked(self) -> bool:
        """Whether every secret is kept in shares."""
        return self.protection in ("masked", "masks-off")

    @property
    def masks_off(self) -> bool:
        """Whether this is an experiment's build, whose masks are the same in every request."""
        return self.protection == "masks-off"

    @property
    def hardened(self) -> bool:
        """Whether the core has the checks against faults, as every masked one does too."""
        return self.protection != "none"

    @property
    def sealed(self) -> bool:
        """Whether it verifies, and proves its verdict with a seal."""
        return self.hardened and "verify" in self.operations

    @property
    def guarded(self) -> bool:
        """Whether a guard keeps the secrets and the key slots, and has the engine work twice."""
        return self.hardened and self.sees_secrets

    @property
    def slots_in_engine(self) -> bool:
        """Whether there are key slots, and the engine itself fills and reads them."""
        return bool(self.key_slots) and not self.guarded

    @property
    def shares(self) -> int:
        """The shares in which the core holds a secret."""
        return 2 if self.masked else 1

    @property
    def folded(self) -> bool:
        """Whether rows of U, and P3, are used as they come, so that little memory is needed."""
        return self.schedule == "folded"

    @property
    def length(self) -> int:
        """The elements of the longest vector: an m-vector, or a row of (A | y)."""
        p = self.params
        return max(p.m, p.k * p.o + 1) if self.by_rows else p.m

    @property
    def slices(self) -> int:
        """The cycles in which an ALU works through a vector."""
        return ceil_div(self.length, self.width or self.length)

    @property
    def sliced(self) -> bool:
        """Whether the vectors of any of the sets have several slices."""
        return any(view.slices > 1 for view in self.views)

    @property
    def key_words(self) -> int:
        """The vectors of each memory bank that one key slot needs for its matrix L.

        With several sets a slot has room for the largest, and is whole vectors of each.
        A folded or guarded core keeps the seed alone, and so needs none.
        """
        if self.folded or not self.slots_in_engine:
            return 0
        views = self.views
        largest = max(x.params.v * ceil_div(x.params.o, self.banks) * x.slices for x in views)
        unit = lcm(*(view.slices for view in views))
        return ceil_div(largest, unit) * unit // self.slices

    @property
    def by_rows(self) -> bool:
        """Whether the solver works on the rows of A, which takes a transposer."""
        return self.transposer != "none"

    @property
    def elements(self) -> int:
        """The elements of a slice, which is the width of an ALU."""
        return max(ceil_div(view.length, view.slices) for view in self.views)

    @property
    def banks(self) -> int:
        """The banks of the vector memory."""
        return self.alus if self.banked else 1
