"""Known answers: NIST's generator, response files, and the published digests."""

from mayo.kat.drbg import Drbg
from mayo.kat.published import matches_published, published_digests
from mayo.kat.records import Inputs, Record, standard_inputs, standard_requests

__all__ = [
    "Drbg",
    "Inputs",
    "Record",
    "matches_published",
    "published_digests",
    "standard_inputs",
    "standard_requests",
]
