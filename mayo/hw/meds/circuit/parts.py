"""What the core's blocks have in common: the set chosen at run time, jobs, and small registers.

A *job* is a stream whose ``ready`` means "finished". The client holds ``valid`` and the payload
until then, so a block need not copy the payload. An *entry* is one element of GF(q) in a matrix.
"""

from collections.abc import Callable, Sequence
from typing import TypeVar

from amaranth import Cat, Const, Module, Mux, Signal, Value
from amaranth.hdl import ShapeLike, ValueLike
from amaranth.lib import data, stream, wiring
from amaranth.lib.memory import ReadPort, WritePort
from amaranth.lib.wiring import In, Out

from mayo.hw.lib.expressions import lookup, select, wire
from mayo.hw.lib.memories import simple_ram, write
from mayo.hw.meds.config import Config
from mayo.meds.params import Params

Child = TypeVar("Child", bound="Block")
WIPE = data.StructLayout({"active": 1, "address": 32})


def index_bits(count: int) -> int:
    """Return the bits of a number below ``count``: at least 1, as Verilog has no empty port."""
    return max(1, (count - 1).bit_length())


def job(**fields: ShapeLike) -> stream.Signature:
    """Return the signature of a job whose payload has these fields."""
    return stream.Signature(data.StructLayout(fields))


def elements(config: Config) -> wiring.Signature:
    """Return a stream of entries, whose reader raises ``closing`` with the last of a matrix."""
    return wiring.Signature(
        {"value": Out(config.bits), "valid": Out(1), "ready": In(1), "closing": In(1)}
    )


class Block(wiring.Component):
    """A circuit that serves every set of a build. Besides its own ports, it has these:

    - ``set`` (in): the number of the present set. It must be steady from 2 cycles before a job.
    - ``wipe`` (in): while it is ``active``, every RAM stores zero at its ``address``.
    - ``unwiped`` (out, 1): some RAM has a word at that address, so the wipe must go on.
    """

    def __init__(self, config: Config, ports: dict[str, wiring.Member]) -> None:
        self.config = config
        common = {"set": In(index_bits(len(config.sets))), "wipe": In(WIPE), "unwiped": Out(1)}
        super().__init__(common | ports)

    def constant(self, m: Module, quantity: Callable[[Params], int]) -> Value:
        """Return a quantity of the present set: a register, unless all sets agree on it."""
        values = [int(quantity(p)) for p in self.config.sets]
        if len(set(values)) == 1:
            return Const(values[0])
        return delayed(m, lookup(values, self.set), 1, "of_set")

    def by_set(
        self, m: Module, quantity: Callable[[Params], int], build: Callable[[int], Value]
    ) -> Value:
        """Build logic for each value that a quantity takes, and choose the present set's."""
        values = sorted({quantity(p) for p in self.config.sets})
        variants = [build(value) for value in values]
        return select(variants, self.constant(m, lambda p: values.index(quantity(p))))

    def table(self, m: Module, entry: Callable[[Params, int], int], key: Value) -> Value:
        """Return ``entry(p, key)`` for the present set ``p`` and a short ``key``, as logic."""
        entries = [entry(p, value) for p in self.config.sets for value in range(1 << len(key))]
        both = Cat(key, self.set) if len(self.config.sets) > 1 else key
        return wire(m, lookup(entries, both), "table")

    def add(self, m: Module, name: str, block: Child) -> Child:
        """Add a block as a submodule, and connect its ``set``, ``wipe`` and ``unwiped``."""
        m.submodules[name] = block
        m.d.comb += [block.set.eq(self.set), block.wipe.eq(self.wipe)]
        with m.If(block.unwiped):
            m.d.comb += self.unwiped.eq(1)
        return block

    def wiped(self, m: Module, port: WritePort) -> WritePort | wiring.PureInterface:
        """Let a wipe take over a RAM's write port, and return what to drive in its place.

        A core that only verifies has no secrets, and so wipes nothing.
        """
        if not self.config.signs:
            return port
        own, wipe = wiring.PureInterface(port.signature, path=("unless_wiped",)), self.wipe
        write(m, port, own.en, own.addr, own.data)
        with m.If(wipe.active):
            write(m, port, 1, wipe.address, 0)
        with m.If(wipe.address < port.memory.depth):
            m.d.comb += self.unwiped.eq(1)
        return own

    def wiped_ram(
        self, m: Module, name: str, width: int, depth: int
    ) -> tuple[WritePort | wiring.PureInterface, ReadPort]:
        """Add a RAM that a wipe zeroes, and return its write port and its read port."""
        store, load = simple_ram(m, name, width, depth)
        return self.wiped(m, store), load


def delayed(m: Module, value: ValueLike, cycles: int, name: str, *, reset: bool = False) -> Value:
    """Return a value as it was ``cycles`` ago.

    Without a reset, the registers can lie in a DSP or in a shift-register LUT.
    """
    value = Value.cast(value)
    for cycle in range(cycles):
        register = Signal(len(value), name=f"{name}{cycle}", reset_less=not reset)
        m.d.sync += register.eq(value)
        value = register
    return value


def count(m: Module, counter: Signal, wraps: Value) -> None:
    """Step a counter: to 0 if it ``wraps``, and else up by 1."""
    m.d.sync += counter.eq(Mux(wraps, 0, counter + 1))


def divided(m: Module, value: Value, divisor: int) -> tuple[Value, Value]:
    """Return the quotient and remainder of a row or column number, as logic."""
    numbers = range(1 << len(value))
    quotients = [number // divisor for number in numbers]
    remainders = [number % divisor for number in numbers]
    return (
        wire(m, lookup(quotients, value), "quotient"),
        wire(m, lookup(remainders, value), "remainder"),
    )


def offer(m: Module, port: stream.Interface, **fields: ValueLike) -> None:
    """Offer a job, or any payload with fields, on a stream."""
    m.d.comb += port.valid.eq(1)
    m.d.comb += [getattr(port.payload, name).eq(value) for name, value in fields.items()]


def serve(m: Module, server: stream.Interface, clients: Sequence[stream.Interface]) -> None:
    """Connect clients that never offer at the same time to one stream."""
    for client in clients:
        m.d.comb += client.ready.eq(server.ready)
        with m.If(client.valid):
            m.d.comb += [server.valid.eq(1), server.payload.eq(client.payload)]


def take(m: Module, block: Block, stored: Value, wanted: Value) -> tuple[Value, Value]:
    """Read a block's stream ``unpacked`` if the entry is ``stored``, and else ``sampled``.

    Return the entry, and whether it is taken in this cycle, which it is only if ``wanted``.
    """
    sampled, unpacked = block.sampled, block.unpacked
    m.d.comb += [sampled.ready.eq(wanted & ~stored), unpacked.ready.eq(wanted & stored)]
    moves = wire(m, wanted & Mux(stored, unpacked.valid, sampled.valid), "moves")
    return Mux(stored, unpacked.value, sampled.value), moves
