"""What follows from a core's configuration alone, and differs from scheme to scheme."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from functools import cached_property
from numbers import Integral
from typing import TYPE_CHECKING, ClassVar, Generic, Literal, NamedTuple, TypeVar

from mayo._support.inputs import Rng, as_bytes, brief, exact_bytes, whole_number
from mayo._support.notices import warn
from mayo.errors import InvalidValue
from mayo.hw.host.protocol import Operands, checked_message, frame
from mayo.hw.host.results import Prediction, Run
from mayo.hw.lib.commands import LENGTH_BITS, SLOT_BITS, WITH_MESSAGE, WITH_SLOT, Command
from mayo.keys.implementation import OPERATIONS
from mayo.registry import AnyParams, scheme_of

if TYPE_CHECKING:
    from amaranth.lib.wiring import Component

P = TypeVar("P", bound=AnyParams)
T = TypeVar("T")


class SidePort(NamedTuple):
    """A port that goes past the bus: to fuses, to a key manager or to a random source."""

    direction: Literal["in", "out"]
    bits: int
    meaning: str


class Blueprint(ABC, Generic[P]):
    """A core's circuit, the requests that it takes, and the cycles that they cost.

    It runs nothing and holds no state. An accelerator is a blueprint with a simulator and the
    flows, and the packets, devices, drivers and reports are all made from the blueprint.
    """

    scheme: ClassVar[str]
    module_name: ClassVar[str]  # in Verilog, unless the user gives another
    blocks: ClassVar[Mapping[str, str]]  # the title in reports of each submodule that has one
    phases: ClassVar[tuple[str, ...]]  # in the order in which tables list them
    most_restarts: ClassVar[int]

    def __init__(
        self,
        sets: tuple[P, ...],
        commands: tuple[Command, ...],
        options: Mapping[str, object],
        *,
        key_slots: int = 0,
        masked: bool = False,
        own_parts: tuple[str, ...] = (),
    ) -> None:
        """``own_parts`` names the parts for which a user's classes stand in."""
        self.sets, self.commands, self.options = sets, commands, options
        self.key_slots, self.masked, self.own_parts = key_slots, masked, own_parts

    @abstractmethod
    def build(self) -> "Component":
        """Return a new Amaranth component of the circuit."""

    @abstractmethod
    def resources(self) -> dict[str, int]:
        """Return the multipliers, and the bits of memory if there is a formula for them."""

    @abstractmethod
    def fields(self, p: P, command: Command) -> dict[str, int]:
        """Return the name and length of each field between a request's header and its message."""

    @abstractmethod
    def field_values(
        self, p: P, command: Command, operands: Operands, rng: Rng | None
    ) -> list[bytes]:
        """Return the bytes of each of those fields. ``rng`` gives a masked core's masks."""

    @abstractmethod
    def phase_cycles(
        self, p: P, operation: str, *, message_bytes: int = 0, restarts: int = 0
    ) -> dict[str, int]:
        """Return the predicted cycles of each phase. Unlike ``predict``, this checks nothing."""

    @abstractmethod
    def cycle_limit(self, p: P, operation: str, packet_bytes: int) -> int:
        """Return the cycles after which the simulation of a request counts as hung."""

    @abstractmethod
    def with_phases(self, run: Run[T], cycles: Mapping[int, int]) -> Run[T]:
        """Return a run with its phases, given the cycles for each value of the ``phase`` port."""

    def memory_bits(self, p: P, operation: str) -> dict[str, int]:
        """Return the bits of each data memory that an operation uses."""
        raise InvalidValue(f"no formula gives the memories of a {self.scheme} core: synthesise it")

    @property
    def side_ports(self) -> dict[str, SidePort]:
        """The circuit's ports besides the clock, the reset, the two streams and ``phase``."""
        return {}

    @property
    def protection(self) -> str:
        """The option of that name, which is "none" in a scheme that lacks it."""
        return str(self.options.get("protection", "none"))

    @property
    def seal(self) -> bytes | None:
        """The last bytes of the header with which a protected core accepts a signature."""
        return None

    def seal_of(self, command: Command) -> bytes:
        """Return what must end a command's response for it to count as a success."""
        return (self.seal or b"") if command.ordinary is Command.VERIFY else b""

    @property
    def entropy_words(self) -> int:
        """The words that the port ``entropy`` must give after a reset, if the core has it."""
        return 0

    def side_inputs(self, p: P, packet: bytes) -> dict[str, int]:
        """Return the values of the side ports with which the core accepts this request."""
        return {}

    @property
    def operations(self) -> tuple[str, ...]:
        """Those of key generation, signing and verification that the core has."""
        return tuple(name for name in OPERATIONS if Command.of(name) in self.commands)

    @property
    def only_set(self) -> P:
        """The set of a core that has one. With several, this raises: the caller must name one."""
        if len(self.sets) > 1:
            raise InvalidValue(
                f"this core serves {self.set_names}: choose one of them with for_set(p)"
            )
        return self.sets[0]

    @property
    def set_names(self) -> str:
        return ", ".join(p.name for p in self.sets)

    @property
    def settings(self) -> str:
        """The options, written as the keywords of a call."""
        return ", ".join(f"{name}={value!r}" for name, value in self.options.items())

    @cached_property
    def warnings(self) -> tuple[str, ...]:
        """Why the core should not be used: a set is below its level, or the masks are off."""
        sentences = [line for p in self.sets for line in scheme_of(p).security_warnings(p)]
        if self.protection == "masks-off":
            sentences.append("this core's masks are off: it is for experiments, not for real keys")
        return tuple(dict.fromkeys(sentences))

    def warn(self) -> None:
        """Show the warnings on the terminal."""
        for warning in self.warnings:
            warn(warning)

    def require(self, p: P, *operations: str) -> None:
        """Raise unless the core serves the set ``p``, and has a command for each operation."""
        if not isinstance(p, type(self.sets[0])):
            kind = f"{self.scheme.lower()}.Params"
            raise TypeError(f"the set must be a {kind}, not {brief(p)}: see {kind}.named")
        if p not in self.sets:
            raise InvalidValue(f"this core was built for {self.set_names}, not for {p.name}")
        for operation in operations:
            if operation not in [command.operation for command in self.commands]:
                offered = " or ".join(map(repr, self.operations))
                lack = "key generation" if operation == "keygen" else f"operation {operation!r}"
                raise InvalidValue(
                    f"the operation must be {offered}, not {operation!r}: this core has no {lack}"
                )

    def checked_slot(self, slot: int) -> int:
        """Return the number of a key slot, or refuse one that the core lacks."""
        return whole_number(slot, "the key slot", least=0, most=self.key_slots - 1)

    def number(self, p: P, command: Command, slot: int = 0) -> int:
        """Return a request's second byte: the set's place in ``sets``, above any key slot."""
        place = self.sets.index(p)
        return self.checked_slot(slot) | place << SLOT_BITS if command in WITH_SLOT else place

    def request(
        self,
        p: P,
        command: Command,
        operands: Operands,
        message: bytes = b"",
        *,
        slot: int = 0,
        rng: Rng | None = None,
    ) -> bytes:
        """Check the operands, and return the packet of a command.

        A command without a message or a key slot ignores that argument. A signature may have any
        length, since the core itself judges that.
        """
        self.require(p, command.operation)
        number = self.number(p, command, slot)
        lengths, values = self.fields(p, command), self.field_values(p, command, operands, rng)
        fields = [
            as_bytes(value, name) if name == "signature" else exact_bytes(value, length, name)
            for (name, length), value in zip(lengths.items(), values, strict=True)
        ]
        message = checked_message(message) if command in WITH_MESSAGE else b""
        return frame(command, number, fields, lengths.values(), message)

    def predict(self, p: P, operation: str, message_bytes: int, restarts: int) -> Prediction:
        """Check the arguments, and return an operation's predicted cycles."""
        self.require(p, operation)
        message_bytes = _count(message_bytes, "message_bytes", most=(1 << LENGTH_BITS) - 1)
        restarts = _count(restarts, "restarts", most=self.most_restarts)
        phases = self.phase_cycles(p, operation, message_bytes=message_bytes, restarts=restarts)
        return Prediction(phases)

    def expected_cycles(self, p: P, operation: str, message_bytes: int = 0) -> int:
        """Return the cycles that size a progress bar, even for a core with a user's own parts."""
        return sum(self.phase_cycles(p, operation, message_bytes=message_bytes).values())

    def longest_cycle_limit(self, packet_bytes: int) -> int:
        """Return the cycles after which any request of this length counts as hung."""
        return max(
            self.cycle_limit(p, operation, packet_bytes)
            for p in self.sets
            for operation in self.operations
        )


def _count(value: int, what: str, *, most: int) -> int:
    if isinstance(value, bool) or not isinstance(value, Integral) or not 0 <= value <= most:
        raise InvalidValue(f"{what} must be an integer from 0 to {most}, not {brief(value)}")
    return int(value)
