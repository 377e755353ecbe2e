"""Attack costs and parameter search."""

from mayo.analysis.candidates import Candidate
from mayo.analysis.estimates import Estimate, arm_paper_sizes, estimate
from mayo.analysis.exhaustive import search
from mayo.analysis.external import cross_check
from mayo.analysis.search_result import SearchResult

__all__ = [
    "Candidate",
    "Estimate",
    "SearchResult",
    "arm_paper_sizes",
    "cross_check",
    "estimate",
    "search",
]
