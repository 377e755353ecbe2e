"""Attack costs, parameter search, sweeps of the accelerator, and the papers' tables.

Each name loads on first use, so an estimate does not wait for the hardware or the papers.
"""

from typing import TYPE_CHECKING

from mayo._support.lazy import exports
from mayo._support.pickles import also_pickled_as

if TYPE_CHECKING:
    from mayo.analysis.papers.claims import Claim, Finding
    from mayo.analysis.papers.report import Reproduction, reproduce
    from mayo.analysis.security.attacks import KnownAttack
    from mayo.analysis.security.candidates import Candidate
    from mayo.analysis.security.estimates import Estimate, arm_paper_sizes, estimate
    from mayo.analysis.security.formulas import Attack
    from mayo.analysis.security.search_result import SearchResult
    from mayo.analysis.security.searching import search
    from mayo.analysis.security.second_opinion import cross_check
    from mayo.analysis.security.systems import PublicSystem, public_system
    from mayo.analysis.sweeps.points import SweepPoint
    from mayo.analysis.sweeps.result import Sweep
    from mayo.analysis.sweeps.sweeping import sweep

__all__ = [
    "Attack",
    "Candidate",
    "Claim",
    "Estimate",
    "Finding",
    "KnownAttack",
    "PublicSystem",
    "Reproduction",
    "SearchResult",
    "Sweep",
    "SweepPoint",
    "arm_paper_sizes",
    "cross_check",
    "estimate",
    "public_system",
    "reproduce",
    "search",
    "sweep",
]

_HOMES = {
    "Attack": "security.formulas",
    "Candidate": "security.candidates",
    "Claim": "papers.claims",
    "Estimate": "security.estimates",
    "Finding": "papers.claims",
    "KnownAttack": "security.attacks",
    "PublicSystem": "security.systems",
    "Reproduction": "papers.report",
    "SearchResult": "security.search_result",
    "Sweep": "sweeps.result",
    "SweepPoint": "sweeps.points",
    "arm_paper_sizes": "security.estimates",
    "cross_check": "security.second_opinion",
    "estimate": "security.estimates",
    "public_system": "security.systems",
    "reproduce": "papers.report",
    "search": "security.searching",
    "sweep": "sweeps.sweeping",
}

__getattr__, __dir__ = exports(__name__, _HOMES)

# The first release's estimates, searches and sweeps name these modules.
also_pickled_as("mayo.analysis.security.attacks", "mayo.analysis.attacks")
also_pickled_as("mayo.analysis.security.candidates", "mayo.analysis.candidates")
also_pickled_as("mayo.analysis.security.estimates", "mayo.analysis.estimates")
also_pickled_as("mayo.analysis.security.search_result", "mayo.analysis.search_result")
also_pickled_as("mayo.analysis.sweeps.result", "mayo.analysis.sweep_result")
