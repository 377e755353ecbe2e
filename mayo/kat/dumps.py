"""Reading the values that somebody's own program printed, among its other output."""

import re
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, field
from itertools import islice

from mayo._support.files import blaming
from mayo._support.formats import Document
from mayo._support.text import parse_hex, without_colours
from mayo.errors import InvalidValue
from mayo.kat.opening import Source, opened, source_name
from mayo.kat.traces import flattened

_MAX_CHARACTERS = 16 * 2**20
_MAX_LINES = 500_000
_MAX_VALUES = 200_000

_DIGIT = "[0-9a-fA-F]"
_COMMENT = re.compile(r"^\s*;.*|(?:^|(?<=\s))(?:#(?!\d)|//).*|/\*.{0,200}?\*/")
_SHAPE_COMMENT = re.compile(r"# \S+: [0-9 x]+elements")  # as in our own trace
# "[DEBUG] " or "sign.c:120: ", as a logger starts a line.
_LOG_TAG = r"\[(?:(?!: |[A-Za-z] )[^\[\]=]){0,60}\]"  # but not "[y: 00]", which may be a value
_SOURCE_LINE = r"\S{1,200}\.(?:[chS]|cc|[ch]pp|rs|go|py|s?v|vhdl?):[0-9]+\b:?"
_LOG_PREFIX = re.compile(rf"^(?:(?:{_LOG_TAG}|{_SOURCE_LINE})\s*(?=[\w\[]))+")
_CTR = re.compile(r"[(\[]?\bctr\b\s?[=:]?\s{0,9}([0-9]{1,3})\b[)\],]?", re.IGNORECASE)
# "(3 bytes)", "(len=3)", "(6 x 2)", "(packed)", "[3 bytes]" or "len=3:", beside a name or a value.
_REMARK = re.compile(
    r"\((?:(?:len|length|size|bytes) ?[=:]? ?)?[0-9]{1,9}(?: ?x ?[0-9]{1,9}){0,3}[a-z ]{0,20}\)"
    r"|(?<=\w) ?\([a-z ,]{0,60}\)(?= ?[=:])|\[[0-9]{1,9} [a-z]{3,20}\]"
    r"|(?<=\w )len(?:gth)? ?= ?[0-9]{1,9}(?= ?:)",
    re.IGNORECASE,
)
_NAME = r"(?P<name>[A-Za-z_]\w{0,63})(?P<index>(?:\[[\w /+*-]{0,30}\]){0,4})"
# A name and its sign. Hex is no name: neither AB in AB:CD, nor ABCD.
_LABEL = re.compile(
    rf"(?<!\w)(?!{_DIGIT}{{2}}:\w|{_DIGIT}{{4,}}\b){_NAME}\"?\s{{0,80}}(?:=>|:=|==?|:|->\s)"
)
_LABEL_WITHOUT_SIGN = re.compile(rf"{_NAME}(?:\s|$)")
# "--- y ---" above a value, and "[y]" at the end of a logger's prefix.
_BANNER = re.compile(r"[-=*]{2,80} ?([A-Za-z_]\w{0,63}) ?[-=*]{2,80}")
_LAST_TAG = re.compile(r"\[([A-Za-z_]\w{0,63})\]\s*$")
_ONE_LETTER_LABEL = re.compile(r"[A-Za-z]\s*[\[:]|A$")  # which would pass for a hex digit
_OFFSET = re.compile(rf"(?:0x)?({_DIGIT}{{3,8}})(:\s|\s\s|\s-\s|$)")
_PUNCTUATION = str.maketrans(dict.fromkeys(",:;{}[]\"'\\\t\xa0u", " "))  # u ends C's 0x1fu
# The b of Python's b'..', and the b and d of Verilog's 8'd12, are no digits.
_MISPLACED = re.compile(r"""[0-9a-f]0x|(?<![0-9a-f])u|u\w|^\s*b['"]|[0-9]'[bd]""")
_HEX_RUN = re.compile(rf"0x{_DIGIT}|\b{_DIGIT}{{4,}}\b|(?:\b{_DIGIT}{{1,2}}[\s,:]{{1,3}}){{2}}")


