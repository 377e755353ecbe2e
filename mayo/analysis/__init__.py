"""Attack costs, parameter search and sweeps of the accelerator."""

from mayo.analysis.candidates import Candidate
from mayo.analysis.estimates import Estimate, arm_paper_sizes, estimate
from mayo.analysis.exhaustive import search
from mayo.analysis.external import cross_check
from mayo.analysis.search_result import SearchResult
from mayo.analysis.sweep_result import Sweep, SweepPoint
from mayo.analysis.sweeping import sweep

__all__ = [
    "Candidate",
    "Estimate",
    "SearchResult",
    "Sweep",
    "SweepPoint",
    "arm_paper_sizes",
    "cross_check",
    "estimate",
    "search",
    "sweep",
]
