"""Verification: U = P S block by block, then the whipped map against t."""

from mayo.hw.mayo.assembler import Assembler, When
from mayo.hw.mayo.isa import Action, Phase, Scalar, Vector
from mayo.hw.mayo.operands import Matrix, Region
from mayo.hw.mayo.program.products import Folding, triangular_product, whip
from mayo.hw.mayo.routines import Routine, ScalarMap


def verify(asm: Assembler) -> None:
    """Read a signature, a public key and a message, and send the verdict."""
    S = ScalarMap(asm.config.params).S
    U = _folded_products(asm, S) if asm.config.folded else _products(asm, S)
    if asm.config.hardened:
        _compare_twice(asm, S, U)
    else:
        _compare(asm, S, U)
    asm.phase = Phase.OUTPUT
    asm.act(Action.EMIT_STATUS, 16, ends_packet=True)


def _compare(asm: Assembler, S: Matrix, U: Region | Folding) -> None:
    """Compare the whipped map with t."""
    result = U.U[0] if isinstance(U, Folding) else U[0]
    whip(asm, S, U, asm.config.params.n)
    asm.compute(only=0, vector=Vector.T, acc=0, store=result)
    asm.act(Action.COMPARE, broadcast=result.at(0))


def _compare_twice(asm: Assembler, S: Matrix, U: Region | Folding) -> None:
    """Compare the whipped map with two derivations of t.

    A signature of zeros maps to zero, so a fault that made one t zero would otherwise be a forgery.
    """
    whipped = asm.region(1, 1)[0]
    whip(asm, S, U, asm.config.params.n)
    asm.compute(only=0, scalar=Scalar.ZERO, acc=0, store=whipped)
    asm.act(Action.COMPARE, vector=Vector.T, broadcast=whipped.at(0))
    asm.phase = Phase.CHECK
    asm.act(Action.CALL, Routine.TARGET.value)
    asm.act(Action.JOIN)
    asm.act(Action.COMPARE, vector=Vector.T, broadcast=whipped.at(0))


def _products(asm: Assembler, S: Matrix) -> Region:
    p = asm.config.params
    U = asm.region(p.n, p.k)
    asm.act(Action.CALL, Routine.VERIFY.value)
    asm.act(Action.STREAM_P)
    asm.act(Action.CALL, Routine.VERIFY_REST.value)  # P3 and the message arrive meanwhile
    _keystream_products(asm, S, U)
    asm.phase = Phase.HASHING
    asm.act(Action.JOIN)
    _last_products(asm, S, U)
    return U


def _keystream_products(asm: Assembler, S: Matrix, U: Region) -> None:
    """The rows of U that P1 and P2 give."""
    p = asm.config.params
    # The paper keeps the blocks' products apart and adds them afterwards.
    apart = asm.config.schedule == "paper"
    U2 = asm.region(p.v, p.k) if apart else U
    asm.phase = Phase.P1
    triangular_product(asm, Vector.KEYSTREAM, range(p.v), S, U)

    asm.phase = Phase.P2
    for r in asm.loop(p.v):
        for c in asm.loop(p.n, start=p.v):
            asm.compute(
                columns=p.k,
                scalar=S.row(c),
                vector=Vector.KEYSTREAM,
                acc=0,
                reset=c,
                initial=None if apart else U[r],
                store=U2[r],
                after=c,
            )
    if apart:
        for r in asm.loop(p.v):
            asm.compute(columns=p.k, vector=U2[r], acc=0, reset=When.ALWAYS)
            asm.compute(columns=p.k, vector=U[r], acc=0, store=U[r])


def _last_products(asm: Assembler, S: Matrix, U: Region) -> None:
    """The rows that P3 gives, and the linear term."""
    p = asm.config.params
    asm.phase = Phase.P3
    triangular_product(asm, Vector.P3, range(p.v, p.n), S, U)

    if p.linear_term:
        # Added to u_0, lambda meets each s_i with the exponent Z[i,0].
        asm.phase = Phase.LINEAR_TERM
        asm.act(Action.STREAM_LAMBDA)
        for r in asm.loop(p.n):
            asm.compute(only=0, vector=Vector.KEYSTREAM, add=U[r], store=U[r])


def _folded_products(asm: Assembler, S: Matrix) -> Folding:
    """Keep o + 1 rows of U in the place of n. P2 counts transposed, which whipping cannot tell."""
    p = asm.config.params
    folding, last_rows = Folding(asm, S), asm.region(p.o, p.k)
    N = Region(last_rows[-p.v].address.base, last_rows.slots)  # its rows count from v

    asm.act(Action.CALL, Routine.VERIFY.value)
    asm.act(Action.CALL, Routine.READ_P3.value)
    asm.phase = Phase.P3
    triangular_product(asm, Vector.P3, range(p.v, p.n), S, N)

    asm.phase = Phase.HASHING
    asm.act(Action.STREAM_P)
    asm.act(Action.CALL, Routine.VERIFY_REST.value)  # the message arrives meanwhile
    asm.phase = Phase.P1
    triangular_product(asm, Vector.KEYSTREAM, range(p.v), S, folding.U, folding.first_rows)
    asm.phase = Phase.P2
    for r in asm.loop(p.v):
        for c in asm.loop(p.n, start=p.v):
            asm.compute(columns=p.k, scalar=S.row(r), vector=Vector.KEYSTREAM, add=N[c], store=N[c])
    for r in asm.loop(p.n, start=p.v):
        folding.add(r, N[r])

    asm.phase = Phase.HASHING
    asm.act(Action.JOIN)
    if p.linear_term:
        asm.phase = Phase.LINEAR_TERM
        asm.act(Action.STREAM_LAMBDA)
        for r in asm.loop(p.n):
            folding.add_lambda(r)
    return folding