def hex_words(text: str) -> str | None:
    """Return the text as lower-case hex words between spaces, or None if it holds anything else."""
    text = text.lower()
    words = text.replace("0x", " ").replace("\\x", " ").translate(_PUNCTUATION)
    return None if _MISPLACED.search(text) or re.search("[^0-9a-f ]", words) else words


def digit_count(text: str) -> int:
    """Return the number of digits in hex text."""
    words = hex_words(text) or ""
    return len(words) - words.count(" ")


@dataclass(slots=True)
class Dumped:
    """A value in a dump, or text that may hold one. Then its name is empty."""

    name: str
    index: str  # such as "[3]"
    before: str  # the other words of its label
    ctr: int | None  # as the dump last gave it
    line: int  # 0 in JSON
    pieces: list[str]  # its text on each line
    is_guess: bool = False  # its name is a tag or a banner, which need not be that of a value

    @property
    def text(self) -> str:
        return " ".join(self.pieces).strip()

    @property
    def has_hex(self) -> bool:
        """Whether its text is hex, or has in it what looks like a value."""
        words = hex_words(self.text)
        return bool(_HEX_RUN.search(self.text) if words is None else words.strip())


@dataclass
class Dump:
    """``skipped`` has the numbers of the lines with no value, or with one in a comment."""

    values: list[Dumped] = field(default_factory=list)
    skipped: list[int] = field(default_factory=list)

    def _stated(self) -> Iterator[Dumped]:
        """Yield the values, without the banners that have nothing below them."""
        return (value for value in self.values if value.has_hex or not value.is_guess)

    @property
    def set_name(self) -> str | None:
        names = (value.text.lower() for value in self._stated() if value.name.lower() == "set")
        return next(names, None)

    def inputs(self, names: Collection[str]) -> dict[str, bytes]:
        """Return the values with these names, which are the inputs of the dumped operation."""
        return {
            name: parse_hex(hex_words(value.text) or value.text, f"the dump's {name}")
            for value in self._stated()
            if (name := value.name.lower()) in names
        }


