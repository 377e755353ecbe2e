"""What Python does with any core: options, packets, sessions, the flows and reports.

From the bottom up: a ``Blueprint`` is what follows from a configuration, a ``BaseDevice`` a core in
a running simulation, a ``BaseAccelerator`` a core as users hold it, and a ``BoundCore`` such a core
with one of its sets.
"""

from mayo.hw.host import reports
from mayo.hw.host.accelerator import BoundCore
from mayo.hw.host.bound import bind, core_class
from mayo.hw.host.options import Option

__all__ = ["BoundCore", "Option", "bind", "core_class", "reports"]
