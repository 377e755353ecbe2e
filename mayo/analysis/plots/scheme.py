"""Pictures of MAYO's matrices."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from mayo import reference
from mayo._support.tables import Table
from mayo.analysis.plots.style import COLOURS, Figure, figure, legend_below
from mayo.params import Params
from mayo.reference.algebra import upper

__all__ = ["emulsifiers", "key_matrices", "linear_system", "revisions", "schedules", "whipping"]


def _show(
    ax: Any, matrix: Any, title: str, rows: Sequence[int] = (), cuts: Sequence[int] = ()
) -> Any:
    """Draw elements of GF(16) by their nibbles, and zero as white."""
    values = np.ma.masked_equal(np.array(matrix, dtype=int), 0)
    image = ax.imshow(values, cmap="viridis", vmin=1, vmax=15)
    for r in rows:
        ax.axhline(r - 0.5, color=COLOURS[5])
    for c in cuts:
        ax.axvline(c - 0.5, color=COLOURS[5])
    ax.set(title=title, xlabel="column", ylabel="row")
    ax.locator_params(integer=True)
    ax.grid(visible=False)
    return image


def _colour_bar(canvas: Figure, image: Any, label: str = "element of GF(16); white is 0") -> Figure:
    canvas.colorbar(image, ax=canvas.axes, shrink=0.8, label=label)
    return canvas


def key_matrices(esk: reference.ExpandedSecretKey, epk: reference.ExpandedPublicKey) -> Figure:
    """The first public equation, and the same in the basis that only the signer knows."""
    p, P = esk.params, epk.P[0]
    basis = reference.GF16.Identity(p.n)
    basis[: p.v, p.v :] = esk.O
    canvas, (public, secret, hidden) = figure(
        3, title=p.name, width_ratios=[p.n, 1.6 * p.o, p.n], height=3.9
    )
    _show(public, P, "Public: [[P1, P2], [0, P3]]", [p.v], [p.v])
    _show(secret, esk.O, "Secret: O")
    changed = upper(basis.T @ P @ basis)
    return _colour_bar(canvas, _show(hidden, changed, "In O's basis: no oil x oil", [p.v], [p.v]))


def whipping(p: Params, trace: reference.Trace) -> Figure:
    """The rank of the signer's system, as the oil variables of more copies are let in."""
    A, copies = trace.attempts[-1].A, range(1, p.k + 1)
    canvas, (ax,) = figure(title=p.name, width=6, height=3.3)
    ranks = [np.linalg.matrix_rank(A[:, : j * p.o]) for j in copies]
    ax.bar(copies, ranks, label="rank of those columns of A, computed")
    ax.axhline(p.m, color="black", linestyle="--", label=f"m = {p.m}: every target is reached")
    ax.set(xlabel=f"copies of the oil space, of {p.o} variables each", ylabel="rank", xticks=copies)
    return legend_below(canvas, 2)


def emulsifiers(p: Params) -> Figure:
    """The first, a middle and the last power of E that a set uses."""
    last = p.k * (p.k + 1) // 2 - 1
    canvas, axes = figure(3, title=p.name, height=3.2)
    for ax, exponent in zip(axes, (1, (last + 1) // 2, last), strict=True):
        power = np.linalg.matrix_power(reference.emulsifier(p), exponent)
        image = _show(ax, power, f"$E^{{{exponent}}}$")
    return _colour_bar(canvas, image)


def linear_system(p: Params, trace: reference.Trace) -> Figure:
    """The last attempt's (A | y), before and after elimination."""
    attempt = trace.attempts[-1]
    system, cuts = np.column_stack([attempt.A, attempt.y]), range(p.o, p.k * p.o + 1, p.o)
    canvas, (before, after) = figure(2, title=p.name)
    _show(before, system, "(A | y), a block for each copy", cuts=cuts)
    return _colour_bar(
        canvas, _show(after, reference.GF16(system).row_reduce(), "After elimination", cuts=cuts)
    )


def schedules(sets: Sequence[Params]) -> Figure:
    """Each set's table of exponents Z."""
    canvas, axes = figure(len(sets), width=8.5)
    highest = max(max(map(max, p.schedule)) for p in sets)
    for ax, p in zip(axes, sets, strict=True):
        image = ax.imshow(p.schedule, cmap="cividis", vmin=0, vmax=highest)
        for (i, j), Z in np.ndenumerate(p.schedule):
            colour = "black" if highest / 2 < Z else "white"
            ax.text(j, i, Z, ha="center", va="center", fontsize=7, color=colour)
        ax.set(title=p.name, xlabel="j", ylabel="i")
        ax.locator_params(integer=True)
        ax.grid(visible=False)
    return _colour_bar(canvas, image, "exponent Z[i, j]")


def revisions(sets: Sequence[Params]) -> Table:
    """The sets' dimensions, encodings and sizes."""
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
