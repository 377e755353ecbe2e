"""Known answers: NIST's generator, response files, vectors, traces, and tests of others' code."""

from mayo.kat.checking import check
from mayo.kat.edge import edge_vectors
from mayo.kat.generating import generate, response_text
from mayo.kat.published import matches_published, published_digests
from mayo.kat.reading import read_records
from mayo.kat.records import Inputs, Record, standard_inputs, standard_requests
from mayo.kat.report import Mismatch, Report
from mayo.kat.testing.examining import examine
from mayo.kat.testing.report import Examination
from mayo.kat.traces import trace, trace_verification
from mayo.primitives.drbg import Drbg

__all__ = [
    "Drbg",
    "Examination",
    "Inputs",
    "Mismatch",
    "Record",
    "Report",
    "check",
    "edge_vectors",
    "examine",
    "generate",
    "matches_published",
    "published_digests",
    "read_records",
    "response_text",
    "standard_inputs",
    "standard_requests",
    "trace",
    "trace_verification",
]
