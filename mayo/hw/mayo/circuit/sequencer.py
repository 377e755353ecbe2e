"""The program memory, its loops, and the addresses that follow from their counters."""

from typing import Any

from amaranth import Cat, Const, Module, Mux, Signal
from amaranth.lib import data, stream, wiring
from amaranth.lib.wiring import In, Out

from mayo.hw.lib.expressions import lookup, select, times_constant, wire
from mayo.hw.lib.memories import rom
from mayo.hw.lib.sharing import Platform
from mayo.hw.mayo.assembler import Program
from mayo.hw.mayo.isa import (
    LOOP_DEPTH,
    POINTERS,
    Action,
    Addend,
    Index,
    Instruction,
    Job,
    Jump,
    Phase,
    Scalar,
    Vector,
)


class Format:
    """The bit layouts of one program, in which no field is wider than that program needs."""

    def __init__(self, program: Program, pointer_ranges: dict[str, int]) -> None:
        code = program.instructions
        self.strides = sorted({x.stride for x in code})
        self.pointers = {name: range(max(2, pointer_ranges[name])) for name in POINTERS}
        # A pointer has few distinct steps, so an instruction holds each one's number.
        self.steps = {
            name: [
                sorted({0} | {x.pointers[name].steps[d] for x in code if name in x.pointers})
                for d in range(LOOP_DEPTH)
            ]
            for name in POINTERS
        }
        self.counter = range(max(loop.limit for x in code for loop in x.loops) + 1)
        self.address = range(len(code))

        self.controls = {
            "phase": Phase,
            "vector": Vector,
            "broadcast": 1,
            "own": 1,
            "scalar": Scalar,
            "addend": Addend,
            "times_z": 1,
            "keep": 1,
            "store": 1,
            "action": Action,
            "argument": range(max(x.argument for x in code) + 1),
            "ends_packet": 1,
        }
        coverage = {
            "columns": range(max(x.columns for x in code) + 1),
            "single": 1,
            "stride": range(len(self.strides)),
        }
        self.control = data.StructLayout(self.controls)
        self.operation = data.StructLayout({"control": self.control} | coverage | self.pointers)
        loop = data.StructLayout({"start": self.address, "limit": self.counter, "triangular": 1})
        self.instruction = data.StructLayout(
            {
                "operation": self.operation,
                "loops": data.ArrayLayout(loop, LOOP_DEPTH),
                "first_addend": Addend,
                "jump": Jump,
            }
            | dict.fromkeys(("ends", "first", "last"), LOOP_DEPTH)
            | {
                f"{name}_step{d}": range(len(steps))
                for name in POINTERS
                for d, steps in enumerate(self.steps[name])
            }
        )

    def encode(self, x: Instruction) -> dict[str, Any]:
        pointers = {name: x.pointers.get(name, Index()) for name in POINTERS}
        operation = {
            "control": {name: getattr(x, name) for name in self.controls},
            "columns": x.columns,
            "single": x.single,
            "stride": self.strides.index(x.stride),
        }
        return (
            {name: getattr(x, name) for name in ("first_addend", "jump", "ends", "first", "last")}
            | {"operation": operation | {name: at.base for name, at in pointers.items()}}
            | {"loops": [vars(loop) for loop in x.loops]}
            | {
                f"{name}_step{d}": self.steps[name][d].index(step)
                for name, at in pointers.items()
                for d, step in enumerate(at.steps)
            }
        )


class Sequencer(wiring.Component):
    """Run the program of ``job`` from reset, and offer its operations on stream ``o``.

    A jump reads ``solved`` or ``last_attempt`` when the instruction three before it has yet to
    finish.

    Latency: 2 cycles from reset to the job's first operation. Throughput: 1 operation per cycle;
    loops and jumps cost no extra cycles.
    """

    def __init__(self, program: Program, format: Format) -> None:
        self._program, self._format = program, format
        super().__init__(
            {
                "job": In(Job),
                "solved": In(1),
                "last_attempt": In(1),
                "o": Out(stream.Signature(format.operation, always_valid=True)),
            }
        )

    def elaborate(self, platform: Platform | None) -> Module:
        m = Module()
        format = self._format
        words = [format.encode(x) for x in self._program.instructions]
        fetch = rom(m, "program", format.instruction, words, style="logic").read_port(domain="comb")
        current = Signal(format.instruction, init=words[0])
        pc = Signal(format.address)
        counters = [Signal(format.counter, name=f"counter{d}") for d in range(LOOP_DEPTH)]

        at_limit = Signal(LOOP_DEPTH)
        for d, (counter, loop) in enumerate(zip(counters, current.loops, strict=True)):
            skipped = Mux(loop.triangular, counters[0], 0) if d else 0
            m.d.comb += at_limit[d].eq(counter + skipped == loop.limit)
        repeating = wire(m, current.ends & ~at_limit, "repeating")

        entries = [self._program.entries.get(job, 0) for job in Job]
        jump = current.jump
        taken = (jump == Jump.ALWAYS) | (jump == Jump.IF_SOLVED) & self.solved
        taken |= (jump == Jump.IF_LAST_ATTEMPT) & self.last_attempt
        address = Mux(taken, current.operation.control.argument, pc + 1)
        address = Mux(jump == Jump.DISPATCH, lookup(entries, self.job), address)
        for d in range(LOOP_DEPTH):
            address = Mux(repeating[d], current.loops[d].start, address)
        m.d.comb += fetch.addr.eq(address)

        with m.If(self.o.ready):
            m.d.sync += [current.eq(fetch.data), pc.eq(fetch.addr)]
            for d, counter in enumerate(counters):
                with m.If(current.ends[d] & ~repeating[d + 1 :].any()):
                    m.d.sync += counter.eq(Mux(at_limit[d], 0, counter + 1))

            operation, control = self.o.payload, self.o.payload.control
            m.d.sync += operation.eq(current.operation)
            with m.If(~(current.first & Cat(x.any() for x in counters)).any()):
                m.d.sync += control.addend.eq(current.first_addend)
            with m.If((current.last & ~at_limit).any()):
                m.d.sync += control.store.eq(0)
            for name in POINTERS:
                offsets = [
                    select([times_constant(x, s) for s in steps], current[f"{name}_step{d}"])
                    for d, (x, steps) in enumerate(zip(counters, format.steps[name], strict=True))
                ]
                m.d.sync += operation[name].eq(current.operation[name] + sum(offsets, Const(0)))
        return m
