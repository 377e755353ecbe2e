"""The memory in which the kernels work, and the record of sizes and addresses at its start.

All overruns that the kernels document end in the slack after an area, which nothing reads as
data. One thread uses a workspace at a time.
"""

from dataclasses import astuple, dataclass

import numpy as np

from mayo.backends.cpu import bitslicing
from mayo.backends.cpu.factors import ROWS_A_STEP, factors_bytes
from mayo.backends.cpu.field import CONSTANT_BYTES, TABLE_BYTES, constant_bytes
from mayo.params import Params
from mayo.primitives import aes, keccak
from mayo.primitives.cpu import PATH
from mayo.primitives.jit import Address
from mayo.primitives.vector import WIDTH
from mayo.primitives.workspace import Memory, record_at, record_bytes, round_up

_SLACK = 2 * WIDTH
CLOCK_SLOTS = 16
RECORD_SLOTS = 5
PK_SEED_BYTES = 16

CAN_STREAM = PATH.aes != "tables"  # AES by tables is only fast on long runs of blocks
WINDOW_STRIDE = 2 * WIDTH  # a row's part of a panel, and the rest of its last vector of keystream
STREAM_REACH = 3 * WIDTH  # how far past P1 the window may take keystream
STREAM_ROW_BYTES = 16  # two words, as _stream_rows gives them
STRIP_BYTES = 256  # how much of each row of S^T P1 is transposed at a time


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
    streamed: int  # see streams_P1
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
    strip_stride: int
    ST_P_stride: int
    ST_P_S_stride: int
    poly_stride: int
    excess_stride: int
    row_stride: int

    # Offsets in an expanded secret key. The workspace's own has no panels.
    key_seed: int
    key_hashed: int  # the public seed, then O, packed
    key_O: int  # one element a byte
    key_O_factors: int
    key_B: int  # P1^T O + P2
    key_panels: int  # P1
    # An expanded public key starts with P2 above P3, as one full n x o matrix.
    public_key_panels: int

    # Constants.
    zeros: Address
    schedule: Address
    value_exponents: Address  # 0 for t, then the schedule's upper triangle
    f_exponents: Address
    f_coefficients: Address
    unknowns_mask: Address  # in a packed equation, the low bit of each unknown's entry
    stream_rows: Address  # where each row of P1 is in the keystream, and in the window
    # Public scratch.
    clock: Address
    records: Address
    aes_scratch: Address
    window: Address  # a panel of P1
    target: Address  # t, then round 3's key and IV
    linear: Address  # lambda
    P: Address  # P1, P2 and P3, as far as they are stored
    # Secret scratch, with what key generation needs first.
    key: Address  # the expansion of a compact secret key
    sponge: Address
    pairs: Address
    O_strip: Address  # of O^T P1
    ST_P_S: Address  # and other small products: o x o, k x k or o x k m-vectors
    P3: Address  # before it is encoded
    keygen_end: Address
    S_strip: Address  # of S^T P1, where S is V or the signature's vectors
    transcript: Address  # digest, salt, seed, ctr
    packed: Address  # V and r, or s
    elements: Address  # the same, one a byte
    factors: Address
    PT_S: Address  # or S^T P, with ST_P_stride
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


