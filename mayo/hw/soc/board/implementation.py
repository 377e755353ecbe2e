"""The core on a board, behind the same three operations as every other implementation."""

from dataclasses import dataclass

from mayo.errors import InvalidValue, WrongResult
from mayo.hw.host.accelerator import BaseAccelerator
from mayo.hw.host.protocol import Operands, Response
from mayo.hw.lib.commands import Command, Status
from mayo.hw.soc.board.host import Board
from mayo.keys.implementation import Computed
from mayo.registry import AnyParams

# The answers of a core that expects other requests than ours.
_ANOTHER_CORE = (Status.BAD_COMMAND, Status.SHORT_PACKET, Status.LONG_PACKET)


@dataclass(frozen=True)
class CoreOnBoard:
    """An ``Implementation`` of the set ``params``, on a ``board`` with the bitstream of ``core``.

    An answer that no working core would give raises ``WrongResult``.
    """

    board: Board
    core: BaseAccelerator
    params: AnyParams

    @property
    def operations(self) -> tuple[str, ...]:
        """Those of "keygen", "sign" and "verify" that the core was built with."""
        return self.core.operations

    def keygen(self, seed: bytes) -> Computed[bytes]:
        """Derive the public key of a secret seed."""
        return Computed(self._exchange(Command.KEYGEN, Operands(secret_key=seed)).payload)

    def sign(self, secret_key: bytes, message: bytes, randomizer: bytes) -> Computed[bytes]:
        """Sign a message."""
        operands = Operands(secret_key=secret_key, randomizer=randomizer)
        return Computed(self._exchange(Command.SIGN, operands, message).payload)

    def verify(self, public_key: bytes, signature: bytes, message: bytes) -> Computed[bool]:
        """Check a signature, of whatever length."""
        operands = Operands(public_key=public_key, signature=signature)
        invalid = [Status.INVALID_SIGNATURE]
        if len(signature) != self.params.signature_bytes:
            invalid += [Status.SHORT_PACKET, Status.LONG_PACKET]
        answer = self._exchange(Command.VERIFY, operands, message, *invalid)
        if answer.payload:
            raise WrongResult("the board sends data after the status of a verification")
        return Computed(answer.status is Status.OK)

    def _exchange(
        self, command: Command, operands: Operands, message: bytes = b"", *refusals: Status
    ) -> Response:
        """Send a request, and return an answer whose status is OK or one of ``refusals``."""
        packet = self.core.blueprint.request(self.params, command, operands, message)
        answer = self.board.exchange(packet, seal=self.core.blueprint.seal_of(command))
        if answer.status in (Status.OK, *refusals):
            return answer
        request = f"{command.operation} for {self.params.name}"
        what = f"the board answers {answer.status.name} to {request}"
        if answer.status in _ANOTHER_CORE:
            raise InvalidValue(
                f"{what}: give the set and the options that its bitstream was built with"
            )
        raise WrongResult(what)
