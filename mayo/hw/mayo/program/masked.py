"""The masked core's key generation and signing. What is linear in the secrets is the plain code."""

from collections.abc import Callable, Iterator
from itertools import pairwise

from mayo.hw.lib.timing import ceil_div
from mayo.hw.mayo.assembler import Assembler, When
from mayo.hw.mayo.cycles.masked_solver import SolverShape
from mayo.hw.mayo.isa import MOST_PASSES_LEFT, Action, Index, Instruction, Phase, Vector
from mayo.hw.mayo.operands import Crossed, Elements, Region
from mayo.hw.mayo.program.keygen import begin_public_key, upper
from mayo.hw.mayo.program.products import Folding, add_P2, triangular_product, whip_products
from mayo.hw.mayo.program.sign import (
    add_linear_term,
    emit_signature,
    emulsify_A,
    gather,
    pieces,
    retry_unless_solved,
    vinegar_products,
)
from mayo.hw.mayo.routines import ProtectedRoutine, Routine, ScalarMap

Sharing = Callable[[Elements], Elements]
_OWN_THEN_CROSSED: tuple[Sharing, ...] = (lambda own: own, lambda own: Crossed(*own))


def refresh(asm: Assembler) -> None:
    """Share the scalars anew, so that they may multiply vectors that were made from them."""
    asm.act(Action.CALL, ProtectedRoutine.REFRESH.value)
    asm.act(Action.JOIN)


def passes(asm: Assembler, columns: int) -> Iterator[Sharing]:
    """Sum secret vectors times secret scalars in accumulator 0, as the ``for`` body says.

    The body runs with each domain's own scalars and then with the other's, and gets the function
    that chooses them. Every sum starts from a fresh mask. So this is safe if the vectors were not
    made from the scalars, or if those have had a ``refresh`` since.
    """
    for c in asm.loop(columns):
        asm.compute(only=c, vector=Vector.MASK, acc=0, reset=When.ALWAYS)
    yield from _OWN_THEN_CROSSED


def keygen(asm: Assembler) -> None:
    """Send the public key. Only the sums that Upper makes are opened."""
    p, O = asm.config.params, ScalarMap(asm.config.params).O
    T, B = asm.region(p.v, p.o), asm.region(p.o, p.o)
    asm.act(Action.STREAM_P)
    asm.phase = Phase.P1
    triangular_product(asm, Vector.KEYSTREAM, range(p.v), O, T)
    add_P2(asm, T)
    asm.phase = Phase.P3
    refresh(asm)
    for j in asm.loop(p.o):
        for shared in passes(asm, p.o):
            for r in asm.loop(p.v):
                row, word = shared(O.row(r)), T[r].at(j)
                asm.compute(columns=p.o, scalar=row, broadcast=word, acc=0, store=B[j], after=r)
    begin_public_key(asm)
    upper(asm, B)


def sign(asm: Assembler) -> Instruction:
    """Sign what the intake is hashing. Return the jump for when the last attempt has failed."""
    p, scalars = asm.config.params, ScalarMap(asm.config.params)
    attempt = asm.here
    asm.phase = Phase.HASHING
    asm.act(Action.CALL, Routine.VINEGAR.value)
    asm.act(Action.STREAM_P)
    _eliminate(asm, _linear_system(asm, scalars))
    failed = retry_unless_solved(asm, attempt)
    for c in asm.loop(p.k * p.o):
        asm.act(Action.READ_UNKNOWN, element=c + scalars.X.base)
    emit_signature(asm, _signature(asm, scalars))
    return failed


class _MaskedFolding(Folding):
    """The sums start from masks, and the vinegar is shared anew for each row that it has made."""

    def begin(self) -> None:
        asm, k = self._asm, self._S.columns
        for j in asm.loop(k):
            for i in asm.loop(k):
                asm.compute(only=i, vector=Vector.MASK, store=self.u[j])

    def first_rows(self, r: Index) -> None:
        asm, k = self._asm, self._S.columns
        refresh(asm)
        for shared in _OWN_THEN_CROSSED:
            for j in asm.loop(k):
                row, word, sums = shared(self._S.row(r)), self.U[0].at(j), self.u[j]
                asm.compute(columns=k, scalar=row, broadcast=word, add=sums, store=sums)


