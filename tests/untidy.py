"""Files as people and their editors save them, and as accidents leave them."""

import re

from hypothesis import strategies as st

# Each turns a clean text into bytes that must be read the same.
SAVED_AS = {
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "cr": lambda text: text.replace("\n", "\r").encode(),
    "bom": lambda text: text.encode("utf-8-sig"),
    "utf-16": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "utf-16-be": lambda text: ("\ufeff" + text).encode("utf-16-be"),
    "utf-16-unmarked": lambda text: text.encode("utf-16-le"),
    "utf-32": lambda text: text.encode("utf-32"),
    "spaces": lambda text: text.replace(" = ", "\t =  ").replace("\n", " \n  ").encode(),
    "no-spaces": lambda text: text.replace(" = ", "=").encode(),
    "no-break-spaces": lambda text: text.replace(" = ", "\xa0=\xa0").encode(),
    "blank-lines": lambda text: ("\n" + text.replace("\n", "\n\n")).encode(),
    "comments": lambda text: ("# mine\n" + text.replace("\n", "\n# a = note\n")).encode(),
    "latin-1-comment": lambda text: ("# cl\xe9\n" + text).encode("latin-1"),
    "no-header": lambda text: re.sub(r"\A#.*\n", "", text).encode(),
    "no-final-newline": lambda text: text.rstrip().encode(),
    "dos-end-mark": lambda text: text.encode() + b"\x1a",
    "lower-case-hex": lambda text: re.sub(r"= \w+", lambda m: m[0].lower(), text).encode(),
}

_PIECES = [b"", b"\n", b"=", b"#", b"0", b"-", b"{", b"\0", b"\xff", b"9" * 30, "²".encode()]


@st.composite
def damaged(draw, original):
    """``original`` with up to three stretches replaced, mostly near its start."""
    data = bytearray(original)
    for _ in range(draw(st.integers(1, 3))):
        start = draw(st.integers(0, min(40, len(data))) | st.integers(0, len(data)))
        length = draw(st.sampled_from([0, 1, 1, 2, 10, len(data)]))
        data[start : start + length] = draw(st.sampled_from(_PIECES) | st.binary(max_size=3))
    return bytes(data)
