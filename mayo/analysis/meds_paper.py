"""The studies of ``mayo hw meds``, as functions. They are defined in ``papers.meds_paper``."""

from mayo.analysis.papers.meds_paper import (
    Study,
    cycles,
    joint_blocks,
    joint_core,
    sharing,
    speed_against_resources,
    stages,
)

__all__ = [
    "Study",
    "cycles",
    "joint_blocks",
    "joint_core",
    "sharing",
    "speed_against_resources",
    "stages",
]
