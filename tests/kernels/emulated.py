"""Runs a module on a path whose x86 instructions are emulated, so that any CPU can test it.

Usage: emulated.py PATH MODULE [ARGUMENTS]. The instructions follow Intel's manual. The AES round
takes its S-box from GF2P8AFFINEINVQB, so the known answers also check how matrices are read.
"""

import runpy
import sys

import llvmlite.binding as llvm
import numpy as np
from llvmlite import ir
from numba import carray, cfunc, njit, types

from mayo.primitives import cpu, internals, jit

PATHS = {
    "avx512+gfni+vaes": cpu.Path("avx512", 64, True, "vaes"),
    "avx2+gfni+vaes": cpu.Path("avx2", 32, True, "vaes"),
}

_LOW = np.arange(256)
PRODUCTS, _power = np.zeros((256, 256), np.int64), _LOW
for _bit in range(8):
    PRODUCTS ^= np.outer(_power, _LOW >> _bit & 1)
    _power = _power << 1 ^ 0x11B * (_power >> 7)
INVERSES = (PRODUCTS == 1).argmax(axis=1)
PARITIES = np.array([x.bit_count() & 1 for x in range(256)])


@njit
def affine_byte(matrix, x, constant):
    for i in range(8):
        constant ^= PARITIES[matrix[7 - i] & x] << i
    return constant


_AES_MATRIX = np.frombuffer((0xF1E3C78F1F3E7CF8).to_bytes(8, "little"), np.uint8)
SBOX = np.array([affine_byte(_AES_MATRIX, x, 0x63) for x in INVERSES])


# Each gives byte i of its result, from its operands' bytes.
def vgf2p8affineqb(i, a, b, c):
    return affine_byte(b[i & -8 :], a[i], np.int64(c[0]))


def vgf2p8affineinvqb(i, a, b, c):
    return affine_byte(b[i & -8 :], INVERSES[a[i]], np.int64(c[0]))


def vgf2p8mulb(i, a, b, c):
    return PRODUCTS[a[i], b[i]]


def permvar(i, a, b, c):
    return a[b[i] & 63]


def pshuf(i, a, b, c):
    return 0 if b[i] & 128 else a[(i & -16) + (b[i] & 15)]


def pmultishift(i, a, b, c):
    word, byte = b[i & -8 :], 0
    for j in range(8):
        bit = a[i] + j & 63
        byte |= (word[bit >> 3] >> (bit & 7) & 1) << j
    return byte


def pternlog(i, a, b, c):
    table, byte = c[64], 0  # the immediate follows the third operand
    for j in range(8):
        byte |= (table >> ((a[i] >> j & 1) << 2 | (b[i] >> j & 1) << 1 | c[i] >> j & 1) & 1) << j
    return byte


def aesenclast(i, a, b, c):
    return SBOX[a[(i & -16) + (i + 4 * (i & 3) & 15)]] ^ b[i]


def aesenc(i, a, b, c):
    byte = np.int64(b[i])
    for step, weight in enumerate((2, 3, 1, 1)):
        row = i + step & 3
        byte ^= PRODUCTS[weight, SBOX[a[(i & -16) + ((i & 12) + 5 * row & 15)]]]
    return byte


INSTRUCTIONS = vgf2p8affineqb, vgf2p8affineinvqb, vgf2p8mulb, permvar, pshuf, pternlog
INSTRUCTIONS += pmultishift, aesenc, aesenclast


def compiled(instruction):
    """Return a C function that overwrites the first of five 64-byte operands with the result."""
    byte_of = njit(instruction)

    @cfunc(types.void(types.CPointer(types.uint8), types.int64))
    def run(address, length):
        x = carray(address, 5 * 64)
        a, b, c = x[64:128], x[128:192], x[192:]
        for i in range(length):
            x[i] = byte_of(i, a, b, c)

    return run


def emulate(path):
    functions = {x.__name__: compiled(x) for x in INSTRUCTIONS}
    for name, function in functions.items():
        llvm.add_symbol(f"emulated_{name}", function.address)
    real, names = jit.call, set(functions)

    def call(builder, name, returns, *args):
        if not name.startswith("llvm.x86."):
            return real(builder, name, returns, *args)
        (instruction,) = names & set(name.split("."))
        slots = builder.ptrtoint(internals.stack_slot(builder, jit.I8, size=5 * 64), jit.I64)
        for i, operand in enumerate(args, 1):
            jit.write(builder, operand, slots, 64 * i)
        length = jit.I64(returns.count * returns.element.width // 8)
        operands = jit.pointer(builder, jit.I8, slots)
        real(builder, f"emulated_{instruction}", ir.VoidType(), operands, length)
        return jit.read(builder, returns, slots)

    cpu.PATH, jit.call = PATHS[path], call
    return functions


if __name__ == "__main__":
    _, path, *sys.argv = sys.argv
    alive = emulate(path)
    runpy.run_module(sys.argv[0], run_name="__main__")
