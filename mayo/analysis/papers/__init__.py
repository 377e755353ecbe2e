"""The five documents: their figures and formulas, our stored results, and the two side by side."""

from mayo._support.lazy import submodules

__getattr__, __dir__ = submodules(__name__)
