"""The commands and statuses of every core's packets. docs/hardware.md describes the packets."""

from enum import IntEnum

LENGTH_BITS = 48  # of the message's length, in a request's header
# A request's second byte numbers its set. A command with a key slot has the slot in the low bits
# of that byte, and the set above them.
SLOT_BITS = 4
MOST_KEY_SLOTS = 1 << SLOT_BITS
MOST_SETS = 1 << 8 - SLOT_BITS


class Command(IntEnum):
    """The first byte of a request."""

    KEYGEN = 1
    SIGN = 2
    VERIFY = 3
    LOAD_KEY = 4
    GENERATE_KEY = 5
    SIGN_WITH_SLOT = 6
    ZEROISE = 7
    SIGN_DIGEST = 8
    VERIFY_DIGEST = 9
    SIGN_DIGEST_WITH_SLOT = 10
    LOCK = 11

    @classmethod
    def of(cls, operation: str) -> "Command":
        """Return the command of an operation, such as "sign"."""
        return cls[operation.upper()]

    @property
    def operation(self) -> str:
        """The name that the Python interface and the reports use, such as "sign"."""
        return self.name.lower()

    @property
    def ordinary(self) -> "Command":
        """The command that does the same to a message as this one to a digest, or else itself."""
        return Command[self.name.replace("_DIGEST", "")]


WITH_MESSAGE = (Command.SIGN, Command.VERIFY, Command.SIGN_WITH_SLOT)
WITH_DIGEST = (Command.SIGN_DIGEST, Command.VERIFY_DIGEST, Command.SIGN_DIGEST_WITH_SLOT)
USING_SLOT = (Command.SIGN_WITH_SLOT, Command.SIGN_DIGEST_WITH_SLOT, Command.LOCK)
REPLACING_SLOT = (Command.LOAD_KEY, Command.GENERATE_KEY, Command.ZEROISE)
WITH_SLOT = (*USING_SLOT, *REPLACING_SLOT)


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
    WRONG_KEY = 9
    LOCKED_SLOT = 10
    UNSEEDED = 11
    WRONG_SET = 12
