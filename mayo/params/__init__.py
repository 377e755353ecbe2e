"""MAYO's parameter sets."""

from mayo.params.params import Params
from mayo.params.schedules import find_schedule

__all__ = ["Params", "find_schedule"]
