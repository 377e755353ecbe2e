"""A core of either scheme with one of its sets, which is how the tools use them all alike."""

from collections.abc import Sequence
from dataclasses import dataclass
from pkgutil import resolve_name
from typing import Any, NamedTuple

from mayo._support.files import PathLike
from mayo._support.inputs import exact_bytes
from mayo.errors import BackendUnavailable
from mayo.hw.host.accelerator import MESSAGE_BYTES, BaseAccelerator
from mayo.hw.host.protocol import WITH_MESSAGE, WITH_SLOT, Command, frame
from mayo.hw.host.requests import checked_message
from mayo.hw.host.results import Prediction, Run, WrongResult
from mayo.hw.verilog.design import Design
from mayo.registry import AnyParams, scheme_of


def core_class(p: AnyParams) -> type[BaseAccelerator]:
    """Return the accelerator of a set's scheme."""
    if (scheme := scheme_of(p)).accelerator is None:
        raise BackendUnavailable(f"{scheme.title} has no accelerator")
    return resolve_name(scheme.accelerator)


def bind(p: AnyParams, **options: Any) -> "BoundCore":
    """Return a set's core, for its class's options and shorthands. None stands for a default."""
    cls = core_class(p)
    given = {name: value for name, value in options.items() if value is not None}
    given |= {name: x.check(given[name]) for name, x in cls.SHORTHANDS.items() if name in given}
    return BoundCore(cls._for_set(p, **given), p)


class Example(NamedTuple):
    """A key pair and a signature, by the reference."""

    secret_key: bytes
    public_key: bytes
    randomizer: bytes
    signature: bytes


