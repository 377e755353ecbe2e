"""MAYO's parameter sets."""

from mayo.params.params import Params

__all__ = ["Params"]
