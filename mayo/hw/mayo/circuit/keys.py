"""The seeds of the keys that a core keeps."""

from amaranth import Module, Signal
from amaranth.lib import data, wiring
from amaranth.lib.wiring import In, Out

from mayo.hw.lib.expressions import Choice, select


class KeySlots(wiring.Component):
    """Keep a seed in each slot. They are in registers, so that a reset clears them in one cycle.

    Latency: 1 cycle, for ``key`` and for a change. Throughput: 1 of each per cycle.

    Ports:
        slot: In, the number of the slot that is read and changed.
        store: In(1), with which that slot takes ``seed``.
        erasing: In(1). With ``store``, it leaves the slot marked as empty.
        lock: In(1), which marks the slot as locked until the next reset.
        seed: In(``bits``).
        set: In, the number of its set, of so many ``sets``.
        key: Out(``bits``), the seed in ``slot``.
        occupied: Out, a bit for each slot that holds a key.
        locked: Out, a bit for each slot that is locked. Those who store must heed it.
        slot_sets: Out, if there are several sets: for each slot, the number of its key's.
    """

    def __init__(self, slots: int, bits: int, sets: int) -> None:
        slot_sets = Out(data.ArrayLayout(range(sets), slots))
        super().__init__(
            {
                "slot": In(range(max(2, slots))),
                **dict.fromkeys(("store", "erasing", "lock"), In(1)),
                "seed": In(bits),
                "set": In(Choice(sets)),
                **({"slot_sets": slot_sets} if sets > 1 else {}),
                "key": Out(bits),
                **dict.fromkeys(("occupied", "locked"), Out(slots)),
            }
        )

    def elaborate(self, platform: object) -> Module:
        m = Module()
        seeds = [Signal.like(self.seed, name=f"seed{j}") for j in range(len(self.occupied))]
        for j, seed in enumerate(seeds):
            with m.If(self.store & (self.slot == j)):
                m.d.sync += [seed.eq(self.seed), self.occupied[j].eq(~self.erasing)]
                if len(self.set):
                    m.d.sync += self.slot_sets[j].eq(self.set)
            with m.If(self.lock & (self.slot == j)):
                m.d.sync += self.locked[j].eq(1)
        m.d.sync += self.key.eq(select(seeds, self.slot))
        return m