def _linear_system(asm: Assembler, scalars: ScalarMap) -> Region:
    """Return the shares of (A | y), as ``solve`` takes them."""
    p = asm.config.params
    U = _MaskedFolding(asm, scalars.V) if asm.config.folded else asm.region(p.v, p.k)
    M, system = asm.region(p.k, p.o), asm.region(p.k + 1, p.o)
    if isinstance(U, _MaskedFolding):
        U.begin()
    W, N = vinegar_products(asm, scalars, U)
    asm.phase = Phase.M
    for j in asm.loop(p.k):
        for shared in passes(asm, p.o):
            for r in asm.loop(p.v):
                row = shared(scalars.O.row(r))
                asm.compute(columns=p.o, scalar=row, broadcast=W[r].at(j), acc=0)
        for a in asm.loop(p.o):
            asm.compute(only=a, broadcast=N[a].at(j), acc=0, store=M[j])
    if p.linear_term:
        add_linear_term(asm, scalars, U, M)
    asm.act(Action.CALL, ProtectedRoutine.REFRESH.value)  # no scalar is needed meanwhile
    emulsify_A(asm, M, system)
    asm.phase = Phase.EMULSIFY_Y
    asm.act(Action.JOIN)
    _right_hand_side(asm, scalars, U, system)
    return system


def _right_hand_side(
    asm: Assembler, scalars: ScalarMap, U: Region | Folding, system: Region
) -> None:
    """y = t + P*(v_0, .., v_(k-1)) + A r."""
    p = asm.config.params
    if isinstance(U, Folding):
        u = U.u
    else:
        u = asm.region(p.k, p.k)
        for j in asm.loop(p.k):
            for shared in passes(asm, p.k):
                for r in asm.loop(p.v):
                    row, word = shared(scalars.V.row(r)), U[r].at(j)
                    asm.compute(columns=p.k, scalar=row, broadcast=word, acc=0, store=u[j], after=r)
    y = system[p.k]
    for shared in passes(asm, 1):
        for i in asm.loop(p.k):
            for a in asm.loop(p.o):
                entry, column = shared(scalars.X.entry(a, i)), system[i].at(a)
                asm.compute(only=0, scalar=entry, broadcast=column, acc=0)
    asm.compute(only=0, vector=Vector.T, acc=0, store=y)
    whip_products(asm, u)
    asm.compute(only=0, vector=y, acc=0, store=y)


def _stretches(asm: Assembler, pivots: int) -> list[range]:
    """Cut the pivots into loops, so that none waits longer for its search than it must.

    A search lasts while so many columns are reduced. Once fewer are left, each pivot needs a wait
    of its own, and a loop can have those only in its last passes.
    """
    shape, passes_told_apart = SolverShape.of(asm.config), MOST_PASSES_LEFT + 1
    waiting = ceil_div(shape.found, max(shape.slices, asm.config.slices))
    starts = range(max(0, pivots - waiting), pivots, passes_told_apart)
    bounds = sorted({0, *starts, pivots})
    return [range(start, stop) for start, stop in pairwise(bounds)]


def _eliminate(asm: Assembler, system: Region) -> None:
    """Hand (A | y) to the masked solver, bring it to reduced form there, and open its rank."""
    p = asm.config.params
    y = p.k * p.o  # the number of that column
    asm.phase = Phase.ELIMINATE
    for i in asm.loop(p.k):
        for a in asm.loop(p.o):
            asm.act(Action.LOAD, broadcast=system[i].at(a), element=i * p.o + a)
    asm.act(Action.LOAD, broadcast=system[p.k].at(0), element=y)
    asm.act(Action.SEARCH, element=0)
    for stretch in _stretches(asm, y - 1):
        for c in asm.loop(stretch.stop, start=stretch.start):
            asm.act(Action.CHOOSE, element=c)
            asm.act(Action.SEARCH, element=c + 1)
            for later in asm.loop(y + 1, start=c + 2):
                asm.act(Action.REDUCE, element=later)
    asm.act(Action.CHOOSE, element=y - 1)
    asm.act(Action.REDUCE, element=y)
    asm.act(Action.COUNT_RANK)
    asm.act(Action.OPEN_RANK)


def _signature(asm: Assembler, scalars: ScalarMap) -> Region:
    """Return the shares of s_i = (v_i + O x_i, x_i), a row for each piece."""
    p, (vinegar, oil) = asm.config.params, pieces(asm)
    O, s = asm.region(len(vinegar), p.o), asm.region(len(vinegar + oil), p.k)
    asm.phase = Phase.SIGNATURE
    for piece, rows in enumerate(vinegar):
        gather(asm, scalars.O, rows, O[piece])
        gather(asm, scalars.V, rows, s[piece])
    for piece in range(len(vinegar)):
        for shared in passes(asm, p.k):
            for a in asm.loop(p.o):
                x = shared(scalars.X.row(a))
                asm.compute(columns=p.k, scalar=x, broadcast=O[piece].at(a), acc=0)
        asm.compute(columns=p.k, vector=s[piece], acc=0, store=s[piece])
    for piece, rows in enumerate(oil, start=len(vinegar)):
        gather(asm, scalars.X, rows, s[piece])
    return s


def forget_system(asm: Assembler) -> None:
    """Zero the solver's memories, and the registers that read them."""
    for c in asm.loop(max(p.k * p.o for p in asm.config.sets) + 1):
        asm.act(Action.FORGET, element=c)
    asm.act(Action.CHOOSE, element=0)
