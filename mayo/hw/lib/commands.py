"""The commands and statuses of every core's packets. docs/hardware.md describes the packets."""

from enum import IntEnum

LENGTH_BITS = 48  # of the message's length, in a request's header


class Command(IntEnum):
    """The first byte of a request."""

    KEYGEN = 1
    SIGN = 2
    VERIFY = 3
    LOAD_KEY = 4
    GENERATE_KEY = 5
    SIGN_WITH_SLOT = 6
    ZEROISE = 7

    @classmethod
    def of(cls, operation: str) -> "Command":
        """Return the command of an operation, such as "sign"."""
        return cls[operation.upper()]

    @property
    def operation(self) -> str:
        """The name that the Python interface and the reports use, such as "sign"."""
        return self.name.lower()


WITH_MESSAGE = (Command.SIGN, Command.VERIFY, Command.SIGN_WITH_SLOT)
WITH_SLOT = (Command.LOAD_KEY, Command.GENERATE_KEY, Command.SIGN_WITH_SLOT, Command.ZEROISE)


class Status(IntEnum):
    """The first byte of a core's response."""

    OK = 0
    INVALID_SIGNATURE = 1
    SIGNING_FAILED = 2
    BAD_COMMAND = 3
    SHORT_PACKET = 4
    LONG_PACKET = 5
    BAD_KEY = 6
    EMPTY_SLOT = 7
    FAULT_DETECTED = 8
