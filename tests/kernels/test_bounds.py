"""The kernels overrun their rows by design, and must still keep within the memory they own."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from kernels import answers

from mayo.backends.cpu.backend import NumbaBackend
from mayo.primitives import workspace

GUARD = 4096


@settings(max_examples=15)
@given(st.integers(0, 2**32).map(answers.random_sizes) | st.sampled_from(answers.AWKWARD))
def test_no_kernel_writes_outside_its_workspace_or_its_key(sizes):
    guards, allocate = [], workspace.Memory.__init__

    def guarded(self, length):
        allocate(self, length + 2 * GUARD)
        self.array[:GUARD] = self.array[-GUARD:] = 0xA5
        guards.extend([self.array[:GUARD], self.array[-GUARD:]])
        self.address, self.array = self.address + GUARD, self.array[GUARD:-GUARD]

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(workspace.Memory, "__init__", guarded)
        backend = NumbaBackend(p := answers.params(sizes))
        seed = bytes(range(p.secret_key_bytes))
        public_key, signature = backend.public_key(seed), backend.sign(seed, b"", seed)
        assert backend.sign(backend.expand_secret(seed), b"", seed) == signature
        assert backend.verify(public_key, signature, b"")
        assert backend.verify(backend.expand_public(public_key), signature, b"")
        backend.expanded_secret_bytes(seed)
        backend.expanded_public_bytes(public_key)
    assert len(guards) == 10
    assert all((guard == 0xA5).all() for guard in guards)
