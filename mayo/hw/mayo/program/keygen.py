"""Key generation: P3 = Upper(O^T (P1 O + P2))."""

from functools import partial

from mayo.hw.mayo.assembler import Assembler
from mayo.hw.mayo.isa import Action, Phase, Vector
from mayo.hw.mayo.operands import Region
from mayo.hw.mayo.program.products import add_P2, triangular_product
from mayo.hw.mayo.routines import ScalarMap


def keygen(asm: Assembler) -> None:
    """Send the public key of the seed that the intake is expanding."""
    p = asm.config.params
    O = ScalarMap(p).O
    T, B = asm.region(p.v, p.o), asm.region(p.o, p.o)  # P1 O, and (O^T (P1 O + P2))^T

    asm.act(Action.STREAM_P)
    asm.phase = Phase.P1
    triangular_product(asm, Vector.KEYSTREAM, range(p.v), O, T)

    multiply = partial(asm.compute, columns=p.o)
    if asm.config.schedule == "paper":
        add_P2(asm, T)
        asm.phase = Phase.P3
        for j in asm.loop(p.o):
            for r in asm.loop(p.v):
                multiply(scalar=O.row(r), broadcast=T[r].at(j), acc=0, reset=r, store=B[j], after=r)
    else:
        asm.phase = Phase.P2
        for r in asm.loop(p.v):
            row = asm.latch(T[r], p.o)
            for j in asm.loop(p.o):
                multiply(
                    scalar=O.row(r),
                    vector=Vector.KEYSTREAM,
                    broadcast=row.at(j),
                    add=B[j],
                    reset=r,
                    store=B[j],
                )

    begin_public_key(asm)
    upper(asm, B)


def begin_public_key(asm: Assembler) -> None:
    """Send the status and the public seed."""
    asm.phase = Phase.OUTPUT
    asm.act(Action.EMIT_STATUS, 16)
    asm.act(Action.EMIT_SEED, 2 * asm.config.params.pk_seed_bytes)


def upper(asm: Assembler, B: Region) -> None:
    """Send each entry of Upper(B) in turn. The last ends the packet."""
    p = asm.config.params
    emit = partial(asm.act, Action.EMIT_M_VECTOR, 2 * p.m_bytes)
    for i in asm.loop(p.o - 1):
        emit(broadcast=B[i].at(i))
        for j in asm.loop(p.o, start=i + 1):
            asm.compute(broadcast=B[i].at(j))
            emit(vector=Vector.HELD, broadcast=B[j].at(i))
    emit(broadcast=B[p.o - 1].at(p.o - 1), ends_packet=True)
