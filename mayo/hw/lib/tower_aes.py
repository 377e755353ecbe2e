"""Pipelined AES-128 in counter mode, for FPGAs with four-input LUTs. It uses no block RAM.

The S-boxes invert over GF(16)^2, and the state and the keys stay in that basis through all rounds
(``tower_field``, ``tower_round``). The cores share the round keys, and the part of the first two
rounds that is constant in a page of 256 blocks (``tower_setup``). So a core has 133 S-boxes.

The pipeline never stalls. A block enters it only when a place in the queue at its end is free.
"""

from amaranth import Cat, Const, Module, ResetInserter, Signal, Value
from amaranth.lib import stream, wiring
from amaranth.lib.wiring import In, Out

from mayo.hw.lib import tower_field as field
from mayo.hw.lib.expressions import wire
from mayo.hw.lib.memories import ram, write
from mayo.hw.lib.sharing import shared
from mayo.hw.lib.timing import (
    AES_PAGE_BLOCKS,
    AES_ROUNDS,
    MOST_TOWER_CORES,
    TOWER_LATENCY,
    ceil_div,
)
from mayo.hw.lib.tower_round import (
    COLUMNS,
    ROWS,
    Round,
    SubBytes,
    change_basis,
    from_columns,
    join,
    lane,
    mix_columns,
    register,
    shift_rows,
    to_bytes,
)
from mayo.hw.lib.tower_setup import PageConstants, RoundKeys

_STAGES = AES_ROUNDS * Round.latency
# A place is taken from when its block enters the pipeline until the cycle after it is read.
_QUEUE_DEPTH = _STAGES + 2


class _Core(wiring.Component):
    """The pipeline for the blocks j = ``first``, ``first + step``, ... A reset begins them again.

    Latency: 30 cycles. Throughput: 1 block per cycle. It never stalls.

    Ports:
        issue: In(1), which lets the next block enter.
        last_byte: In(8), that of the IV after the first AddRoundKey, with ``issue``.
        keys: In(128), eight of them: those of ``RoundKeys`` for rounds 3 to 10.
        first: In(32), that of ``PageConstants``, read 2 cycles after a page's first ``issue``.
        second: In(128), likewise, read 5 cycles after it.
        page_read: Out(1), high in that cycle. The core needs neither again until its next page.
        o: Out(128), the block as bytes. It is not from a register.
    """

    def __init__(self, first: int, step: int) -> None:
        self._first, self._step = first, step
        inputs = {"issue": In(1), "last_byte": In(8), "keys": In(128).array(AES_ROUNDS - 2)}
        page = {"first": In(32), "second": In(128), "page_read": Out(1)}
        super().__init__(inputs | page | {"o": Out(128)})

    def elaborate(self, platform: object) -> Module:
        m = Module()
        state = self._first_two_rounds(m)
        m.submodules.round3_sboxes = sboxes = SubBytes(ROWS * COLUMNS)
        m.d.comb += sboxes.i.eq(state)
        state = sboxes.o
        for key in self.keys[:-1]:
            block = shared(m, platform, "aes_tower_round", Round, clocked=True)
            m.d.comb += [block.i.eq(state), block.key.eq(key)]
            state = block.o
        last = wire(m, shift_rows(state) ^ self.keys[-1], "last")
        output = wire(m, change_basis(field.FROM_TOWER, last), "output")
        m.d.comb += self.o.eq(to_bytes(output))
        return m

    def _first_two_rounds(self, m: Module) -> Value:
        """Count the blocks, and return each one's state after round 2."""
        counter, new_page = Signal(range(AES_PAGE_BLOCKS), init=self._first), Signal(init=1)
        with m.If(self.issue):
            m.d.sync += Cat(counter, new_page).eq(counter + self._step)

        # Cores turn the page in different cycles, so each keeps the constants that it is using.
        # They change as a page's first block reaches them.
        turning = Signal(2 * SubBytes.latency - 1)  # bit t: that block entered t + 1 cycles ago
        m.d.sync += turning.eq(Cat(self.issue & new_page, turning))
        first, second = Signal(32, reset_less=True), Signal(128, reset_less=True)
        with m.If(turning[SubBytes.latency - 2]):
            m.d.sync += first.eq(self.first)
        with m.If(turning[-1]):
            m.d.sync += second.eq(self.second)
        m.d.comb += self.page_read.eq(turning[-1])

        def alone(byte: Value, row: int) -> Value:
            return join([byte if r == row else Const(0, 8) for r in range(ROWS)])

        m.submodules.round1_sbox = sbox = SubBytes(1)
        m.submodules.round2_sboxes = sboxes = SubBytes(ROWS)
        m.d.comb += [
            sbox.i.eq(change_basis(field.TO_TOWER, self.last_byte ^ counter)),
            # ShiftRows takes the last byte to the foot of the first column.
            sboxes.i.eq(mix_columns(m, alone(sbox.o, ROWS - 1), first)),
        ]
        # Then it takes row r of that column to column -r.
        rows = [-c % ROWS for c in range(COLUMNS)]
        varying = from_columns([wire(m, alone(lane(sboxes.o, r), r), "varying") for r in rows])
        return mix_columns(m, varying, second)


