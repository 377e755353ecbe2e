"""Controls for a notebook that redraw a picture: one for parameters, and one for the core."""

from mayo.analysis.plots.explorers.base import Explorer
from mayo.analysis.plots.explorers.cores import core
from mayo.analysis.plots.explorers.sets import parameters

__all__ = ["Explorer", "core", "parameters"]
