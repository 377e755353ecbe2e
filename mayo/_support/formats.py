"""The name and the version that head every document that the toolkit writes."""

from collections.abc import Mapping
from typing import Any, NamedTuple, TypeAlias

from mayo._support.inputs import brief
from mayo.errors import InvalidValue

Document: TypeAlias = dict[str, Any]
"""A JSON object."""


class Format(NamedTuple):
    """A kind of document, such as "mayo-estimate", and the version of it that is written now."""

    name: str
    version: int = 1

    def document(self, fields: Mapping[str, object]) -> Document:
        """Return the fields after this format's header."""
        return {"format": self.name, "version": self.version, **fields}

    def matches(self, document: Mapping[str, object]) -> bool:
        """Return whether a document says that it has this format, in any version."""
        return document.get("format") == self.name

    def check_version(self, version: object) -> int:
        """Return a document's version, or refuse one that this release cannot read."""
        if type(version) is not int or not 1 <= version <= self.version:
            raise InvalidValue(
                f"this {self.name} file is in format version {brief(version)}, and this release "
                f"reads up to version {self.version}: a newer mayo-toolkit may read it"
            )
        return version
