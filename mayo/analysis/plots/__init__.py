"""Plots, each a function that returns a matplotlib figure."""

from mayo._support.lazy import submodules

__getattr__, __dir__ = submodules(__name__)
