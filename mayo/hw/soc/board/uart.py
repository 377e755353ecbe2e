"""A UART: 8 data bits, no parity and 1 stop bit, each of ``divisor`` cycles."""

from amaranth import Cat, Const, Module, Signal
from amaranth.lib import stream, wiring
from amaranth.lib.cdc import FFSynchronizer
from amaranth.lib.wiring import In, Out

from mayo.hw.lib.sharing import Platform

_FRAME_BITS = 1 + 8 + 1  # the start bit, the data and the stop bit


class Receiver(wiring.Component):
    """Receive bytes. One whose stop bit is missing is dropped.

    - ``rx`` (in, 1): the line, which need not be in step with the clock.
    - ``byte`` (out, 8): the byte received, while ``valid`` is high.
    - ``valid`` (out, 1): high for one cycle with each byte.

    Latency: to the middle of the stop bit. Throughput: the line's.
    """

    def __init__(self, divisor: int) -> None:
        self._divisor = divisor
        super().__init__({"rx": In(1), "byte": Out(8), "valid": Out(1)})

    def elaborate(self, platform: Platform | None) -> Module:
        m = Module()
        line = Signal(init=1)
        m.submodules.synchroniser = FFSynchronizer(self.rx, line, init=1)
        timer, bits_left = Signal(range(self._divisor)), Signal(range(_FRAME_BITS + 1))
        m.d.sync += [timer.eq(timer - 1), self.valid.eq(0)]
        with m.If(bits_left == 0):
            m.d.sync += timer.eq(self._divisor // 2 - 1)
            with m.If(~line):
                m.d.sync += bits_left.eq(_FRAME_BITS)
        with m.Elif(timer == 0):
            m.d.sync += [timer.eq(self._divisor - 1), bits_left.eq(bits_left - 1)]
            with m.If(bits_left == 1):
                m.d.sync += self.valid.eq(line)
            with m.Elif((bits_left == _FRAME_BITS) & line):  # a glitch, and no start bit
                m.d.sync += bits_left.eq(0)
            with m.Else():
                m.d.sync += self.byte.eq(Cat(self.byte[1:], line))
        return m


class Transmitter(wiring.Component):
    """Send bytes.

    - ``i`` (in, a stream of bytes): ready whenever the line is idle.
    - ``tx`` (out, 1): the line.

    Latency: 1 cycle to the start bit. Throughput: a byte in 10 bits and 1 cycle.
    """

    def __init__(self, divisor: int) -> None:
        self._divisor = divisor
        super().__init__({"i": In(stream.Signature(8)), "tx": Out(1)})

    def elaborate(self, platform: Platform | None) -> Module:
        m = Module()
        frame = Signal(_FRAME_BITS - 1, init=1)
        timer, bits_left = Signal(range(self._divisor)), Signal(range(_FRAME_BITS + 1))
        m.d.comb += [self.tx.eq(frame[0]), self.i.ready.eq(bits_left == 0)]
        m.d.sync += timer.eq(timer - 1)
        with m.If(self.i.ready):
            m.d.sync += timer.eq(self._divisor - 1)
            with m.If(self.i.valid):
                m.d.sync += [frame.eq(Cat(Const(0), self.i.payload)), bits_left.eq(_FRAME_BITS)]
        with m.Elif(timer == 0):
            m.d.sync += [
                frame.eq(Cat(frame[1:], Const(1))),
                timer.eq(self._divisor - 1),
                bits_left.eq(bits_left - 1),
            ]
        return m
