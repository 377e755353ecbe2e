"""Stored results of slow simulations, syntheses and routes.

A result is evidence about a circuit, and records that circuit's digest. It is named by the ``mayo``
command that gives the same figures. ``python -m mayo.analysis.papers.stored`` renews what is stale.
"""

from mayo.analysis.papers.stored import storage, table
from mayo.analysis.papers.stored.results import Result

__all__ = ["Result", "everything", "result"]


def result(command: str, *, recompute: bool = False) -> Result:
    """Return the result of a command such as ``"hw synth --set mayo1-r3"``.

    It is computed now if none is stored, or with ``recompute``. A command of the MAYO core that
    names no set means the hardware paper's, ``mayo1-r1``, and the result's ``command`` says so.
    """
    found = None if recompute else storage.load(command)
    return found or storage.compute(command)


def everything() -> list[Result]:
    """Return the stored result of each job in the table."""
    results = (storage.load(job.command) for job in table.JOBS)
    return [found for found in results if found]
