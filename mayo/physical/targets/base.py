"""What the studies need of a target, be it a simulated core or emulated firmware."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from mayo.errors import InvalidValue
from mayo.hw.sim.instrumented import Place
from mayo.params import Params
from mayo.physical.faults import Fault

MESSAGE_BYTES = 32
PATIENCE = 8  # times the length of a sound run, after which a faulty one has hung
FROM_SLOT = "sign_with_slot"
"""The operation of a core that loads the key first, which is not traced."""

Group = list[tuple[str, range]]
"""Places by name, each with the words of it that belong to the group."""


class Request(NamedTuple):
    """The inputs of one run of "sign", "keygen" or ``FROM_SLOT``."""

    operation: str
    secret_key: bytes
    message: bytes
    randomizer: bytes
    masks: int | None = 0  # seeds a masked core's shares and entropy; None turns its masks off


class Verification(NamedTuple):
    """The inputs of one verification. A core with a pinned key is tied to ``trusted_key``."""

    public_key: bytes
    signature: bytes
    trusted_key: bytes
    signing: Request  # of the same message, by the trusted key's owner

    @property
    def operation(self) -> str:
        return "verify"


class Measured(NamedTuple):
    """The traces of some requests, and what each request gave."""

    counts: np.ndarray  # the bits that change, as (request, block, sample)
    outputs: list[bytes]
    restarts: list[int]


class Released(NamedTuple):
    """What a faulty run gave out, if anything, and whether it reported the fault."""

    data: bytes | None  # of a verification, the response's header
    detected: bool = False
    accepted: bool = False  # a verification's verdict, as a driver would read it
    afterwards: bytes | None = None  # what a key slot signs next, if that is wrong


class Windows(NamedTuple):
    """The cycles in which a guarded core has only one copy of a request, or of its response."""

    arriving: range  # until the message has been hashed
    leaving: range


class Instrumented(ABC):
    """A target whose runs can be traced and disturbed.

    Attributes:
        params: The set that it signs with.
        label: Its name in a sentence.
        unit: What one sample of a trace is: a "cycle" or an "instruction".
        masked: Whether it keeps its secrets in shares.
        masks_off: Whether it is an experiment's build, whose masks never change.
        pinned: Whether it verifies under one public key alone.
    """

    params: Params
    label: str
    unit: str
    masked: bool
    masks_off: bool = False
    pinned: bool = False

    @property
    @abstractmethod
    def digest(self) -> str:
        """A digest of the circuit or of the code."""

    @property
    @abstractmethod
    def blocks(self) -> tuple[str, ...]:
        """The parts of the target, each of which has a count in every sample."""

    @property
    @abstractmethod
    def places(self) -> dict[str, Place]:
        """The registers and memories that can take a fault."""

    @abstractmethod
    def groups(self) -> dict[str, Group]:
        """Return the places that a name such as "vinegar" stands for."""

    @abstractmethod
    def phases(self, request: Request, *, comparable: bool = False) -> np.ndarray:
        """Return the name of each sample's phase.

        If ``comparable``, stop where ``measure`` can no longer keep the public values equal.
        """

    @abstractmethod
    def measure(
        self, requests: Sequence[Request], samples: int, public: Request | None = None
    ) -> Measured:
        """Trace the first samples of each request.

        With ``public``, every run has the public values of that request.
        """

    def samples(self, request: Request | Verification) -> int:
        """Return the length of a run without a fault."""
        if isinstance(request, Verification) or request.operation != "sign":
            raise InvalidValue(f"faults strike only the signing of {self.label}")
        return len(self.phases(request))

    def windows(self, request: Request | Verification) -> Windows | None:
        """Return when a fault may spoil the result, if the target promises that no other does."""
        return None

    @abstractmethod
    def disturb(
        self, request: Request | Verification, faults: Sequence[Fault], limit: int
    ) -> list[Released]:
        """Run a request once for each fault, for at most ``limit`` samples."""

    def whole(self, names: Sequence[str]) -> Group:
        """Return the group of all words of these places."""
        return [(name, self.places[name].words) for name in names]
