"""Measurements of the firmware and the algorithms, as plain values.

Inputs are derived from ``seed``, so a study repeats exactly with the same compiler. Fields that
start with ``quoted`` are the ARM paper's; all others are measured here.
"""

from mayo.armv7m.images import compiler
from mayo.armv7m.studies.cortex_m4 import OperationCost, cycles, record
from mayo.armv7m.studies.costs import Cost, Table4Row, cost_by_m, measure, table_4
from mayo.armv7m.studies.counts import OperationCount, kernel_instructions, operation_counts
from mayo.armv7m.studies.signing import FailureRate, TraceComparison, compare_traces, failure_rate

__all__ = [
    "Cost",
    "FailureRate",
    "OperationCost",
    "OperationCount",
    "Table4Row",
    "TraceComparison",
    "compare_traces",
    "compiler",
    "cost_by_m",
    "cycles",
    "failure_rate",
    "kernel_instructions",
    "measure",
    "operation_counts",
    "record",
    "table_4",
]
