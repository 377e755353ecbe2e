"""Keys that a release pickled or wrote to files still open.

The samples of sweeps, searches and journals are in tests/sweeps.
"""

import pickle
import subprocess
import sys
from pathlib import Path

import pytest

import mayo
from mayo import keyfiles, meds

SAMPLES = Path(__file__).with_name("samples")
every_pickle = pytest.mark.parametrize(
    "path", sorted(SAMPLES.glob("*.pickle")), ids=lambda path: path.stem
)
OWN_SCHEDULE = mayo.Params(
    n=15,
    m=9,
    o=3,
    k=3,
    revision="r3",
    level=3,
    strict=False,
    f_tail=(2, 0, 0, 0),
    schedule=[[0, 1, 3], [1, 4, 2], [3, 2, 5]],
)
KEY_FILES = {
    "own-schedule.key": (mayo, OWN_SCHEDULE, {}),
    "meds-toy.key": (meds, meds.Params.named("meds-toy"), {}),
    "mayo1-r3.pem": (mayo, mayo.Params.named("mayo1-r3"), {"format": "pem"}),
    "mayo1-r3.der": (mayo, mayo.Params.named("mayo1-r3"), {"format": "der"}),
    "mayo1-r2-seed-only.pem": (
        mayo,
        mayo.Params.named("mayo1-r2"),
        {"format": "pem", "seed_only": True},
    ),
    "mayo1-r2-bouncycastle.pem": (
        mayo,
        mayo.Params.named("mayo1-r2"),
        {"format": "pem", "layout": "bouncycastle"},
    ),
}


@every_pickle
def test_pickled_keys_open_and_sign_as_they_did(path):
    stored = pickle.loads(path.read_bytes())
    assert len(stored) == 5
    for private, public, signature, *shown in stored.values():
        assert [repr(private), repr(public)] == shown  # with the set, back end and expansion
        assert private.public_key() == public
        assert private.sign(b"stored", rng=bytes) == signature
        public.verify(signature, b"stored")


@every_pickle
def test_pickled_keys_open_in_a_program_that_has_imported_nothing(path):
    program = (
        "import pickle, sys\n"
        "for private, public, _, *shown in pickle.load(sys.stdin.buffer).values():\n"
        "    assert [repr(private), repr(public)] == shown\n"
    )
    subprocess.run([sys.executable, "-c", program], input=path.read_bytes(), check=True)


@pytest.mark.parametrize("name", KEY_FILES)
def test_key_files_open_and_are_written_the_same(name):
    scheme, p, options = KEY_FILES[name]
    key = scheme.PrivateKey.generate(p, rng=lambda length: bytes(range(length)))
    path = SAMPLES / "throwaway-key-files-f2115d2" / name
    assert keyfiles.read_private_key(path) == key
    assert keyfiles.read_public_key(f"{path}.pub") == key.public_key()
    assert keyfiles.encode_key(key, **options) == path.read_bytes()
