"""SHAKE256 a lane at a time, with Keccak's state in a RAM."""

from enum import Enum
from itertools import product

from amaranth import Cat, Const, Module, Mux, Signal, Value
from amaranth.lib import data, stream, wiring
from amaranth.lib.wiring import In, Out

from mayo.hw.lib.expressions import lookup, select, wire
from mayo.hw.lib.keccak import INPUT_WORD, LANES, pad, rotations, round_constants
from mayo.hw.lib.memories import rom, simple_ram, write
from mayo.hw.lib.timing import (
    KECCAK_ROUNDS,
    SERIAL_CLEAR_CYCLES,
    SERIAL_ROUND_CYCLES,
    SHAKE256_RATE_WORDS,
)

_B = LANES  # the address of the lanes after rho and pi, which lie behind the state
_ADDRESS = range(2 * LANES)


class _Mode(Enum):
    """What a step makes of the lane that it reads.

    The window is a shift register of the last five lanes, or of the five columns' parities.
    """

    ZERO = 0  # it is cleared
    ADD_WORD = 1  # a word of the input is added
    FIRST_PARITY = 2  # it begins its column's parity in the window
    PARITY = 3  # it is added to that parity
    THETA = 4  # the parities of the columns on either side are added
    CHI = 5  # it is the last of the three lanes from which chi makes one


_STEP = data.StructLayout(
    {
        "read": _ADDRESS,
        "mode": _Mode,
        "store": 1,  # whether the result is written
        "write": _ADDRESS,
        "rotation": 6,  # the bits by which it is rotated first
        "iota": 1,  # whether the round's constant is added
    }
)


def _round_steps() -> list[dict[str, int | _Mode]]:
    """Return the steps of one round, as fields of ``_STEP``.

    No lane is read within two steps of its store, so a round has no pause.
    """
    steps: list[dict[str, int | _Mode]] = []
    for y, x in product(range(5), range(5)):
        steps.append({"read": x + 5 * y, "mode": _Mode.PARITY if y else _Mode.FIRST_PARITY})
    for y, x in product(range(5), range(5)):  # theta, rho and pi
        steps.append(
            {
                "read": x + 5 * y,
                "mode": _Mode.THETA,
                "store": 1,
                "write": _B + y + 5 * ((2 * x + 3 * y) % 5),
                "rotation": rotations()[x, y],
            }
        )
    # In chi, lane x needs the two after it, so a row's first two are read again at its end.
    for y, x in product(range(5), range(7)):
        steps.append(
            {
                "read": _B + x % 5 + 5 * y,
                "mode": _Mode.CHI,
                "store": x >= 2,
                "write": (x - 2) % 5 + 5 * y,
                "iota": (x, y) == (2, 0),
            }
        )
    return steps