class _Outlet(wiring.Component):
    """The queue at the end of the pipeline, and the count of its free places. A reset empties it.

    Latency: 32 cycles from ``issue`` to ``o``. Throughput: 1 word per cycle, also after a stall.

    Ports:
        enable: In(1), high once blocks may enter the pipeline.
        issue: Out(1), high when they are to enter, because the queue has a place for them.
        i: In(width), the pipeline's output, 30 cycles after ``issue``.
        o: Out, a stream of those words, from a register.
    """

    def __init__(self, width: int) -> None:
        self._width = width
        ports = {"enable": In(1), "issue": Out(1), "i": In(width)}
        super().__init__(ports | {"o": Out(stream.Signature(width))})

    def elaborate(self, platform: object) -> Module:
        m = Module()
        words = ram(m, "words", self._width, _QUEUE_DEPTH, distributed=True)
        writer, reader = words.write_port(), words.read_port(domain="comb")
        head, tail = Signal(range(_QUEUE_DEPTH)), Signal(range(_QUEUE_DEPTH))  # both wrap
        stored, reserved = Signal(range(_QUEUE_DEPTH + 1)), Signal(range(_QUEUE_DEPTH + 1))
        in_flight = Signal(_STAGES)  # a bit for each stage that holds a block
        payload, waiting = Signal(self._width, reset_less=True), Signal()  # waiting: stored != 0

        push = in_flight[-1]
        free = wire(m, ~self.o.valid | self.o.ready, "free")
        pop = wire(m, free & waiting, "pop")
        write(m, writer, push, tail, self.i)
        m.d.comb += [
            self.issue.eq(self.enable & ~reserved[-1]),  # the depth is a power of two
            reader.addr.eq(head),
            self.o.payload.eq(payload),
        ]
        m.d.sync += [in_flight.eq(Cat(self.issue, in_flight)), tail.eq(tail + push)]
        # `pop` comes late in the cycle, so it only chooses between sums.
        with m.If(pop):
            m.d.sync += [
                head.eq(head + 1),
                stored.eq(stored + push - 1),
                reserved.eq(reserved + self.issue - 1),
                waiting.eq(push | (stored != 1)),
            ]
        with m.Else():
            m.d.sync += [
                stored.eq(stored + push),
                reserved.eq(reserved + self.issue),
                waiting.eq(push | waiting),
            ]
        with m.If(free):
            m.d.sync += [payload.eq(reader.data), self.o.valid.eq(waiting)]
        return m


class TowerCounterMode(wiring.Component):
    """The keystream AES(key, iv xor j), for big-endian j = 0, 1, ...

    The counter wraps no sooner than at ``blocks``. There are at most 15 ``cores``. A reset stops
    the stream but does not clear the keys or the pipeline, so the key must be no secret.

    Latency: 44 cycles from ``start``. Throughput: ``cores`` blocks per cycle. Once ``o`` is valid
    it stays so until the next ``start``. No output depends combinationally on an input.

    Ports:
        key: In(128), with ``start``. Byte j of a key or a block is bits 8 j .. 8 j + 7.
        iv: In(128), with ``start``.
        start: In(1), which begins again at j = 0 and drops the blocks on their way.
        o: Out, a stream of ``cores`` blocks at a time, the first in the low bits.
    """

    latency = TOWER_LATENCY

    def __init__(self, *, cores: int, blocks: int) -> None:
        if not 1 <= cores <= MOST_TOWER_CORES:
            raise ValueError(f"there must be 1 to {MOST_TOWER_CORES} cores, not {cores}")
        self._cores, self._pages = cores, ceil_div(blocks, AES_PAGE_BLOCKS)
        super().__init__(
            {"key": In(128), "iv": In(128), "start": In(1), "o": Out(stream.Signature(128 * cores))}
        )

    def elaborate(self, platform: object) -> Module:
        m = Module()
        restarted = ResetInserter(self.start)
        m.submodules.round_keys = round_keys = RoundKeys()
        m.submodules.constants = constants = PageConstants()
        outlet = _Outlet(128 * self._cores)
        m.submodules.outlet = restarted(outlet)
        wiring.connect(m, outlet.o, wiring.flipped(self.o))

        # The first blocks enter just so late that they meet the first page's constants.
        since_start = Signal(self.latency - _QUEUE_DEPTH - 1)  # bit t: `start` was t + 1 cycles ago
        m.d.sync += since_start.eq(since_start << 1)
        with m.If(since_start[-1]):
            m.d.sync += outlet.enable.eq(1)
        with m.If(self.start):
            m.d.sync += [since_start.eq(1), outlet.enable.eq(0)]
        started = since_start[0]

        whitened_iv = Signal(128, reset_less=True)  # with the first AddRoundKey done
        with m.If(self.start):
            m.d.sync += whitened_iv.eq(self.iv ^ self.key)
        m.d.comb += [round_keys.key.eq(register(m, self.key, "key")), round_keys.load.eq(started)]

        cores = [_Core(number, self._cores) for number in range(self._cores)]
        for number, core in enumerate(cores):
            m.submodules[f"core{number}"] = restarted(core)
            m.d.comb += [
                core.issue.eq(outlet.issue),
                core.last_byte.eq(whitened_iv[-8:]),
                *(port.eq(key) for port, key in zip(core.keys, round_keys.o[2:], strict=True)),
                core.first.eq(constants.first),
                core.second.eq(constants.second),
                outlet.i.word_select(number, 128).eq(core.o),
            ]

        # The first core is the last to turn a page. The next page's constants are made after that.
        turned = cores[0].page_read
        page = Signal(range(max(self._pages, 2)))
        with m.If(started):
            m.d.sync += page.eq(0)
        with m.Elif(turned):
            m.d.sync += page.eq(page + 1)
        j = Cat(Const(0, 8), page, Const(0, 128))
        m.d.comb += [
            constants.block.eq(whitened_iv ^ Cat(j.word_select(15 - b, 8) for b in range(16))),
            *(port.eq(key) for port, key in zip(constants.keys, round_keys.o[:2], strict=True)),
            constants.run.eq(started | turned),
        ]
        return m
