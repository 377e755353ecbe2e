"""Pictures of MAYO's matrices."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike

from mayo import reference
from mayo._support.tables import Table
from mayo.analysis.plots.style import HIGHLIGHT, Axes, Figure, figure, legend_below
from mayo.params import Params
from mayo.reference.algebra import matmul, upper
from mayo.reference.whipping import emulsifier_powers

if TYPE_CHECKING:
    from matplotlib.image import AxesImage

__all__ = ["emulsifiers", "key_matrices", "linear_system", "revisions", "schedules", "whipping"]


def _show(
    ax: Axes, matrix: ArrayLike, title: str, rows: Sequence[int] = (), columns: Sequence[int] = ()
) -> "AxesImage":
    """Draw a matrix over GF(16), with zero as white and lines before some rows and columns."""
    values = np.ma.masked_equal(np.array(matrix, dtype=int), 0)
    image = ax.imshow(values, cmap="viridis", vmin=1, vmax=15)
    for row in rows:
        ax.axhline(row - 0.5, color=HIGHLIGHT)
    for column in columns:
        ax.axvline(column - 0.5, color=HIGHLIGHT)
    ax.set(title=title, xlabel="column", ylabel="row")
    ax.locator_params(integer=True)
    ax.grid(visible=False)
    return image


def _colour_bar(
    canvas: Figure, image: "AxesImage", label: str = "element of GF(16); white is 0"
) -> Figure:
    canvas.colorbar(image, ax=canvas.axes, shrink=0.8, label=label)
    return canvas


def key_matrices(esk: reference.ExpandedSecretKey, epk: reference.ExpandedPublicKey) -> Figure:
    """Draw the first public equation, and the same in the basis that only the signer knows."""
    p, P = esk.params, epk.P[0]
    basis = reference.GF16.Identity(p.n)
    basis[: p.v, p.v :] = esk.O
    canvas, (public, secret, hidden) = figure(
        3, title=p.name, width_ratios=[p.n, 1.6 * p.o, p.n], height=3.9
    )
    _show(public, P, "Public: [[P1, P2], [0, P3]]", [p.v], [p.v])
    _show(secret, esk.O, "Secret: O")
    changed = upper(matmul(basis.T, P, basis))
    image = _show(hidden, changed, "In O's basis: no oil x oil", [p.v], [p.v])
    return _colour_bar(canvas, image)


def whipping(p: Params, trace: reference.Trace) -> Figure:
    """Draw the rank of the signer's system, as the oil variables of more copies are let in."""
    A, copies = trace.attempts[-1].A, range(1, p.k + 1)
    canvas, (ax,) = figure(title=p.name, width=6, height=3.3)
    ranks = [np.linalg.matrix_rank(A[:, : j * p.o]) for j in copies]
    ax.bar(copies, ranks, label="rank of those columns of A, computed")
    ax.axhline(p.m, color="black", linestyle="--", label=f"m = {p.m}: every target is reached")
    ax.set(xlabel=f"copies of the oil space, of {p.o} variables each", ylabel="rank", xticks=copies)
    return legend_below(canvas, 2)


def emulsifiers(p: Params) -> Figure:
    """Draw the first, a middle and the last power of E that a set uses."""
    last = p.k * (p.k + 1) // 2 - 1
    canvas, axes = figure(3, title=p.name, height=3.2)
    for ax, exponent in zip(axes, (1, (last + 1) // 2, last), strict=True):
        image = _show(ax, emulsifier_powers(p)[exponent], f"$E^{{{exponent}}}$")
    return _colour_bar(canvas, image)


def linear_system(p: Params, trace: reference.Trace) -> Figure:
    """Draw the last attempt's (A | y), before and after elimination."""
    attempt = trace.attempts[-1]
    system = np.column_stack([attempt.A, attempt.y])
    blocks = range(p.o, p.k * p.o + 1, p.o)
    canvas, (before, after) = figure(2, title=p.name)
    _show(before, system, "(A | y), a block for each copy", columns=blocks)
    image = _show(after, reference.GF16(system).row_reduce(), "After elimination", columns=blocks)
    return _colour_bar(canvas, image)


def schedules(sets: Sequence[Params]) -> Figure:
    """Draw each set's table of exponents Z."""
    canvas, axes = figure(len(sets), width=8.5)
    highest = max(max(map(max, p.schedule)) for p in sets)
    for ax, p in zip(axes, sets, strict=True):
        image = ax.imshow(p.schedule, cmap="cividis", vmin=0, vmax=highest)
        for (i, j), Z in np.ndenumerate(p.schedule):
            colour = "black" if highest / 2 < Z else "white"
            ax.text(j, i, str(Z), ha="center", va="center", fontsize=7, color=colour)
        ax.set(title=p.name, xlabel="j", ylabel="i")
        ax.locator_params(integer=True)
        ax.grid(visible=False)
    return _colour_bar(canvas, image, "exponent Z[i, j]")


def revisions(sets: Sequence[Params]) -> Table:
    """Return a table of the sets' dimensions, encodings and sizes."""
    columns = (
        "set",
        "n, m, o, k",
        "encoding",
        "linear term",
        "public key, bytes",
        "signature, bytes",
    )
    rows = [
        (
            p.name,
            f"{p.n}, {p.m}, {p.o}, {p.k}",
            p.encoding,
            "yes" if p.linear_term else "no",
            p.public_key_bytes,
            p.signature_bytes,
        )
        for p in sets
    ]
    return Table("The revisions", columns, rows)
