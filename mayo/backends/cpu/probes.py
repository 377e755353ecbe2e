"""Pieces of the kernels on their own, for ``mayo.bench`` to time. No key operation uses them."""

from collections.abc import Callable

from llvmlite import ir

from mayo.backends.cpu.elimination import substitute
from mayo.backends.cpu.factors import times_factor
from mayo.backends.cpu.field import (
    TABLE_BYTES,
    inverse,
    look_up,
    low_nibbles,
    multiply,
    write_tables,
)
from mayo.backends.cpu.solver import solve
from mayo.backends.cpu.workspace import Fields, fields_at
from mayo.primitives.aes import REGISTER, keystream, one_round
from mayo.primitives.entry import Entry
from mayo.primitives.jit import I8, Builder, Value, emitter, kernel, read, write
from mayo.primitives.memory import address_of, clear, copy, load_byte, opaque, store_byte
from mayo.primitives.vector import WIDTH, bytes_before, load, splat, store


@Entry
def aes_alone(workspace: int, seed: bytes, times: int) -> None:
    """Make the keystream of P1 and P2, and do nothing with it."""
    w = fields_at(workspace)
    for _ in range(times):
        keystream(w.P, w.P1_bytes + w.P2_bytes, address_of(seed), w.zeros, w.aes_scratch)


_CHAINS, _DEPTH = 12, 32  # enough registers to hide an instruction's latency
RATE_SCRATCH_BYTES = 64 * (_CHAINS + 2)  # with room to align it


def _chains(builder: Builder, at: Value, width: int, instruction: Callable[..., Value]) -> None:
    """Apply an instruction again and again to each register. Its other operand comes first."""
    offsets = range(64, 64 * (_CHAINS + 1), 64)
    registers = [read(builder, ir.VectorType(I8, width), at, offset) for offset in offsets]
    for _ in range(_DEPTH):
        registers = [instruction(builder, register, at) for register in registers]
    for offset, register in zip(offsets, registers, strict=True):
        write(builder, register, at, offset)


@emitter()
def _multiply_chains(builder: Builder, at: Value) -> None:
    _chains(builder, at, WIDTH, times_factor)


@emitter()
def _aes_chains(builder: Builder, at: Value) -> None:
    _chains(builder, at, REGISTER, one_round)


@Entry
def multiplications(scratch: bytearray, steps: int) -> int:
    """Run nothing but the products' instruction, and return how many there were."""
    for _ in range(steps):
        _multiply_chains(opaque(address_of(scratch) + 63 & -64))
    return steps * _CHAINS * _DEPTH


@Entry
def aes_rounds(scratch: bytearray, steps: int) -> int:
    """Run nothing but AES's round instruction, and return how many there were."""
    for _ in range(steps):
        _aes_chains(opaque(address_of(scratch) + 63 & -64))
    return steps * _CHAINS * _DEPTH


CYCLES_A_STEP = 8


@Entry
def spin(steps: int) -> int:
    """Run a chain of dependent instructions that take a cycle each on any current CPU."""
    a, b = opaque(1), opaque(3)
    for _ in range(steps):
        for _ in range(CYCLES_A_STEP // 2):
            a = opaque(a ^ b)
            b = opaque(b | a)
    return b


@kernel
def _leaky_eliminate(w: Fields) -> bool:
    """``eliminate`` as a textbook would have it: it stops at the pivot, and skips zeros."""
    system, stride, pairs = w.system, w.poly_stride, w.unknown_pairs
    for i in range(w.m - 1, -1, -1):
        for pair in range(pairs + 1):
            store_byte(w.row + pair, load_byte(system + pair * stride + i))
        first = 0
        while first < pairs and load_byte(w.row + first) == 0:
            first += 1
        if first == pairs:
            return False
        shift = 0 if load_byte(w.row + first) & 15 else 4
        clear(w.places + i * w.row_stride, pairs)
        store_byte(w.places + i * w.row_stride + first, 15 << shift)
        scale = splat(inverse(load_byte(w.row + first) >> shift & 15))
        write_tables(w.row_tables, w.row, pairs + 1)
        for x in range(0, i + 1, WIDTH):
            one = (bytes_before(i + 1 - x) ^ bytes_before(i - x)) & splat(1)
            column = multiply(scale, low_nibbles(load(system + first * stride + x) >> shift) ^ one)
            for pair in range(first, pairs + 1):
                if load_byte(w.row + pair):
                    here, table = system + pair * stride + x, w.row_tables + pair * TABLE_BYTES
                    store(here, load(here) ^ look_up(table, column))
    return True


@Entry
def solve_alone(workspace: int, system: bytes, x: bytearray, leaky: int) -> bool:
    """Solve a system given as ``w.unknown_pairs`` + 1 strings of m bytes. ``x`` starts as r."""
    w = fields_at(workspace)
    for pair in range(w.unknown_pairs + 1):
        copy(w.system + pair * w.poly_stride, address_of(system) + pair * w.m, w.m)
    copy(w.x, address_of(x), w.unknown_pairs)
    full_rank = _leaky_eliminate(w) if leaky else solve(w)
    if leaky:
        substitute(w)
    copy(address_of(x), w.x, w.unknown_pairs)
    return full_rank
