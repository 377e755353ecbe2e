"""The bit layouts of an instruction on its way from the program to the pipeline."""

from functools import cached_property

from amaranth.lib import data

from mayo.hw.mayo.config import Config
from mayo.hw.mayo.isa import (
    LOOP_DEPTH,
    POINTERS,
    Action,
    Addend,
    Index,
    Instruction,
    Jump,
    Phase,
    Scalar,
    Vector,
)
from mayo.hw.mayo.linker import MEMORY_POINTERS, Image
from mayo.hw.mayo.routines import WORD_ELEMENTS, scalar_words

Fields = dict[str, object]


class _Layout(data.StructLayout):
    """A layout that measures itself once. Amaranth asks several times for each word of a ROM."""

    @cached_property
    def size(self) -> int:
        return sum(field.width for _, field in self)


class Format:
    """The layouts for one program, in which no field is wider than that program needs.

    Attributes:
        flow: what decides which instruction comes next.
        instruction: the rest of a word of the program.
        operation: an instruction in one pass of its loops, with its pointers worked out.
        step: one cycle of an operation. A cycle without one is all zero.
        most_columns: the most that an instruction covers.
        strides, waits, steps: tables of the few values that a field takes, which holds an index.
    """

    def __init__(self, config: Config, program: Image) -> None:
        self._config, code = config, program.instructions
        self.address = range(len(code) + 1)
        limits = [loop.limit for word in code for loop in word.loops]
        self.counter = range(max(limits, default=0) + 1)
        self.most_columns = max(word.columns for word in code)
        self.pointers = {
            **dict.fromkeys(("read", "write"), range(program.bank_slices)),
            **dict.fromkeys(("source", "target"), range(program.named_columns)),
            "acc": range(program.accumulator_slices),
            "element": range(WORD_ELEMENTS * scalar_words(config)),
        }
        self.strides = sorted({0} | {word.stride for word in code})
        self.waits = sorted({Instruction.waits} | {word.waits for word in code})
        self.steps = {
            (name, d): sorted({0} | {word.pointers.get(name, Index()).steps[d] for word in code})
            for name in POINTERS
            for d in range(LOOP_DEPTH)
        }
        self._define_layouts(program)

    def _define_layouts(self, program: Image) -> None:
        config, code = self._config, program.instructions
        self.flow = _Layout(
            {
                "following": self.address,  # the instruction's own address plus one
                "live": 1,  # there is an instruction
                "jumps": 1,
                "limits": data.ArrayLayout(self.counter, LOOP_DEPTH),
                **dict.fromkeys(("opens", "ends", "triangular"), LOOP_DEPTH),
            }
        )
        self.control = _Layout(
            {
                "vector": Vector,
                "scalar": Scalar,
                "addend": Addend,
                "action": Action,
                "jump": Jump,
                "argument": range(max(word.argument for word in code) + 1),
                **dict.fromkeys(("latch", "broadcast", "times_z", "keep", "store"), 1),
                "ends_packet": 1,
            }
        )
        stride = range(len(self.strides))
        common = {
            "live": 1,
            "phase": Phase,
            "control": self.control,
            "columns": range(self.most_columns + 1),
            "single": 1,
            "stride": stride,
            **self.pointers,
        }
        self.instruction = _Layout(
            {
                **common,
                "first_addend": Addend,
                **dict.fromkeys(("first", "last"), LOOP_DEPTH),
                **{f"{name}_keyed": 1 for name in ("read", "write")},
                **{f"{name}_step{d}": range(len(steps)) for (name, d), steps in self.steps.items()},
                "waits": range(len(self.waits)),
            }
        )
        self.operation = _Layout(common | {"wait": range(max(map(max, self.waits)) + 1)})
        self.step = _Layout(
            {
                "control": self.control,
                "works": 1,  # on a slice, so the bus turns
                "peeks": 1,  # at an element, and changes nothing
                "slice": range(config.slices),
                "acts": 1,  # it is the last slice of the first pass over the bus
                "enabled": config.alus,
                "source_bank": range(config.banks),
                "stride": stride,
                **{name: self.pointers[name] for name in (*MEMORY_POINTERS, "element")},
            }
        )

    def encode_flow(self, word: Instruction, address: int) -> Fields:
        """Return the fields of ``flow`` for the instruction at an address."""
        loops = list(enumerate(word.loops))
        return {
            "following": address + 1,
            "live": 1,
            "jumps": word.jump is not Jump.NEVER,
            "limits": [loop.limit for loop in word.loops],
            "opens": sum(1 << d for d, loop in loops if loop.start == address),
            "ends": word.ends,
            "triangular": sum(1 << d for d, loop in loops if loop.triangular),
        }

    def encode(self, word: Instruction) -> Fields:
        """Return the fields of ``instruction``."""
        plain = ("phase", "columns", "single", "first_addend", "first", "last")
        fields: Fields = {name: getattr(word, name) for name in plain}
        fields |= {
            "live": 1,
            "control": {name: getattr(word, name) for name in self.control.members},
            "stride": self.strides.index(word.stride),
            "waits": self.waits.index(word.waits),
        }
        for name in POINTERS:
            pointer = word.pointers.get(name, Index())
            fields[name] = pointer.base % (1 << self.instruction[name].width)
            for d, step in enumerate(pointer.steps):
                fields[f"{name}_step{d}"] = self.steps[name, d].index(step)
        key_slices = self._config.key_words * self._config.slices
        for name in word.pointers.keys() & {"read", "write"}:
            fields[f"{name}_keyed"] = 0 <= word.pointers[name].base < key_slices
        return fields
