"""What AES in counter mode computes once for a key, and once for a page of 256 blocks.

The blocks of a *page* differ only in their last byte. That byte reaches one S-box of round 1, and
through the first column four S-boxes of round 2. The other 27 are the same for the whole page.
"""

from amaranth import Const, Module, Mux, Signal, Value
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

from mayo.hw.lib import tower_field as field
from mayo.hw.lib.expressions import wire, xor_all
from mayo.hw.lib.timing import AES_ROUNDS, TOWER_PAGE_CYCLES
from mayo.hw.lib.tower_round import (
    COLUMNS,
    ROWS,
    SubBytes,
    change_basis,
    column,
    from_bytes,
    from_columns,
    join,
    lane,
    mix_columns,
    register,
)


def _chosen(choices: list[tuple[Value, Value]]) -> Value:
    """Return the value whose condition holds, or zero if none does. No two may hold."""
    return xor_all(Mux(condition, value, 0) for condition, value in choices)


class RoundKeys(wiring.Component):
    """The ten round keys, made one after another by four S-boxes.

    Latency: 3 r + 1 cycles from ``load`` to the key of round r, which is the pace of a block.

    Ports:
        key: In(128), the cipher's key as bytes, with ``load``.
        load: In(1), which begins again.
        o: Out(128), ten of them: the keys of rounds 1 to 10, as planes in the tower basis.
    """

    def __init__(self) -> None:
        super().__init__({"key": In(128), "load": In(1), "o": Out(128).array(AES_ROUNDS)})

    def elaborate(self, platform: object) -> Module:
        m = Module()
        m.submodules.sub_word = sub_word = SubBytes(ROWS)
        steps = Signal(AES_ROUNDS * SubBytes.latency)  # bit t is set t + 1 cycles after `load`
        m.d.sync += steps.eq(Mux(self.load, 1, steps << 1))
        substituted = steps[SubBytes.latency - 1 :: SubBytes.latency]  # a bit for each round

        # Whether a round ends, and its constant, are decoded a cycle ahead.
        upcoming = steps[SubBytes.latency - 2 :: SubBytes.latency]
        advance = register(m, upcoming.any() & ~self.load, "advance")
        constants = [Const(field.to_tower(field.multiply(*[2] * r)), 8) for r in range(AES_ROUNDS)]
        rcon = register(m, _chosen(list(zip(upcoming, constants, strict=True))), "rcon")

        present = Signal(128, reset_less=True)
        rotated = [lane(sub_word.o, (r + 1) % ROWS) for r in range(ROWS)]
        word = join([rotated[0] ^ rcon, *rotated[1:]])
        words = []
        for c in range(COLUMNS):
            word = wire(m, word ^ column(present, c), f"word{c}")
            words.append(word)
        first = change_basis(field.TO_TOWER, wire(m, from_bytes(self.key), "key_planes"))
        following = wire(m, Mux(self.load, first, from_columns(words)), "following")
        m.d.comb += sub_word.i.eq(column(following, COLUMNS - 1))
        with m.If(self.load | advance):
            m.d.sync += present.eq(following)

        for r, (port, ready) in enumerate(zip(self.o, substituted, strict=True), start=1):
            round_key = Signal(128, name=f"round_key{r}", reset_less=True)
            with m.If(ready):
                m.d.sync += round_key.eq(following)
            m.d.comb += port.eq(round_key)
        return m


class PageConstants(wiring.Component):
    """The first two rounds of a page, a column a cycle, with zero for each S-box that varies.

    The rest of a round is linear, so a core only has to add what those five S-boxes give.

    Latency: 6 cycles from ``run`` to ``first``, and 16 to ``second``. Both hold until the next
    ``run``, which may also come before they are ready.

    Ports:
        block: In(128), a block of the page after the first AddRoundKey, as bytes. It is read in
            the 4 cycles after ``run``, and its last byte is ignored.
        keys: In(128), two of them: the first two of ``RoundKeys``, if that is loaded by ``run``.
        run: In(1), which begins a page.
        first: Out(32), the first column after round 1, as planes in the tower basis.
        second: Out(128), the state after round 2, likewise.
    """

    latency = TOWER_PAGE_CYCLES

    def __init__(self) -> None:
        inputs = {"block": In(128), "keys": In(128).array(2), "run": In(1)}
        super().__init__(inputs | {"first": Out(32), "second": Out(128)})

    def elaborate(self, platform: object) -> Module:
        m = Module()
        m.submodules.sub_bytes = sub_bytes = SubBytes(ROWS)
        steps = Signal(self.latency - 1)  # bit t is set t + 1 cycles after `run`
        m.d.sync += steps.eq(Mux(self.run, 1, steps << 1))
        # The steps at which each round's first column enters the S-boxes. Round 1 is a step late,
        # for its change of basis, and round 2 needs all of round 1.
        entries = (1, 1 + SubBytes.latency + COLUMNS)
        results = [
            [Signal(32, name=f"round{r}_column{c}", reset_less=True) for c in range(COLUMNS)]
            for r in (1, 2)
        ]

        # A byte that varies is replaced by the one that the S-box takes to zero.
        block: list[Value] = [self.block.word_select(j, 8) for j in range(ROWS * COLUMNS - 1)]
        block.append(Const(field.SBOX_ROOT, 8))
        round_2_input: list[Value] = [Const(field.to_tower(field.SBOX_ROOT), 8)] * ROWS
        round_2_input += [lane(word, r) for word in results[0][1:] for r in range(ROWS)]
        from_block = register(m, self._shifted(block, steps), "from_block")
        from_round_1 = self._shifted(round_2_input, steps[entries[1] :])
        m.d.comb += sub_bytes.i.eq(change_basis(field.TO_TOWER, from_block) ^ from_round_1)

        key_column = Signal(32, reset_less=True)
        mixed = wire(m, mix_columns(m, sub_bytes.o, key_column), "mixed")
        key_choices = []
        for entry, key, words in zip(entries, self.keys, results, strict=True):
            for c, word in enumerate(words):
                leaving = entry + SubBytes.latency + c
                key_choices.append((steps[leaving - 1], column(key, c)))
                with m.If(steps[leaving]):
                    m.d.sync += word.eq(mixed)
        m.d.sync += key_column.eq(_chosen(key_choices))
        m.d.comb += [self.first.eq(results[0][0]), self.second.eq(from_columns(results[1]))]
        return m

    @staticmethod
    def _shifted(state: list[Value], steps: Value) -> Value:
        """Return column c of ShiftRows of sixteen bytes while ``steps[c]`` is set, else zero."""
        columns = [
            join([state[ROWS * ((c + r) % COLUMNS) + r] for r in range(ROWS)])
            for c in range(COLUMNS)
        ]
        return _chosen(list(zip(steps[:COLUMNS], columns, strict=True)))
