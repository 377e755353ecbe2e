"""The kernels, as a back end."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from copy import copy
from typing import Self

from mayo._support.inputs import Message, pieces_of
from mayo._support.threads import run_in_order
from mayo.errors import InvalidValue
from mayo.meds.backend import MedsBackend
from mayo.meds.kernels import entries
from mayo.meds.kernels.workspace import Layout, Workspace
from mayo.meds.params import Params
from mayo.primitives.keccak import STREAMS
from mayo.primitives.workspace import Memory, SecretMemory

_TASK_BYTES = 1 << 17
"""About how much of the commitments a thread makes at a time, for the caller to hash."""
_TASKS_PER_THREAD = 4
"""The rounds are cut into at least this many tasks for each thread, to even out their work."""
_PIECE_BYTES = 1 << 24
"""How much of a message is hashed between two chances for Ctrl-C."""


class NumbaBackend(MedsBackend[SecretMemory, Memory]):
    """Runs the entries, in workspaces that it lends to one thread at a time."""

    name = "numba"
    threads = 1  # for the rounds of one operation

    def __init__(self, params: Params) -> None:
        super().__init__(params)
        self.layout = Layout(params)
        # Unused workspaces, by ``only_rounds``. pop and append are atomic, so they need no lock.
        self.idle: dict[bool, list[Workspace]] = {False: [], True: []}

    def on_threads(self, threads: int) -> Self:
        spread = copy(self)
        spread.threads = threads
        return spread

    @contextmanager
    def _workspace(
        self, *, secret: bool, only_rounds: bool = False, up_to: str | None = None
    ) -> Iterator[int]:
        """Lend a workspace's address. If it held secrets, wipe the areas that were used."""
        try:
            workspace = self.idle[only_rounds].pop()
        except IndexError:
            workspace = Workspace(self.layout, only_rounds=only_rounds)
        try:
            yield workspace.address
        finally:
            if secret:
                workspace.wipe(up_to)
            self.idle[only_rounds].append(workspace)

    def generate(self, seed: bytes) -> tuple[bytes, bytes]:
        pk, sk = bytearray(self.params.public_key_bytes), bytearray(self.params.secret_key_bytes)
        with self._workspace(secret=True, up_to="transcript") as w:
            entries.generate_meds_key.call(w, seed, pk, sk)
        pair = bytes(sk), bytes(pk)
        sk[:] = bytes(len(sk))
        return pair

    def expand_secret(self, secret_key: bytes) -> SecretMemory:
        key = SecretMemory(self.layout.secret_key_bytes)
        with self._workspace(secret=True, up_to="A") as w:
            if not entries.expand_secret_key.call(w, key.address, secret_key):
                name = self.params.name
                raise InvalidValue(f"this {name} secret key is damaged: a matrix in it is singular")
        return key

    def expand_public(self, public_key: bytes) -> Memory:
        key = Memory(self.layout.public_key_bytes)
        with self._workspace(secret=False) as w:
            entries.expand_public_key.call(w, key.address, public_key)
        return key

    def sign(self, key: bytes | SecretMemory, message: Message, randomizer: bytes) -> bytes:
        expanded = self.expand_secret(key) if isinstance(key, bytes) else key
        signature = bytearray(self.params.signature_bytes)
        with self._workspace(secret=True) as run:
            entries.begin_signing.call(run, randomizer)
            self._hash_commitments(run, expanded)
            _hash_message(run, message)
            entries.finish_signing.call(run, expanded.address, signature)
        return bytes(signature)

    def verify(self, key: bytes | Memory, signature: bytes, message: Message) -> bool:
        if len(signature) != self.signature_bytes:
            return False
        expanded = self.expand_public(key) if isinstance(key, bytes) else key
        d = bytearray(self.params.digest_bytes)
        with self._workspace(secret=False) as run:
            if not entries.begin_verifying.call(run, signature):
                return False
            if not self._hash_commitments(run, expanded):
                return False
            _hash_message(run, message)
            entries.finish_verifying.call(run, d)
        return signature[: -self.params.salt_bytes].endswith(d)

    def _hash_commitments(self, run: int, key: Memory) -> bool:
        """Make and hash every round's commitment, or return False if a response gives none.

        Other threads may make them. The hash is serial, so it stays in this one.
        """
        t, length, threads = self.params.t, self.params.commitment_bytes, self.threads
        if threads == 1:
            return entries.make_commitments.call(run, run, key.address, 0, t, bytearray())

        def make(start: int, stop: int) -> list[bytes | None]:
            out = bytearray((stop - start) * length)
            with self._workspace(secret=isinstance(key, SecretMemory), only_rounds=True) as w:
                made = entries.make_commitments.call(w, run, key.address, start, stop, out)
            return [bytes(out) if made else None]

        rounds = min(_TASK_BYTES // length, t // (_TASKS_PER_THREAD * threads))
        step = STREAMS * max(1, rounds // STREAMS)  # the kernel hashes this many rounds at once
        tasks = [(start, min(start + step, t)) for start in range(0, t, step)]
        # Closing waits for the threads, which must be done with ``run`` before it is given back.
        with closing(run_in_order(make, tasks, threads)) as results:
            for commitments in results:
                if commitments is None:
                    return False
                entries.hash_more.call(run, commitments)
        return True


def _hash_message(run: int, message: Message) -> None:
    """Add a message to the hash in the workspace ``run``."""
    for part in pieces_of(message):
        for start in range(0, len(part), _PIECE_BYTES):
            entries.hash_more.call(run, part[start : start + _PIECE_BYTES])
