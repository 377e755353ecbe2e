"""Calling a function of an image on Unicorn's Cortex-M4 or M7, and measuring the call."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from mayo._support.extras import require
from mayo._support.threads import in_own_thread
from mayo.armv7m.decoding import decode
from mayo.armv7m.images import Image
from mayo.armv7m.meters import CycleMeter, Trace, Tracer
from mayo.errors import InvalidValue, MayoError

if TYPE_CHECKING:
    from unicorn import Uc

RAM_BYTES = 1 << 20  # of the ARM paper's STM32H753

_RAM = 0x2000_0000
STACK_TOP = _RAM + RAM_BYTES
_BUFFERS, _BUFFERS_END = 0x3000_0000, 0xE000_0000
RETURN = 0x0000_0400  # where a call ends; nothing runs there
_PAGE = 4096
_PAINT = b"\xa5"


class EmulationError(MayoError):
    """The firmware faulted, outgrew the RAM or ran past its instruction limit."""


@dataclass(frozen=True)
class Buffer:
    """An argument passed by address.

    ``in_ram`` says whether it counts as RAM, which a message or a signature to check need not.
    """

    data: bytes
    writable: bool = False
    in_ram: bool = True
    alignment: int = 1


@dataclass(frozen=True)
class Call:
    """What a call left behind. ``outputs`` holds the writable buffers."""

    registers: list[int]
    outputs: list[bytes]
    profile: dict[str, int]
    cycle_profile: dict[str, int] | None
    stack: bytes = field(repr=False)  # from its deepest written byte to its top
    ram_bytes: int
    trace: Trace | None

    @property
    def instructions(self) -> int:
        return sum(self.profile.values())


def _whole_pages(size: int) -> int:
    return -(-max(size, 1) // _PAGE) * _PAGE


def _regions(image: Image) -> list[tuple[range, bool]]:
    """Return the image's memory as whole pages, in order, and whether each region is writable."""
    writable: dict[int, bool] = {}  # by page, since segments may share one
    for segment in image.segments:
        if segment.end > _BUFFERS:
            raise InvalidValue(
                f"the program has memory at {segment.address:#010x}, and the emulator has room "
                f"for it only below {_BUFFERS:#010x}"
            )
        for page in range(segment.address // _PAGE * _PAGE, segment.end, _PAGE):
            writable[page] = writable.get(page, False) or segment.writable
    regions: list[tuple[range, bool]] = []
    for page, can_write in sorted(writable.items()):
        start = page
        if regions and regions[-1][0].stop == page and regions[-1][1] == can_write:
            start = regions.pop()[0].start
        regions.append((range(start, page + _PAGE), can_write))
    return regions


class Machine:
    """A fresh core and memory, for one call."""

    def __init__(self, image: Image, limit: int, cpu: str = "m7") -> None:
        self.unicorn = unicorn = require("arm", "unicorn")
        self.arm = require("arm", "unicorn.arm_const")
        self.image, self.limit = image, limit
        self.core = unicorn.Uc(unicorn.UC_ARCH_ARM, unicorn.UC_MODE_THUMB)
        self.core.ctl_set_cpu_model(getattr(self.arm, f"UC_CPU_ARM_CORTEX_{cpu.upper()}"))
        self.core.ctl_set_tcg_buffer_size(32 << 20)  # by default it reserves 1 GiB
        self.return_address, self.stack_limit = self._map_image()
        self.next_buffer = _BUFFERS
        self.blocks: dict[tuple[int, int], list[int]] = {}  # its instructions, times entered
        self.executed = 0
        self.meters: list[CycleMeter | Tracer] = []
        self.hooks: list[int] = []
        self.bad_access: tuple[int, int] | None = None

    def _map_image(self) -> tuple[int, int]:
        """Map the program. Return an address outside it to return to, and the stack's limit."""
        unicorn, regions = self.unicorn, _regions(self.image)
        for pages, writable in regions:
            protection = unicorn.UC_PROT_READ | unicorn.UC_PROT_EXEC
            if writable:
                protection |= unicorn.UC_PROT_WRITE
            self.core.mem_map(pages.start, len(pages), protection)
        for segment in self.image.segments:
            self.core.mem_write(segment.address, segment.data)

        free_page, stack_limit = 0, _RAM
        for pages, _ in regions:
            if pages.start == free_page:
                free_page = pages.stop
            if pages.start < STACK_TOP and pages.stop > _RAM:
                stack_limit = pages.stop + _PAGE  # the gap makes an overflow fault
        self.core.mem_map(free_page, _PAGE, unicorn.UC_PROT_EXEC)
        return free_page + RETURN, stack_limit

    def hook(self, kind: int, callback: Callable[..., object]) -> None:
        """Add one of Unicorn's hooks, until ``close``."""
        self.hooks.append(self.core.hook_add(kind, callback))

    def close(self) -> None:
        """Break the hooks' reference cycles, which would keep the core's memory for long."""
        for handle in self.hooks:
            self.core.hook_del(handle)

    def map(self, address: int, size: int, writable: bool) -> None:
        write = self.unicorn.UC_PROT_WRITE if writable else 0
        self.core.mem_map(address, size, self.unicorn.UC_PROT_READ | write)

    def place(self, buffer: Buffer) -> int:
        """Put a buffer just below unmapped memory, so that an overrun of one byte faults."""
        length = -(-len(buffer.data) // buffer.alignment) * buffer.alignment
        size = _whole_pages(length)
        end = self.next_buffer + size
        if end > _BUFFERS_END:
            raise InvalidValue(f"{len(buffer.data):,} bytes do not fit the core's address space")
        self.map(self.next_buffer, size, buffer.writable)
        self.core.mem_write(end - length, buffer.data)
        self.next_buffer = end + _PAGE
        return end - length

    def load(self, arguments: Sequence[int | Buffer], in_registers: int = 4) -> list[int]:
        """Set up the stack and a call's arguments, and return each one's value or address."""
        core, r0 = self.core, self.arm.UC_ARM_REG_R0
        buffer_bytes = sum(len(a.data) for a in arguments if isinstance(a, Buffer) and a.in_ram)
        room = (STACK_TOP - self.stack_limit - buffer_bytes) // _PAGE * _PAGE
        if room <= 0:
            taken = buffer_bytes + self.stack_limit - _RAM
            raise EmulationError(
                f"the firmware needs more than {RAM_BYTES:,} bytes of RAM: "
                f"its variables, keys and outputs alone take {taken:,}"
            )
        self.room, self.buffer_bytes = room, buffer_bytes
        self.map(STACK_TOP - room, room, writable=True)
        core.mem_write(STACK_TOP - room, _PAINT * room)

        words = [self.place(a) if isinstance(a, Buffer) else a for a in arguments]
        for index, word in enumerate(words[:in_registers]):
            core.reg_write(r0 + index, word)
        stacked = b"".join(word.to_bytes(4, "little") for word in words[in_registers:])
        stack_pointer = (STACK_TOP - len(stacked)) & ~7
        core.mem_write(stack_pointer, stacked)
        core.reg_write(self.arm.UC_ARM_REG_SP, stack_pointer)
        core.reg_write(self.arm.UC_ARM_REG_LR, self.return_address | 1)
        return words

    def function_at(self, address: int) -> str:
        return self.image.function_at(address)

    def count_block(self, core: "Uc", address: int, size: int, _: object) -> None:
        # Unicorn's hook for single instructions skips those whose IT condition fails, though
        # they take their cycle on the chip. A block has the same length either way.
        span = address, size
        block = self.blocks.get(span)
        if block is None:
            length = len(list(decode(core.mem_read(address, size))))
            block = self.blocks[span] = [length, 0]
        for meter in self.meters:
            meter.enter(span)
        block[1] += 1
        self.executed += block[0]
        if self.executed > self.limit:
            core.emu_stop()

    def note_bad_access(self, _: "Uc", kind: int, address: int, *rest: object) -> bool:
        self.bad_access = self.bad_access or (kind, address)
        return False

    def describe_fault(self, error: Exception) -> str:
        """Return where and how the run faulted, in words."""
        unicorn = self.unicorn
        where = self.function_at(self.core.reg_read(self.arm.UC_ARM_REG_PC))
        if self.bad_access is None:
            return f"the firmware faulted in {where}: {error}"
        kind, address = self.bad_access
        if self.core.reg_read(self.arm.UC_ARM_REG_SP) - _PAGE <= address < STACK_TOP:
            return f"the firmware needs more than {RAM_BYTES:,} bytes of RAM: its stack overflowed"
        action = {
            unicorn.UC_MEM_READ_UNMAPPED: "read unmapped memory",
            unicorn.UC_MEM_READ_PROT: "read unmapped memory",
            unicorn.UC_MEM_WRITE_UNMAPPED: "wrote to unmapped memory",
            unicorn.UC_MEM_WRITE_PROT: "wrote to read-only memory",
        }.get(kind, "jumped out of its code")
        return f"the firmware faulted in {where}: it {action}, at {address:#010x}"

    def emulate(self, start: int) -> None:
        """Run in a thread: in the main one, Ctrl-C can land in a hook, where ctypes drops it."""
        in_own_thread(lambda: self.core.emu_start(start | 1, self.return_address), stop=self.stop)

    def stop(self) -> None:
        """Make a run in another thread end at its next basic block."""
        self.limit = 0

    def run(self, function: str) -> None:
        """Run a function whose arguments are loaded, or raise EmulationError with the cause."""
        self.hook(self.unicorn.UC_HOOK_BLOCK, self.count_block)
        self.hook(self.unicorn.UC_HOOK_MEM_INVALID, self.note_bad_access)
        try:
            self.emulate(self.image.functions[function])
        except self.unicorn.UcError as error:
            raise EmulationError(self.describe_fault(error)) from None
        end = self.core.reg_read(self.arm.UC_ARM_REG_PC)
        if self.executed > self.limit:
            raise EmulationError(
                f"{function} ran past its limit of {self.limit:,} instructions, in "
                f"{self.function_at(end)}: instruction_limit sets it"
            )
        if end != self.return_address:
            raise EmulationError(f"the firmware halted in {self.function_at(end)}")

    def profile(self) -> dict[str, int]:
        """Return the instructions that have run, by function, the largest first."""
        totals: Counter[str] = Counter()
        for (address, _), (length, times) in self.blocks.items():
            totals[self.function_at(address)] += length * times
        return dict(totals.most_common())


def call(
    image: Image,
    function: str,
    arguments: Sequence[int | Buffer],
    *,
    limit: int,
    in_registers: int = 4,
    trace: bool = False,
    cpu: str = "m7",
) -> Call:
    """Run a function to its return. The arguments beyond ``in_registers`` go on the stack."""
    machine = Machine(image, limit, cpu)
    core, r0 = machine.core, machine.arm.UC_ARM_REG_R0
    words = machine.load(arguments, in_registers)
    room, buffer_bytes = machine.room, machine.buffer_bytes
    tracer = Tracer(core, image) if trace else None
    cycle_meter = CycleMeter(core, image) if cpu == "m4" else None
    machine.meters = [meter for meter in (tracer, cycle_meter) if meter]
    try:
        machine.run(function)
        memory = bytes(core.mem_read(STACK_TOP - room, room))
        depth = -(-len(memory.lstrip(_PAINT)) // 4) * 4
        return Call(
            registers=[core.reg_read(r0 + index) for index in range(13)],
            outputs=[
                bytes(core.mem_read(address, len(a.data)))
                for a, address in zip(arguments, words, strict=True)
                if isinstance(a, Buffer) and a.writable
            ],
            profile=machine.profile(),
            cycle_profile=cycle_meter.finish() if cycle_meter else None,
            stack=memory[room - depth :],
            ram_bytes=depth + buffer_bytes,
            trace=tracer.finish() if tracer else None,
        )
    finally:
        machine.close()
