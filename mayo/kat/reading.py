"""Reading a file of requests, responses or vectors, in whichever layout."""

from collections.abc import Generator, Iterator

from mayo._support.files import blaming
from mayo._support.formats import Document
from mayo.errors import InvalidValue
from mayo.kat import wycheproof
from mayo.kat.opening import Source, opened, source_name
from mayo.kat.parsing import Located, json_records, parse_records
from mayo.kat.records import RECORDS_FORMAT, Record
from mayo.kat.vectors import EDGE_FORMAT, Vectors, edge_cases


def _vectors(document: Document) -> Vectors:
    if "testGroups" in document:
        vectors = Vectors(str(document.get("algorithm")), wycheproof.read_cases(document))
    elif EDGE_FORMAT.matches(document):
        vectors = Vectors(str(document.get("set")), list(edge_cases(document)))
    else:
        raise InvalidValue("this JSON holds neither records, edge vectors nor Wycheproof's tests")
    if not vectors.cases:
        raise InvalidValue("the file is empty: it has no case")
    return vectors


def read_items(source: Source, progress: bool = False) -> Generator[Located | Vectors, None, None]:
    """Yield the file's records, or its vectors as one item."""
    with opened(source, progress=progress) as contents:
        if not isinstance(contents, dict):
            yield from parse_records(contents)
        elif RECORDS_FORMAT.matches(contents):
            yield from json_records(contents)
        else:
            yield _vectors(contents)


def only_records(items: Iterator[Located | Vectors]) -> Iterator[Located]:
    for item in items:
        if isinstance(item, Vectors):
            raise InvalidValue("this file holds vectors, where NIST's records are needed")
        yield item


def read_records(source: Source, *, progress: bool = False) -> Iterator[Record]:
    """Yield the records of a request or response file, given as a path or a binary file."""
    with blaming(source_name(source)):
        for located in only_records(read_items(source, progress)):
            yield located.record
