"""What can be measured of a run besides its instructions: modelled cycles, and a trace."""

from array import array
from collections import Counter
from dataclasses import dataclass
from typing import TYPE_CHECKING

from mayo._support.extras import require
from mayo.armv7m import timing
from mayo.armv7m.accesses import Accesses
from mayo.armv7m.decoding import decode
from mayo.armv7m.images import Image

if TYPE_CHECKING:
    from unicorn import Uc

_AES_KERNEL, _AES_TABLE = "mayo_aes_blocks", "mayo_aes_table"
_Span = tuple[int, int]  # a basic block's address and size


@dataclass(frozen=True)
class Trace:
    """The address of every basic block that a run entered and of every load and store, in order.

    A load from the AES table has the address of the table, since MAYO's AES keys are public.
    """

    blocks: "array[int]"
    addresses: "array[int]"

    def __repr__(self) -> str:
        return f"<Trace: {len(self.blocks):,} basic blocks, {len(self.addresses):,} accesses>"


class CycleMeter:
    """Counts how often each basic block follows each other, which is all that ``timing`` needs."""

    def __init__(self, core: "Uc", image: Image) -> None:
        self._core, self._image, self._accesses = core, image, Accesses(core)
        self._current: _Span | None = None
        self._steps: Counter[tuple[_Span | None, _Span | None]] = Counter()
        self._penalties: Counter[_Span | None] = Counter()

    def enter(self, span: _Span | None) -> None:
        """Note that a block starts. None is the end of the run."""
        if penalty := self._accesses.take_penalty():
            self._penalties[self._current] += penalty
        self._steps[self._current, span] += 1
        self._current = span

    def finish(self) -> dict[str, int]:
        """Return the cycles by function, the largest first. A refill counts where it jumps from."""
        self.enter(None)
        spans = [span for _, span in self._steps if span]
        blocks = {
            span: timing.Block(span[0], list(decode(self._core.mem_read(*span)))) for span in spans
        }
        by_block = self._penalties.copy()
        for (source, target), times in self._steps.items():
            before = None
            if source:
                refill = timing.refill_cycles(blocks[source], blocks[target] if target else None)
                by_block[source] += times * refill
                before = None if refill else blocks[source].instructions[-1]
            if target:
                by_block[target] += times * timing.block_cycles(blocks[target], before)
        totals: Counter[str] = Counter()
        for span in blocks:
            totals[self._image.function_at(span[0])] += by_block[span]
        return dict(totals.most_common())


class Tracer:
    """Records a ``Trace``."""

    def __init__(self, core: "Uc", image: Image) -> None:
        self._core, self._image, self._accesses = core, image, Accesses(core)
        self._trace = Trace(array("I"), array("I"))
        self._flash_table = image.tables.get(_AES_TABLE, range(0))
        self._kernel_table = range(0)  # a copy in RAM, hidden only while the kernel runs

    def _drain(self) -> None:
        addresses = self._accesses.take_addresses()
        for table in (self._flash_table, self._kernel_table):
            if table and len(addresses):
                addresses[addresses - table.start < len(table)] = table.start  # it is unsigned
        self._trace.addresses.frombytes(addresses.tobytes())

    def enter(self, span: _Span) -> None:
        """Note that a block starts."""
        address = span[0]
        self._drain()
        self._trace.blocks.append(address)
        if address == self._image.functions.get(_AES_KERNEL):
            table = self._core.reg_read(require("arm", "unicorn.arm_const").UC_ARM_REG_R2)
            self._kernel_table = range(table, table + len(self._flash_table))
        elif self._kernel_table and self._image.function_at(address) != _AES_KERNEL:
            self._kernel_table = range(0)

    def finish(self) -> Trace:
        self._drain()
        return self._trace
