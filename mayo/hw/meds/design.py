"""The names that the first release's pickles of a MEDS core hold."""

from mayo.hw.meds.accelerator import _build
from mayo.hw.verilog.design import Design

_CompactDesign, _core = Design, _build
