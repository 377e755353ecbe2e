"""Keys that were pickled with a release still open."""

import pickle
from pathlib import Path

HERE = Path(__file__).parent


def test_pickled_keys_open_and_sign_as_they_did():
    stored = pickle.loads((HERE / "samples" / "throwaway-keys-bef1208.pickle").read_bytes())
    assert len(stored) == 5
    for private, public, signature, *shown in stored.values():
        assert [repr(private), repr(public)] == shown
        assert private.public_key() == public
        assert private.sign(b"stored", rng=bytes) == signature
        public.verify(signature, b"stored")
