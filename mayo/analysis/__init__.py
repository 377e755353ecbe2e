"""Attack costs, parameter search, sweeps of the accelerator, and the papers' tables."""

from mayo._support.lazy import submodules
from mayo.analysis.papers import published as published  # was a module of this package
from mayo.analysis.papers.claims import Claim, Finding
from mayo.analysis.papers.report import Reproduction, reproduce
from mayo.analysis.security.attacks import Attack, KnownAttack
from mayo.analysis.security.candidates import Candidate
from mayo.analysis.security.estimates import Estimate, arm_paper_sizes, estimate
from mayo.analysis.security.search_result import SearchResult
from mayo.analysis.security.searching import search
from mayo.analysis.security.second_opinion import cross_check
from mayo.analysis.security.systems import PublicSystem, public_system
from mayo.analysis.sweeps.result import Sweep, SweepPoint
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

__getattr__, __dir__ = submodules(__name__)
