"""What both accelerators share: packets, options, running, Verilog and synthesis."""

from mayo.hw.host import reports
from mayo.hw.host.bound import BoundCore, bind, core_class
from mayo.hw.host.options import Option

__all__ = ["BoundCore", "Option", "bind", "core_class", "reports"]
