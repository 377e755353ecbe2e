"""The memory in which the kernels work, and the record of sizes and addresses at its start.

All overruns that the kernels document end in the slack after an area, which nothing reads as
data. One thread uses a workspace at a time.
"""

from dataclasses import astuple, dataclass

import numpy as np

from mayo.backends.cpu import bitslicing
from mayo.backends.cpu.factors import factors_bytes
from mayo.backends.cpu.field import TABLE_BYTES
from mayo.backends.cpu.products import PANEL_BYTES
from mayo.params import Params
from mayo.primitives import aes, keccak
from mayo.primitives.jit import Address
from mayo.primitives.vector import WIDTH
from mayo.primitives.workspace import Memory, record_at, record_bytes, round_up

_SLACK = 2 * WIDTH
CLOCK_SLOTS = 16
RECORD_SLOTS = 5
PK_SEED_BYTES = 16


@dataclass(frozen=True)
class Fields:
    """What a kernel sees as ``w``."""

    n: int
    m: int
    o: int
    k: int
    v: int
    o_pairs: int
    k_pairs: int
    unknown_pairs: int
    bitsliced: int
    linear_term: int
    taps: int  # the non-zero coefficients of f's tail
    tail_degree: int
    top_exponent: int
    m_bytes: int
    v_bytes: int
    r_bytes: int
    O_bytes: int
    P1_bytes: int
    P2_bytes: int
    P3_bytes: int
    salt_bytes: int
    digest_bytes: int
    signature_bytes: int
    sliced_gap: int  # bitsliced m-vectors are put this far after where they belong once converted
    ST_P_stride: int
    ST_P_S_stride: int
    poly_stride: int
    excess_stride: int
    row_stride: int

    # Offsets in an expanded key, which starts with P1 and P2.
    key_seed: int
    key_hashed: int  # the public seed, then O, packed
    key_O: int  # one element a byte
    key_O_factors: int
    key_B: int  # P1^T O + P2

    # Constants.
    zeros: Address
    schedule: Address
    f_exponents: Address
    f_coefficients: Address
    unknowns_mask: Address  # in a packed equation, the low bit of each unknown's entry
    # Public scratch.
    clock: Address
    records: Address
    f_tables: Address
    aes_scratch: Address
    target: Address  # t, then round 3's key and IV
    linear: Address  # lambda
    encoded: Address
    key: Address  # for a compact key; what follows its P1 and P2 is the first secret scratch
    # Secret scratch, with what key generation needs first.
    sponge: Address
    pairs: Address
    ST_P: Address  # S is any of O, V and the signature's vectors
    ST_P_S: Address  # and other small products: o x o, k x k or o x k m-vectors
    keygen_end: Address
    transcript: Address  # digest, salt, seed, ctr
    packed: Address  # V and r, or s
    elements: Address  # the same, one a byte
    factors: Address
    PT_S: Address
    M: Address  # V^T L, with the stride of ST_P_S
    terms: Address  # the polynomials that whipping adds up
    excess: Address  # their coefficients beyond the mth
    system: Address
    row: Address  # the pivot's, and its column
    column: Address
    places: Address  # for each equation, a mask of its pivot
    row_tables: Address
    x: Address
    end: Address


fields_at = record_at(Fields)


class _Areas(dict[str, int]):
    """Offsets by name, handed out in order."""

    size = 0

    def add(self, name: str, length: int, *, zeros_before: int = 0) -> None:
        self[name] = self.size + round_up(zeros_before, 64)
        self.size = self[name] + round_up(length + _SLACK, 64)