@dataclass(frozen=True)
class BoundCore:
    """The operations of ``core`` for the set ``params``. Each also takes ``vcd`` and ``force``.

    This is the one user of a core's private members, which stay out of the public interface.
    """

    core: Any
    params: Any  # of the core's scheme

    @classmethod
    def of(cls, core: BaseAccelerator) -> "BoundCore":
        """Return a core with the first of its sets."""
        if not isinstance(core, BaseAccelerator):
            raise TypeError(f"the core must be an accelerator, not {type(core).__name__}")
        return cls(core, core._config.sets[0])

    @property
    def sets(self) -> tuple[Any, ...]:
        return self.core._config.sets

    @property
    def commands(self) -> tuple[Command, ...]:
        return self.core._config.commands

    @property
    def description(self) -> list[str]:
        """The lines at the head of the core's Verilog."""
        return self.core._description()

    @property
    def operations(self) -> tuple[str, ...]:
        return self.core._config.operations

    @property
    def phases(self) -> tuple[str, ...]:
        """The names of all phases, in the order in which tables list them."""
        return self.core._PHASES

    @property
    def options(self) -> dict[str, Any]:
        return self.core.options

    @property
    def resources(self) -> dict[str, int]:
        """The multipliers, and the bits of memory where the core has a formula for them."""
        return self.core._resources()

    @property
    def blocks(self) -> dict[str, str]:
        """The submodules that reports name."""
        return self.core._BLOCKS

    @property
    def design(self) -> Design:
        return self.core._design

    def describe(self) -> dict[str, Any]:
        """Return what a report says of the set and the build."""
        sets = {"sets": [p.name for p in self.core._config.sets]} if self.core._TAKES_SET else {}
        return {"set": self.params.name, "options": sets | self.options}

    def fields(self, p: Any, command: Command) -> dict[str, int]:
        """Return the name and length of each of a request's fields."""
        return self.core._fields(p, command)

    def require(self, *operations: str) -> None:
        """Raise unless the core has these operations."""
        self.core._check(self.params, *operations)

    def cycle_limit(self, packet_bytes: int) -> int:
        """Return the cycles after which any request of this length counts as hung."""
        return max(self.core._cycle_limit(self.params, x, packet_bytes) for x in self.operations)

    def example(
        self, message: bytes, *, seed: bytes | None = None, randomizer: bytes | None = None
    ) -> Example:
        """The keys' seed is 00 01 02 ... and the randomizer is zero, unless they are given."""
        p, scheme = self.params, scheme_of(self.params)
        length = scheme.backend(p, "reference").random_bytes
        seed = exact_bytes(bytes(range(length)) if seed is None else seed, length, "seed")
        salt = exact_bytes(
            bytes(length) if randomizer is None else randomizer, length, "randomizer"
        )
        key = scheme.keys.PrivateKey.generate(p, rng=lambda _: seed, backend="reference")
        signature = key.sign(message, rng=lambda _: salt)
        return Example(key.to_bytes(), key.public_key().to_bytes(), salt, signature)

    def request(self, command: Command, example: Example, message: bytes) -> bytes:
        """Return a command's packet for an example. A key slot is the last."""
        values = {"public key": example.public_key, "signature": example.signature}
        values |= dict.fromkeys(("seed", "secret key"), example.secret_key)
        values |= dict.fromkeys(("randomizer", "randomness"), example.randomizer)
        # A masked core's, which are fixed here as nothing in an example is secret.
        mask = example.secret_key[::-1]
        share = bytes(a ^ b for a, b in zip(example.secret_key, mask, strict=True))
        values |= {"entropy": mask[:16], "first key share": share, "second key share": mask}
        fields, slot = self.fields(self.params, command), self.options.get("key_slots", 0) - 1
        index = slot if command in WITH_SLOT else self.sets.index(self.params)
        text = message if command in WITH_MESSAGE else b""
        return frame(command, index, [values[x] for x in fields], fields.values(), text)

    def expected(self, operation: str) -> int:
        """Return the cycles that size a progress bar, even for a core with a user's own parts."""
        return sum(self.core._model(self.params, operation, message_bytes=0, restarts=0).values())

    def predict(self, operation: str, **inputs: int) -> Prediction:
        """Return an operation's cycles by formula."""
        return self._call("predict", operation, **inputs)

    def keygen(self, seed: bytes, **trace: Any) -> Run[bytes]:
        """Simulate key generation."""
        self.require("keygen")
        return self._call("keygen", seed, **trace)

    def sign(
        self, secret_key: bytes, message: bytes, randomizer: bytes, **trace: Any
    ) -> Run[bytes]:
        """Simulate signing."""
        return self._call("sign", secret_key, message, randomizer, **trace)

    def verify(
        self, public_key: bytes, signature: bytes, message: bytes, **trace: Any
    ) -> Run[bool]:
        """Simulate verification."""
        return self._call("verify", public_key, signature, message, **trace)

    def exercise(
        self,
        operations: Sequence[str] | None = None,
        *,
        seed: bytes | None = None,
        message: bytes = bytes(MESSAGE_BYTES),
        randomizer: bytes | None = None,
        vcd: PathLike | None = None,
        force: bool = False,
        forge: bool = False,
    ) -> dict[str, Run[Any]]:
        """Simulate the operations, all by default, and check each against the reference.

        A waveform is of signing, if that is among the operations, and else of the first. With
        ``forge``, verification must also refuse the signature for another message.
        """
        p, operations = self.params, operations or self.operations
        self.require(*operations)
        message = checked_message(message)
        example = self.example(message, seed=seed, randomizer=randomizer)
        secret_key, public_key, salt, signature = example
        cases: dict[str, tuple[tuple[bytes, ...], object]] = {
            "keygen": ((secret_key,), public_key),
            "sign": ((secret_key, message, salt), signature),
            "verify": ((public_key, signature, message), True),
        }
        traced = "sign" if "sign" in operations else operations[0]
        runs = {}
        for name in operations:
            arguments, expected = cases[name]
            waveform = vcd if name == traced else None
            runs[name] = self._call(name, *arguments, vcd=waveform, force=force)
            if runs[name].output != expected:
                raise WrongResult(f"{name} of {p.name} differs from the reference on {self.core!r}")
        if forge and "verify" in runs and self.verify(public_key, signature, message + b"!").output:
            raise WrongResult(f"{self.core!r} accepts a signature for another message")
        return runs

    def _call(self, method: str, *arguments: Any, **keywords: Any) -> Any:
        chosen = [self.params] if self.core._TAKES_SET else []
        return getattr(self.core, method)(*chosen, *arguments, **keywords)