def streams_P1(p: Params) -> bool:
    """Return whether a compact key's P1 is made as it is multiplied, and never stored.

    Round 1's is stored, since its m-vectors must be whole to be converted from bit planes.
    """
    return CAN_STREAM and p.encoding != "bitsliced"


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
        key = self._secret_key_areas()
        self.sizes |= key
        self.secret_key_size = key.size
        self.sizes["public_key_panels"] = round_up(self._P2_above_P3_room(), 64)
        self.public_key_size = self.sizes["public_key_panels"] + self._panels_bytes()
        self.areas = self._workspace_areas()

    def fields(self, workspace: Address) -> Fields:
        addresses = {name: workspace + offset for name, offset in self.areas.items()}
        del addresses["fields"]
        return Fields(**self.sizes, **addresses)

    def _sizes(self) -> dict[str, int]:
        p = self.params
        copied = "n m o k v m_bytes v_bytes r_bytes O_bytes P1_bytes P2_bytes P3_bytes linear_term"
        copied += " salt_bytes digest_bytes signature_bytes"
        o_pairs, bitsliced = (p.o + 1) // 2, p.encoding == "bitsliced"
        tail_degree, top_exponent = len(p.f_tail) - 1, max(map(max, p.schedule))
        poly_stride = round_up(p.m + top_exponent, WIDTH)
        small_row = max(p.k * p.m_bytes + WIDTH, p.o * p.m_bytes, p.v_bytes)
        return {name: int(getattr(p, name)) for name in copied.split()} | {
            "o_pairs": o_pairs,
            "k_pairs": (p.k + 1) // 2,
            "unknown_pairs": p.k * o_pairs,
            "bitsliced": bitsliced,
            "streamed": streams_P1(p),
            "taps": len(self.tail),
            "tail_degree": tail_degree,
            "top_exponent": top_exponent,
            "sliced_gap": round_up(bitslicing.reach(p.m_bytes), 64) if bitsliced else 0,
            # An odd number of cache lines, so that a panel's sums do not meet in one cache set.
            "strip_stride": round_up(STRIP_BYTES + p.m_bytes, 64) | 64,
            "ST_P_stride": round_up((p.n + ROWS_A_STEP) * p.m_bytes + WIDTH, 64) | 64,
            "ST_P_S_stride": round_up(small_row, 64) | 64,
            "poly_stride": poly_stride,
            "excess_stride": round_up(top_exponent + tail_degree, WIDTH)
            + round_up(tail_degree, WIDTH),
            "row_stride": round_up(p.k * o_pairs + 1, max(WIDTH, 16)),
        }

    def _keystream_room(self, length: int) -> int:
        return length + 2 * self.sizes["sliced_gap"] + aes.STEP

    def _P2_above_P3_room(self) -> int:
        p = self.params
        return (p.n + ROWS_A_STEP) * p.o * p.m_bytes + WIDTH

    def _panels_bytes(self) -> int:
        """Bound P1's size as panels: a row is in each from its step's first row's start on."""
        p = self.params
        steps = range(0, p.v, ROWS_A_STEP)
        return sum(ROWS_A_STEP * ((p.v - row) * p.m_bytes + 2 * WIDTH) for row in steps)

    def _secret_key_areas(self) -> _Areas:
        p, areas = self.params, _Areas()
        areas.add("key_seed", p.secret_key_bytes)
        areas.add("key_hashed", p.pk_seed_bytes + p.O_bytes)
        areas.add("key_O", p.v * p.o)
        areas.add("key_O_factors", factors_bytes(p.v, self.sizes["o_pairs"]))
        # B is placed as P2 is in the keystream, so that whole steps of AES can be added to it.
        B_room = (p.v + ROWS_A_STEP) * p.o * p.m_bytes + self.sizes["sliced_gap"] + aes.STEP
        areas.add("key_B", p.P1_bytes % aes.STEP + B_room)
        areas["key_B"] += p.P1_bytes % aes.STEP
        areas.add("key_panels", self._panels_bytes())
        return areas

    def _workspace_areas(self) -> _Areas:
        p, s, areas = self.params, self.sizes, _Areas()
        most_pairs, polys = max(s["o_pairs"], s["k_pairs"]), s["unknown_pairs"] + 1
        values = 1 + p.k * (p.k + 1) // 2
        areas.add("fields", record_bytes(Fields))
        areas.add("zeros", p.m_bytes)
        areas.add("schedule", 8 * p.k * p.k)
        areas.add("value_exponents", 8 * values)
        areas.add("f_exponents", 8 * s["taps"])
        areas.add("f_coefficients", s["taps"] * CONSTANT_BYTES)
        areas.add("unknowns_mask", s["row_stride"])
        areas.add("stream_rows", (p.v + ROWS_A_STEP) * STREAM_ROW_BYTES)
        areas.add("clock", 8 * CLOCK_SLOTS)
        areas.add("records", 8 * RECORD_SLOTS)
        areas.add(
            "aes_scratch", aes.scratch_bytes(p.P1_bytes + p.n * (p.o + 1) * p.m_bytes + aes.STEP)
        )
        window = (p.v + ROWS_A_STEP) * WINDOW_STRIDE + p.v * p.m_bytes
        areas.add("window", window, zeros_before=WIDTH)
        areas.add("target", p.m_bytes + 32)
        areas.add("linear", self._keystream_room(p.n * p.m_bytes) if p.linear_term else 0)
        areas.add("P", self._keystream_room(p.P1_bytes + self._P2_above_P3_room()))
        areas.add("key", s["key_panels"])
        areas.add("sponge", keccak.TOGETHER * keccak.SPONGE_BYTES)
        # Rows of scalars are written eight at a time.
        areas.add("pairs", max((p.n + 8) * most_pairs, (p.o + 8) * p.v_bytes))
        areas.add("O_strip", 2 * s["o_pairs"] * s["strip_stride"] + p.v * p.m_bytes)
        areas.add("ST_P_S", 2 * most_pairs * s["ST_P_S_stride"])
        areas.add("P3", p.P3_bytes + 2 * s["sliced_gap"])
        areas.add("keygen_end", 0)
        areas.add("S_strip", 2 * s["k_pairs"] * s["strip_stride"] + p.v * p.m_bytes)
        areas.add("transcript", p.digest_bytes + 2 * p.salt_bytes + 1)
        areas.add("packed", max(p.k * p.v_bytes + p.r_bytes, p.signature_bytes))
        areas.add("elements", p.k * (p.n + 2) + 2)
        areas.add("factors", factors_bytes(p.n, s["k_pairs"]))
        areas.add("PT_S", 2 * s["k_pairs"] * s["ST_P_stride"])
        terms = max(polys, values) * s["poly_stride"] + bitslicing.SPILLED_ZEROS
        areas.add("M", 2 * s["k_pairs"] * s["ST_P_S_stride"])
        areas.add("terms", terms, zeros_before=s["top_exponent"])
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
        self.public_key = bytearray(layout.params.public_key_bytes)  # a single key's, to copy out
        w = self.fields = layout.fields(self.address)
        self.put(self.address, astuple(w), np.int64)
        self.put(w.schedule, layout.params.schedule, np.int64)
        upper = [z for i, row in enumerate(layout.params.schedule) for z in row[i:]]
        self.put(w.value_exponents, [0, *upper], np.int64)
        self.put(w.f_exponents, [exponent for exponent, _ in layout.tail], np.int64)
        self.put(w.f_coefficients, [list(constant_bytes(c)) for _, c in layout.tail], np.uint8)
        self.put(w.unknowns_mask, [0x11] * w.unknown_pairs, np.uint8)
        self.put(w.stream_rows, _stream_rows(w), np.int64)


def _stream_rows(w: Fields) -> list[tuple[int, int]]:
    """Return each row's first vector of keystream, and the offset in the window that it goes to.

    A row is taken to start at column 0, in the row above. Rows past the last repeat the first.
    """
    starts = [0] * (w.v + ROWS_A_STEP)
    for row in range(1, w.v):
        starts[row] = starts[row - 1] + (w.v - row) * w.m_bytes
    return [
        (start - start % WIDTH, row * WINDOW_STRIDE - start % WIDTH)
        for row, start in enumerate(starts)
    ]