class SerialShake256(wiring.Component):
    """``Shake256`` in a tenth of the logic.

    Latency: 2,045 cycles from the last word in to the first out. Throughput: 1 word per cycle in
    and 1 per 2 cycles out, with a pause of 2,040 after every 17.

    Ports:
        i: In, a stream of ``INPUT_WORD``. It is not ready while the output lasts.
        o: Out, a stream of 64-bit words.
        stop: In(1). With a word that is taken from ``o``, it ends the output.
        clearing: Out(1), high while the state is zeroed: after a reset, and after ``stop``.
    """

    def __init__(self) -> None:
        streams = {"i": In(stream.Signature(INPUT_WORD)), "o": Out(stream.Signature(64))}
        super().__init__(streams | {"stop": In(1), "clearing": Out(1)})

    def _datapath(self, m: Module, issued: data.View, word: Signal) -> None:
        """Read a lane, mix it with the window and ``word``, and store it rotated: a cycle each."""
        store, load = simple_ram(m, "lanes", 64, len(_ADDRESS))
        mixing, storing = Signal(_STEP, name="mixing"), Signal(_STEP, name="storing")
        window = [Signal(64, name=f"window{x}") for x in range(5)]
        lane, mixed = load.data, Signal(64, name="mixed")
        m.d.comb += [load.addr.eq(issued.read), self.o.payload.eq(lane)]
        m.d.sync += [mixing.eq(issued), storing.eq(mixing)]

        newest = Mux(mixing.mode == _Mode.THETA, 0, lane)
        oldest = Mux(mixing.mode.matches(_Mode.PARITY, _Mode.THETA), window[0], 0)
        m.d.sync += Cat(window).eq(Cat(*window[1:], newest ^ oldest))
        D = Mux(mixing.mode == _Mode.THETA, window[4] ^ window[1].rotate_left(1), 0)
        chi = window[3] ^ ~window[4] & lane
        m.d.sync += mixed.eq(Mux(mixing.mode == _Mode.CHI, chi, lane ^ D) ^ word)
        with m.If(mixing.mode == _Mode.ZERO):
            m.d.sync += mixed.eq(0)

        rotated = mixed
        for digit in range(3):  # of the rotation, in base 4
            turns = [rotated.rotate_left(j << 2 * digit) for j in range(4)]
            rotated = wire(m, select(turns, storing.rotation[2 * digit :]), f"rotated{digit}")
        write(m, store, storing.store, storing.write, rotated)

    def elaborate(self, platform: object) -> Module:
        m = Module()
        issued, word = Signal(_STEP, name="issued"), Signal(64, name="word")
        self._datapath(m, issued, word)
        step, number = Signal(range(SERIAL_ROUND_CYCLES)), Signal(range(KECCAK_ROUNDS))
        steps = rom(m, "steps", _STEP, _round_steps(), style="logic").read_port(domain="comb")
        position, squeezing = Signal(_ADDRESS), Signal()
        last_lane, padded = SHAKE256_RATE_WORDS - 1, pad(m, self.i.payload)
        m.d.comb += [steps.addr.eq(step), issued.read.eq(position), issued.write.eq(position)]
        m.d.sync += word.eq(0)

        def add(value: Value) -> None:
            """Add a word to the lane at ``position``."""
            m.d.comb += [issued.mode.eq(_Mode.ADD_WORD), issued.store.eq(1)]
            m.d.sync += word.eq(value)

        def next_lane(state: str) -> None:
            """Go on to the next lane in ``state``, or permute after the last."""
            m.d.sync += position.eq(position + 1)
            m.next = state
            with m.If(position == last_lane):
                m.next = "PERMUTE"

        with m.FSM():
            with m.State("CLEAR"):
                m.d.comb += [self.clearing.eq(1), issued.store.eq(1)]
                m.d.sync += [position.eq(position + 1), squeezing.eq(0)]
                with m.If(position == SERIAL_CLEAR_CYCLES - 1):
                    m.d.sync += position.eq(0)
                    m.next = "ABSORB"
            with m.State("ABSORB"):
                m.d.comb += self.i.ready.eq(1)
                with m.If(self.i.valid):
                    add(padded)
                    next_lane("ABSORB")
                    with m.If(self.i.payload.last):
                        m.next = "MIX_LAST"
            # The last word must be stored before the end of the padding, which may share its lane.
            with m.State("MIX_LAST"):
                m.next = "STORE_LAST"
            with m.State("STORE_LAST"):
                m.d.sync += [position.eq(last_lane), squeezing.eq(1)]
                m.next = "CLOSE_PADDING"
            with m.State("CLOSE_PADDING"):
                add(Const(1 << 63, 64))
                m.next = "PERMUTE"
            with m.State("PERMUTE"):
                m.d.comb += issued.eq(steps.data)
                m.d.sync += [step.eq(step + 1), position.eq(0)]
                with m.If(steps.data.iota):
                    m.d.sync += word.eq(lookup(round_constants(), number))
                with m.If(step == SERIAL_ROUND_CYCLES - 1):
                    m.d.sync += [step.eq(0), number.eq(number + 1)]
                    with m.If(number == KECCAK_ROUNDS - 1):
                        m.d.sync += number.eq(0)
                        with m.If(squeezing):
                            m.next = "FETCH"
                        with m.Else():
                            m.next = "ABSORB"
            with m.State("FETCH"):
                m.next = "SQUEEZE"
            with m.State("SQUEEZE"):
                m.d.comb += self.o.valid.eq(1)
                with m.If(self.o.ready & self.stop):
                    m.d.sync += position.eq(0)
                    m.next = "CLEAR"
                with m.Elif(self.o.ready):
                    next_lane("FETCH")
        return m
