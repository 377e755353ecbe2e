"""AES-128 (FIPS 197) in counter mode. Byte j of a block is bits 8 j .. 8 j + 7."""

from enum import Enum, auto
from functools import partial

from amaranth import Cat, Module, Mux, Signal, Value
from amaranth.lib import stream, wiring
from amaranth.lib.wiring import In, Out

from mayo.hw.lib.expressions import repeated, wire, xor_all
from mayo.hw.lib.memories import rom
from mayo.hw.lib.sharing import shared
from mayo.hw.lib.timing import AES_ROUNDS

_POLYNOMIAL = 0x11B  # x^8 + x^4 + x^3 + x + 1
_AFFINE_CONSTANT = 0x63
_SHIFT_ROWS = [5 * j % 16 for j in range(16)]  # the byte that goes to place j
_ROTATED_LAST_WORD = [13, 14, 15, 12]  # RotWord of a round key's last word


def _sbox() -> tuple[int, ...]:
    """Return the S-box: each byte's inverse in GF(256), and then the affine map."""
    powers = [1]
    while len(powers) < 255:  # of the generator x + 1
        a = powers[-1]
        powers.append(a ^ a << 1 ^ (_POLYNOMIAL if a & 0x80 else 0))
    inverse = {0: 0} | {a: powers[-i] for i, a in enumerate(powers)}

    def affine(b: int) -> int:
        shifts = b ^ b << 1 ^ b << 2 ^ b << 3 ^ b << 4
        rotations = (shifts ^ shifts >> 8) & 0xFF
        return rotations ^ _AFFINE_CONSTANT

    return tuple(affine(inverse[byte]) for byte in range(256))


