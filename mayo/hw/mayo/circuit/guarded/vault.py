"""The fields of the present request, and the key slots. The engine cannot write to it."""

from amaranth import Cat, Const, Module, Mux, Value
from amaranth.lib import data, wiring
from amaranth.lib.wiring import In, Out

from mayo.hw.lib.expressions import select
from mayo.hw.lib.memories import ram, write
from mayo.hw.mayo.config import Config
from mayo.hw.mayo.script import Page, page_words, vault_pages


def order_layout(config: Config) -> data.StructLayout:
    """Return the layout of what a vault is told in one cycle."""
    page = range(vault_pages(config))
    return data.StructLayout(
        {
            "source": page,
            "target": page,
            "word": range(page_words(config)),  # in both pages
            "write": 1,  # each share's word of the target becomes its input
            "keep": 1,  # plus its word of the source
            "mask": 1,  # plus the mask
            "sweep": 1,  # unless the target is a slot that is full
            "slot": range(config.key_slots),  # which the next three mark
            "empty": 1,
            "fill": 1,
            "lock": 1,
            "set": range(len(config.sets)),  # of the key that fills it
        }
    )


class Vault(wiring.Component):
    """Keep pages of 64-bit words, in a memory for each share. An alarm does not reset it.

    Latency: 0 for a read, and 1 cycle for a change. Throughput: 1 order per cycle.

    Ports:
        order: In, see ``order_layout``.
        agreed: In(1), without which the order changes nothing. The other vault has the same order.
        i: In(64), each share's input.
        mask: In(64), fresh random bits.
        o: Out(64), each share's word of the order's source.
        occupied, locked: Out, a bit for each slot. Those who order must heed them.
        slot_sets: Out, for each slot, the number of the set whose key it holds.
        other_occupied: In, the other vault's. A sweep spares a slot that is full in either.
    """

    def __init__(self, config: Config) -> None:
        self._config, slots = config, config.key_slots
        super().__init__(
            {
                "order": In(order_layout(config)),
                "agreed": In(1),
                "i": In(64).array(config.shares),
                "mask": In(64),
                "o": Out(64).array(config.shares),
                **dict.fromkeys(("occupied", "locked"), Out(slots)),
                "slot_sets": Out(data.ArrayLayout(range(len(config.sets)), slots)),
                "other_occupied": In(slots),
            }
        )

    def _spared(self) -> Value:
        """Return whether the order's target is a full slot, or lies beyond the last page."""
        pages = [*[Const(0)] * Page.SLOT.value, *(self.occupied | self.other_occupied)]
        pages += [Const(1)] * ((1 << len(self.order.target)) - len(pages))
        return select(pages, self.order.target)

    def elaborate(self, platform: object) -> Module:
        m = Module()
        config, order = self._config, self.order
        writing = self.agreed & order.write & ~(order.sweep & self._spared())
        depth = vault_pages(config) * page_words(config)
        for share, (incoming, stored) in enumerate(zip(self.i, self.o, strict=True)):
            memory = ram(m, f"share{share}", 64, depth, distributed=True)
            reader = memory.read_port(domain="comb")
            m.d.comb += [reader.addr.eq(Cat(order.word, order.source)), stored.eq(reader.data)]
            word = incoming ^ Mux(order.keep, stored, 0) ^ Mux(order.mask, self.mask, 0)
            write(m, memory.write_port(), writing, Cat(order.word, order.target), word)

        for slot in range(config.key_slots):
            with m.If(self.agreed & (order.slot == slot)):
                with m.If(order.empty | order.fill):
                    m.d.sync += self.occupied[slot].eq(order.fill)
                    m.d.sync += self.slot_sets[slot].eq(order.set)
                with m.If(order.lock):
                    m.d.sync += self.locked[slot].eq(1)
        return m
