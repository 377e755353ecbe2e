"""The vector that all ALUs multiply."""

from amaranth import Module, Mux, Signal
from amaranth.lib import data, wiring
from amaranth.lib.wiring import In, Out

from mayo.hw.lib.expressions import lookup, registered, wire, xor_all
from mayo.hw.mayo.circuit.datapath.alu import half_sums
from mayo.hw.mayo.circuit.sets import set_port, shifted
from mayo.hw.mayo.config import Config
from mayo.hw.mayo.isa import Vector


class Bus(wiring.Component):
    """A ring of slices, which turns by one in each step and so is in order after each group.

    The slice that enters is the sum of the terms, and of the one that leaves if the bus is held.
    The ring has no reset: a program's last instruction leaves it zero.

    Latency: 1 cycle. Throughput: 1 slice per cycle.

    Ports:
        steps: In, those in the pipeline.
        set: In, the number of the job's set. A ring of fewer slices uses the lowest.
        terms: In, slices for the step in ``OPERANDS``, each zero unless it is wanted.
        vector: Out, the slice of the step in ``EXECUTE``, from a register.
        sums: Out, its ``half_sums``, from a register.
        whole: Out, all slices. They are in order if that step is the last of a group.
    """

    def __init__(self, config: Config, steps: data.StructLayout, terms: int) -> None:
        self._config, width = config, 4 * config.elements
        super().__init__(
            {
                "steps": In(steps),
                "set": set_port(config),
                "terms": In(width).array(terms),
                "vector": Out(width),
                "sums": Out(width),
                "whole": Out(width * config.slices),
            }
        )

    def elaborate(self, platform: object) -> Module:
        m = Module()
        width, coming = len(self.vector), self.steps.FETCHED
        ring = Signal.like(self.whole, name="ring", reset_less=True)
        sums = Signal(width, name="summed", reset_less=True)
        holding = registered(m, ~coming.works | (coming.control.vector == Vector.HELD), "holding")
        entering = wire(m, xor_all([Mux(holding, ring[:width], 0), *self.terms]), "entering")
        lengths = [view.slices for view in self._config.views]
        # A ring of one slice that holds needs no enable.
        with m.If(self.steps.OPERANDS.works | (self._config.slices == 1)):
            turned = shifted(self.set, ring, entering, lengths)
            m.d.sync += [ring.eq(turned), sums.eq(half_sums(entering))]
        # A small set's wipe could end before its slices had left the places that it never reads.
        for place in range(min(lengths), self._config.slices - 1):
            with m.If(lookup([int(length <= place) for length in lengths], self.set)):
                m.d.sync += ring.word_select(place, width).eq(0)
        m.d.comb += [self.whole.eq(ring), self.vector.eq(ring[-width:]), self.sums.eq(sums)]
        return m