class _TextReader:
    """Takes a dump line by line. It knows no names, since the trace depends on what it reads."""

    def __init__(self) -> None:
        self.dump = Dump()
        self._ctr: int | None = None
        self._open: Dumped | None = None  # the value that a line of bare hex would continue
        self._open_digits, self._has_offsets = 0, False
        self._tag: str | None = None  # of the last line

    def add_line(self, number: int, line: str) -> None:
        printed = without_colours(line)
        line = _COMMENT.sub(" ", printed).strip()
        if not line and _HEX_RUN.search(printed) and not _SHAPE_COMMENT.match(printed):
            self.dump.skipped.append(number)
        if ctr := _CTR.search(line):
            self._ctr, self._open = int(ctr[1]), None
            line = _CTR.sub(" ", line)
        tag, line = _without_log_prefix(line)
        if line := _REMARK.sub(" ", line).strip():
            self._add_text(number, line, tag)
            self._tag = tag

    def _add_text(self, number: int, line: str, tag: str | None) -> None:
        if (bare := self._bare_hex(line)) is not None:
            # The rows of one value have one tag, so another tag starts another value.
            if tag and (self._open is None or (self._open_digits and tag != self._tag)):
                self._start(number, tag, is_guess=True)
            elif self._open is None:
                self._start(number)
            self._continue(bare)
        elif banner := _BANNER.fullmatch(line):
            self._start(number, banner[1], is_guess=True)
        elif labels := list(islice(_LABEL.finditer(line), _MAX_VALUES)):
            self._add_labelled(number, line, labels)
        elif (label := _LABEL_WITHOUT_SIGN.match(line)) and _is_hex(line[label.end() :]):
            self._add_labelled(number, line, [label])
        elif _HEX_RUN.search(line):
            self._add_unlabelled(number, line)
        else:
            self.dump.skipped.append(number)
            self._open = None

    def _bare_hex(self, line: str) -> str | None:
        """Return a line that is only hex, without the offset and the characters of a hexdump."""
        offset = _OFFSET.match(line)
        if self._open and offset and (offset[2] or self._has_offsets):
            so_far, width = self._open_digits // 2, len(offset[1])
            if offset[1].lower() in (f"{so_far:0{width}x}", f"{so_far:0{width}}"):
                self._has_offsets = True
                row = line[offset.end() :].strip()
                if "-" in offset[2]:  # OpenSSL's BIO_dump also has a dash after the eighth byte
                    row = row.replace("-", " ", 1)
                columns = (row, row.partition("  |")[0], row.partition("  ")[0])
                return next(filter(_is_hex, columns), None)
        return line if _is_hex(line) and not _ONE_LETTER_LABEL.match(line) else None

    def _add_labelled(self, number: int, line: str, labels: list[re.Match[str]]) -> None:
        """Add each value of a line. It runs from its label to the next one."""
        head = line[: labels[0].start()]
        if _HEX_RUN.search(head) and not _is_hex(head):
            self._add_unlabelled(number, head)
        start = 0
        ends = [*(label.start() for label in labels[1:]), len(line)]
        for label, end in zip(labels, ends, strict=True):
            text = line[label.end() : end].strip()
            if not text and label is not labels[-1]:
                continue  # it is part of the next label, as in "sign: y = 00"
            self._start(number, label["name"], label["index"], line[start : label.start()])
            self._continue(text)
            # In "sign: y before: 00", the words after "sign:" are part of the next label.
            start = end if _is_hex(text) else label.end()

    def _add_unlabelled(self, number: int, text: str) -> None:
        self._start(number)
        self._continue(text)

    def _start(
        self, number: int, name: str = "", index: str = "", before: str = "", is_guess: bool = False
    ) -> None:
        if len(self.dump.values) >= _MAX_VALUES:
            raise InvalidValue(f"a dump may have {_MAX_VALUES:,} values (the limit), no more")
        self._open = Dumped(name, index, before, self._ctr, number, [], is_guess)
        self._open_digits, self._has_offsets = 0, False
        self.dump.values.append(self._open)

    def _continue(self, text: str) -> None:
        assert self._open is not None
        self._open.pieces.append(text)
        self._open_digits += digit_count(text)
        if not _is_hex(text):
            self._open = None


def _without_log_prefix(line: str) -> tuple[str | None, str]:
    """Return the word in brackets that ends a logger's prefix, if any, and the rest of the line."""
    if not (prefix := _LOG_PREFIX.match(line)):
        return None, line
    tag = _LAST_TAG.search(prefix[0])
    return tag[1] if tag else None, line[prefix.end() :]


def _is_hex(text: str) -> bool:
    return hex_words(text) is not None


def _from_text(lines: Iterable[tuple[int, str]]) -> Dump:
    reader, characters = _TextReader(), 0
    for number, line in lines:
        characters += len(line)
        if characters > _MAX_CHARACTERS or number > _MAX_LINES:
            raise InvalidValue(
                f"a dump may have {_MAX_LINES:,} lines and {_MAX_CHARACTERS:,} characters "
                "(the limits), no more"
            )
        reader.add_line(number, line)
    return reader.dump


def _from_json(document: Document) -> Iterator[Dumped]:
    try:
        values = {"set": document.get("set"), **document.get("values", document)}
        for name, ctr, value in flattened(values):
            text = value["packed"] if isinstance(value, dict) else value
            yield Dumped(name, "", "", ctr, 0, [text.lower()])
    except (AttributeError, KeyError, TypeError):
        raise InvalidValue("this JSON is not laid out as `kat trace --json` writes it") from None


def read_dump(source: Source) -> Dump:
    """Read a program's output, or a trace's JSON."""
    with blaming(source_name(source)), opened(source) as contents:
        if isinstance(contents, dict):
            return Dump(list(_from_json(contents)))
        return _from_text(contents)
