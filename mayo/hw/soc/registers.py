"""The register map, from which the wrappers' decoding, the C header and its page are made."""

from itertools import accumulate
from typing import Literal, NamedTuple

ADDRESS_BITS = 8
WORD_BYTES = 4
WORD_BITS = 8 * WORD_BYTES
PHASE_BITS = 8  # enough for the phase port of any core
QUEUE_WORDS = 64  # nearly two blocks of SHAKE256, and the depth of the smallest RAMs made of LUTs
FETCH_BITS = 24  # of the number of words in one fetch
BUSES = ("axil", "wishbone")


class Field(NamedTuple):
    """Some bits of a register."""

    name: str
    width: int
    meaning: str

    def mask(self, low: int) -> int:
        """Return the field's bits in its register, given the lowest of them."""
        return (1 << self.width) - 1 << low


class Register(NamedTuple):
    """32 bits, whose ``fields`` lie side by side from bit 0. With none, it is one whole word."""

    name: str
    offset: int
    access: Literal["r", "w", "rw"]
    meaning: str
    fields: tuple[Field, ...] = ()

    def places(self) -> list[tuple[int, Field]]:
        """Return each field with its lowest bit."""
        lows = accumulate((field.width for field in self.fields), initial=0)
        return list(zip(lows, self.fields, strict=False))


_EVENTS = (
    Field("writable", 1, "REQUEST or TAIL can be written"),
    Field("readable", 1, "RESPONSE can be read"),
    Field("error", 1, "an access has been refused"),
)
ID = Register("id", 0x00, "r", "A digest of the sets and commands, which the driver checks")
STATUS = Register(
    "status",
    0x04,
    "r",
    "What the core can do now",
    (
        *_EVENTS,
        Field("pending", 1, "a request has been begun, and its response not read to the end"),
        Field("last", 1, "the word in RESPONSE is the response's last"),
        Field("bytes", 3, "how many of that word's bytes count: 1 to 4, or 0 after a fault"),
        Field("phase", PHASE_BITS, "the core's phase port"),
        Field("room", 8, "so many words can be written to REQUEST without asking again"),
        Field("master", 1, "the wrapper has a read master, and so ADDRESS and FETCH"),
        Field("fetch_error", 1, "the last request was ended by a bus error in a fetch"),
        Field("overrun", 1, "the last request was ended by a fetch past its stated length"),
        Field("locked", 1, "a key slot is locked, so only the rst port resets the core"),
    ),
)
CONTROL = Register(
    "control",
    0x08,
    "w",
    "A bit that is written as 1 acts once",
    (
        Field("reset", 1, "drop any request and, unless one is locked, empty every key slot"),
        Field("clear", 1, "clear the error bit of STATUS"),
    ),
)
INTERRUPTS = Register(
    "interrupts", 0x0C, "rw", "irq is high while a bit is set both here and in STATUS", _EVENTS
)
REQUEST = Register("request", 0x10, "w", "The request's next 4 bytes, the first of them lowest")
TAIL = Register(
    "tail",
    0x14,
    "w",
    "Ends the request. The next one can begin once the response has been read.",
    (Field("data", 24, "its last bytes"), Field("bytes", 2, "how many they are, 0 to 3")),
)
RESPONSE = Register("response", 0x18, "r", "The response's next 4 bytes. Reading takes them.")
ADDRESS = Register(
    "address", 0x1C, "w", "The byte of memory at which a fetch begins. Write it before each."
)
FETCH = Register(
    "fetch",
    0x20,
    "w",
    "Has the master add words from ADDRESS to the request. `writable` is low until it is done.",
    (Field("words", FETCH_BITS, "how many. A write with a higher bit set is refused."),),
)
MASTER_REGISTERS = (ADDRESS, FETCH)
REGISTERS = (ID, STATUS, CONTROL, INTERRUPTS, REQUEST, TAIL, RESPONSE, *MASTER_REGISTERS)


def table() -> str:
    """Return the map as a Markdown table."""
    rows = ["| Offset | Register | Access | Bits | Meaning |", "|---|---|---|---|---|"]
    for register in REGISTERS:
        title = f"0x{register.offset:02X} | `{register.name.upper()}`"
        rows.append(f"| {title} | {register.access} | | {register.meaning} |")
        for low, field in register.places():
            bits = f"{low + field.width - 1}:{low}" if field.width > 1 else low
            rows.append(f"| | | | {bits} | `{field.name}`: {field.meaning} |")
    return "\n".join(rows) + "\n"