class Layout:
    """The sizes for one parameter set, from which workspaces are made."""

    def __init__(self, p: Params) -> None:
        self.params = p
        self.tail = [(exponent, c) for exponent, c in enumerate(p.f_tail) if c]
        self.sizes = self._sizes()
        key = self._key_areas()
        self.public_key_size, self.secret_key_size = key["key_seed"], key.size
        self.sizes |= {name: offset for name, offset in key.items() if name != "P"}
        self.areas = self._workspace_areas()

    def fields(self, workspace: Address) -> Fields:
        addresses = {name: workspace + x for name, x in self.areas.items() if name != "fields"}
        return Fields(**self.sizes, **addresses)

    def _sizes(self) -> dict[str, int]:
        p = self.params
        copied = "n m o k v m_bytes v_bytes r_bytes O_bytes P1_bytes P2_bytes P3_bytes linear_term"
        copied += " salt_bytes digest_bytes signature_bytes"
        o_pairs, bitsliced = (p.o + 1) // 2, p.encoding == "bitsliced"
        tail_degree, top_exponent = len(p.f_tail) - 1, max(map(max, p.schedule))
        poly_stride = round_up(p.m + top_exponent, 2 * WIDTH)
        return {name: int(getattr(p, name)) for name in copied.split()} | {
            "o_pairs": o_pairs,
            "k_pairs": (p.k + 1) // 2,
            "unknown_pairs": p.k * o_pairs,
            "bitsliced": bitsliced,
            "taps": len(self.tail),
            "tail_degree": tail_degree,
            "top_exponent": top_exponent,
            "sliced_gap": round_up(bitslicing.reach(p.m_bytes), 64) * bitsliced,
            # An odd number of cache lines, so that a panel's sums do not meet in one cache set.
            "ST_P_stride": round_up(p.n * p.m_bytes + PANEL_BYTES, 64) | 64,
            "ST_P_S_stride": round_up(max(p.k * p.m_bytes, p.o * p.m_bytes, p.v_bytes), 128) | 64,
            "poly_stride": poly_stride,
            "excess_stride": round_up(top_exponent + tail_degree, WIDTH)
            + round_up(tail_degree, WIDTH),
            "row_stride": round_up(p.k * o_pairs + 1, max(WIDTH, 16)),
        }

    def _keystream_room(self, length: int) -> int:
        return length + 2 * self.sizes["sliced_gap"] + max(aes.STEP, PANEL_BYTES)

    def _key_areas(self) -> _Areas:
        p, areas = self.params, _Areas()
        # A public key has P3 after P2, as a full o x o matrix.
        areas.add("P", self._keystream_room(p.P1_bytes + p.n * p.o * p.m_bytes))
        areas.add("key_seed", p.secret_key_bytes)
        areas.add("key_hashed", p.pk_seed_bytes + p.O_bytes)
        areas.add("key_O", p.v * p.o)
        areas.add("key_O_factors", factors_bytes(p.v, self.sizes["o_pairs"]))
        areas.add("key_B", p.P2_bytes)
        return areas

    def _workspace_areas(self) -> _Areas:
        p, s, areas = self.params, self.sizes, _Areas()
        most_pairs, polys = max(s["o_pairs"], s["k_pairs"]), s["unknown_pairs"] + 1
        areas.add("fields", record_bytes(Fields))
        areas.add("zeros", p.m_bytes)
        areas.add("schedule", 8 * p.k * p.k)
        areas.add("f_exponents", 8 * s["taps"])
        areas.add("f_coefficients", s["taps"])
        areas.add("unknowns_mask", s["row_stride"])
        areas.add("clock", 8 * CLOCK_SLOTS)
        areas.add("records", 8 * RECORD_SLOTS)
        areas.add("f_tables", (s["taps"] + 15) * TABLE_BYTES)
        areas.add("aes_scratch", aes.SCRATCH_BYTES)
        areas.add("target", p.m_bytes + 32)
        areas.add("linear", self._keystream_room(p.n * p.m_bytes) * p.linear_term)
        areas.add("encoded", p.P3_bytes + s["sliced_gap"])
        areas.add("key", self.secret_key_size)
        areas.add("sponge", keccak.SPONGE_BYTES)
        areas.add("pairs", max((p.n + 1) * most_pairs, p.o * p.v_bytes))
        areas.add("ST_P", 2 * most_pairs * s["ST_P_stride"])
        areas.add("ST_P_S", 2 * most_pairs * s["ST_P_S_stride"])
        areas.add("keygen_end", 0)
        areas.add("transcript", p.digest_bytes + 2 * p.salt_bytes + 1)
        areas.add("packed", max(p.k * p.v_bytes + p.r_bytes, p.signature_bytes))
        areas.add("elements", p.k * (p.n + 2) + 2)
        areas.add("factors", factors_bytes(p.n, s["k_pairs"]))
        areas.add("PT_S", p.n * p.k * p.m_bytes)
        areas.add("M", 2 * s["k_pairs"] * s["ST_P_S_stride"])
        areas.add("terms", polys * s["poly_stride"] + 192, zeros_before=s["top_exponent"])
        areas.add("excess", polys * s["excess_stride"], zeros_before=s["tail_degree"])
        areas.add("system", (polys + 7) * s["poly_stride"] + s["tail_degree"])
        areas.add("row", s["row_stride"])
        areas.add("column", p.m)
        areas.add("places", max(p.m, 2) * s["row_stride"])
        areas.add("row_tables", (polys + 15) * TABLE_BYTES)
        areas.add("x", s["row_stride"])
        areas.add("end", 0)
        return areas


class Workspace(Memory):
    def __init__(self, layout: Layout) -> None:
        super().__init__(layout.areas.size)
        w = self.fields = layout.fields(self.address)
        self.put(self.address, astuple(w), np.int64)
        self.put(w.schedule, layout.params.schedule, np.int64)
        self.put(w.f_exponents, [exponent for exponent, _ in layout.tail], np.int64)
        self.put(w.f_coefficients, [coefficient for _, coefficient in layout.tail], np.uint8)
        self.put(w.unknowns_mask, [0x11] * w.unknown_pairs, np.uint8)