def _sub_bytes(m: Module, word: Value, order: list[int], enable: Value | None = None) -> Signal:
    """Substitute the bytes of ``word`` that ``order`` lists.

    The result comes at once, or from block RAMs in the cycle after ``enable`` if that is given.
    """
    if enable is None:
        sbox = rom(m, "sbox", 8, _sbox())
        ports = [sbox.read_port(domain="comb") for _ in order]
    else:
        # A block RAM has two ports. Yosys runs out of memory in sharing out sixteen by itself.
        tables = [rom(m, f"sbox{j}", 8, _sbox(), style="block") for j in range(len(order) // 2)]
        ports = [table.read_port() for table in tables for _ in range(2)]
        m.d.comb += [port.en.eq(enable) for port in ports]
    m.d.comb += [port.addr.eq(word.word_select(j, 8)) for port, j in zip(ports, order, strict=True)]
    return wire(m, Cat(port.data for port in ports), "substituted")


def _xtime(m: Module, word: Value) -> Value:
    """Multiply each byte of a word by x, where x^8 = 1 + x + x^3 + x^4."""
    count = len(word) // 8
    top = wire(m, word.shift_right(7) & repeated(1, 8, count), "top")
    doubled = (word & repeated(0x7F, 8, count)).shift_left(1)
    return xor_all([doubled, *(top.shift_left(b) for b in (0, 1, 3, 4))])[: len(word)]


class _Mixing(Enum):
    """When a round has MixColumns, which the last of a cipher lacks."""

    ALWAYS = auto()
    NEVER = auto()
    UNLESS_LAST = auto()


class _Round(wiring.Component):
    """One round of the cipher. With ``tables``, its S-boxes are block RAMs.

    Latency: 0, or 1 cycle with ``tables``. Throughput: 1 block per cycle.

    Ports:
        i: In(128), the state.
        key: In(128), the round key, in the cycle in which ``o`` is used.
        o: Out(128), the state after the round.
        take: In(1), only with ``tables``. It reads ``i``, and ``o`` holds until the next.
        last: In(1), only with ``UNLESS_LAST``. It leaves out MixColumns.
    """

    def __init__(self, mixing: _Mixing, tables: bool = False) -> None:
        self._mixing, self._tables = mixing, tables
        ports = {"i": In(128), "key": In(128), "o": Out(128)}
        if tables:
            ports["take"] = In(1)
        if mixing is _Mixing.UNLESS_LAST:
            ports["last"] = In(1)
        super().__init__(ports)

    def elaborate(self, platform: object) -> Module:
        m = Module()
        shifted = _sub_bytes(m, self.i, _SHIFT_ROWS, self.take if self._tables else None)
        columns = []
        for c in range(4):  # MixColumns: 2 (a_0 + a_1) + a_1 + (a_2 + a_3), for each byte in turn
            a = shifted.word_select(c, 32)
            pairs = wire(m, a ^ a.rotate_right(8), f"pairs{c}")
            columns.append(_xtime(m, pairs) ^ a.rotate_right(8) ^ pairs.rotate_right(16))
        last = self.last if self._mixing is _Mixing.UNLESS_LAST else self._mixing is _Mixing.NEVER
        m.d.comb += self.o.eq(Mux(last, shifted, Cat(columns)) ^ self.key)
        return m


class _KeySchedule(wiring.Component):
    """The round keys, one after another.

    Latency: 1 cycle from ``load``. Throughput: 1 round key per cycle.

    Ports:
        key: In(128), the cipher's key, with ``load``.
        load: In(1), which starts again at the first round.
        step: In(1), which moves on by a round.
        o: Out(128), the key that this round adds.
    """

    def __init__(self) -> None:
        super().__init__({"key": In(128), "load": In(1), "step": In(1), "o": Out(128)})

    def elaborate(self, platform: object) -> Module:
        m = Module()
        key, rcon = Signal(128, name="present"), Signal(8, name="rcon")
        words = [_sub_bytes(m, key, _ROTATED_LAST_WORD) ^ rcon]
        for j in range(4):
            words.append(wire(m, words[-1] ^ key.word_select(j, 32), f"word{j}"))
        m.d.comb += self.o.eq(Cat(words[1:]))
        with m.If(self.load):
            m.d.sync += [key.eq(self.key), rcon.eq(1)]
        with m.Elif(self.step):
            m.d.sync += [key.eq(self.o), rcon.eq(_xtime(m, rcon))]
        return m


class CounterMode(wiring.Component):
    """The keystream AES(key, iv xor j), for big-endian j = 0, 1, ...

    The counter wraps no sooner than at ``blocks``. With ``tables``, block RAMs are a pipeline's
    S-boxes and its registers.

    Latency: 12 cycles from ``start`` if pipelined, else 11. Throughput: ``cores`` blocks per cycle
    if pipelined, else per 10 cycles from when ``o`` is read.

    Ports:
        key: In(128), with ``start``.
        iv: In(128), with ``start``.
        start: In(1), which begins again at j = 0 and drops the blocks on their way.
        o: Out, a stream of ``cores`` blocks at a time, the first in the low bits.
    """

    def __init__(self, *, cores: int, blocks: int, pipelined: bool, tables: bool = False) -> None:
        self._cores, self._blocks = cores, blocks
        self._pipelined, self._tables = pipelined, tables
        super().__init__(
            {"key": In(128), "iv": In(128), "start": In(1), "o": Out(stream.Signature(128 * cores))}
        )

    def elaborate(self, platform: object) -> Module:
        m = Module()
        whitened_iv = Signal(128)  # with the first AddRoundKey done
        counter = Signal(range(self._blocks + self._cores))
        inputs = []
        for core in range(self._cores):
            j = Signal(128, name=f"j{core}")
            m.d.comb += j.eq(counter + core)
            inputs.append(whitened_iv ^ Cat(j.word_select(15 - b, 8) for b in range(16)))

        m.submodules.key_schedule = schedule = _KeySchedule()
        m.d.comb += [schedule.key.eq(self.key), schedule.load.eq(self.start)]
        build = self._unroll if self._pipelined else self._iterate
        with m.If(build(m, platform, schedule, inputs)):
            m.d.sync += counter.eq(counter + self._cores)
        with m.If(self.start):
            m.d.sync += [whitened_iv.eq(self.iv ^ self.key), counter.eq(0)]
        return m

    def _unroll(
        self, m: Module, platform: object, schedule: _KeySchedule, inputs: list[Value]
    ) -> Value:
        """Build ten rounds for each core. The result is high when they take their inputs."""
        moving = wire(m, ~self.o.valid | self.o.ready, "moving")
        # Each round key is ready a cycle before the first block can reach its round.
        expanding = Signal(AES_ROUNDS)  # one bit is set: the round whose key is being made
        filled = Signal(AES_ROUNDS + 1)  # the rounds that have a block at their input, and `o`
        m.d.comb += schedule.step.eq(expanding.any())
        m.d.sync += [expanding.eq(expanding << 1), filled.eq(filled | Cat(expanding[0], filled))]
        with m.If(self.start):
            m.d.sync += [expanding.eq(1), filled.eq(0)]

        states = inputs
        for r in range(AES_ROUNDS):
            round_key = Signal(128, name=f"round_key{r + 1}")
            with m.If(expanding[r]):
                m.d.sync += round_key.eq(schedule.o)
            if r == AES_ROUNDS - 1:
                name, mixing = "aes_last_round", _Mixing.NEVER
            else:
                name, mixing = "aes_round", _Mixing.ALWAYS
            results = [Signal(128, name=f"state{r + 1}_{core}") for core in range(self._cores)]
            for state, result in zip(states, results, strict=True):
                build = partial(_Round, mixing, self._tables)
                block = shared(m, platform, name, build, clocked=self._tables)
                m.d.comb += [block.i.eq(state), block.key.eq(round_key)]
                if self._tables:
                    m.d.comb += [block.take.eq(moving & filled[r]), result.eq(block.o)]
                else:
                    with m.If(moving & filled[r]):
                        m.d.sync += result.eq(block.o)
            states = results
        m.d.comb += [self.o.payload.eq(Cat(states)), self.o.valid.eq(filled[-1])]
        return moving & filled[0]

    def _iterate(
        self, m: Module, platform: object, schedule: _KeySchedule, inputs: list[Value]
    ) -> Value:
        """Build one round for each core. The result is high when it takes its input."""
        running, key = Signal(name="running"), Signal(128, name="first_key")
        step = Signal(range(AES_ROUNDS))
        moving = wire(m, running & (~self.o.valid | self.o.ready), "moving")
        first, last = wire(m, step == 0, "first"), wire(m, step == AES_ROUNDS - 1, "last")
        m.d.comb += schedule.step.eq(moving)
        with m.If(~self.start):
            m.d.comb += [schedule.key.eq(key), schedule.load.eq(moving & last)]
        for core, block_in in enumerate(inputs):
            state = Signal(128, name=f"state{core}")
            block = shared(m, platform, "aes_any_round", partial(_Round, _Mixing.UNLESS_LAST))
            m.d.comb += [
                block.i.eq(Mux(first, block_in, state)),
                block.key.eq(schedule.o),
                block.last.eq(last),
                self.o.payload.word_select(core, 128).eq(state),
            ]
            with m.If(moving):
                m.d.sync += state.eq(block.o)
        with m.If(self.start):
            m.d.sync += [running.eq(1), key.eq(self.key), step.eq(0), self.o.valid.eq(0)]
        with m.Elif(moving):
            m.d.sync += [step.eq(Mux(last, 0, step + 1)), self.o.valid.eq(last)]
        return moving & first
