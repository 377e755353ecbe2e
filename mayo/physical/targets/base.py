"""What the studies need of a target, be it a simulated core or emulated firmware."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from mayo.hw.sim.instrumented import Place
from mayo.params import Params

if TYPE_CHECKING:
    from mayo.physical.faults import Fault

MESSAGE_BYTES = 32


class Request(NamedTuple):
    """``masks`` seeds a masked core's shares and entropy. With None they are all zero."""

    operation: str
    secret_key: bytes
    message: bytes
    randomizer: bytes
    masks: int | None = 0


class Measured(NamedTuple):
    """The changing bits as (request, block, sample), and what each request gave."""

    counts: np.ndarray
    outputs: list[bytes]
    restarts: list[int]


class Released(NamedTuple):
    """What a faulty run gave out, if anything, and whether it reported the fault."""

    data: bytes | None
    detected: bool = False


class Bench(ABC):
    """A sample is one ``unit``, and has a count for each of the ``blocks``.

    ``places`` can take a fault, and ``identity`` changes with the circuit or the code.
    """

    params: Params
    label: str
    unit: str
    identity: str
    blocks: tuple[str, ...]
    places: dict[str, Place]

    @abstractmethod
    def phases(self, request: Request, *, comparable: bool = False) -> np.ndarray:
        """Return the name of each sample's phase.

        If ``comparable``, stop where ``measure`` can no longer keep the public values equal.
        """

    @abstractmethod
    def measure(
        self, requests: Sequence[Request], samples: int, public: Request | None = None
    ) -> Measured:
        """Trace each request. With ``public``, every run has that one's public values."""

    @abstractmethod
    def groups(self) -> dict[str, list[tuple[str, range]]]:
        """Return the places, with their words, that a name such as "vinegar" stands for."""

    @abstractmethod
    def disturb(self, request: Request, fault: "Fault", limit: int) -> Released:
        """Sign with a fault, for at most ``limit`` samples."""
