"""MEDS's record, and the key classes bound to it."""

from mayo._support.pickles import also_pickled_as
from mayo.keys.private_key import BasePrivateKey
from mayo.keys.public_key import BasePublicKey
from mayo.keys.record import Scheme
from mayo.meds.canonical import require_canonical
from mayo.meds.params import NAMES_IN_WORDS, Params

MEDS: "Scheme[Params, PrivateKey, PublicKey]" = Scheme(
    name="meds",
    package="mayo.meds",
    Params=Params,
    set_names=NAMES_IN_WORDS,
    backends={
        "numba": "mayo.meds.kernels.backend:NumbaBackend",
        "reference": "mayo.meds.reference.backend:ReferenceBackend",
        "cuda": None,
    },
    tools={
        "files": "mayo.meds.file_fields",
        "listing": "mayo.meds.listing",
        "edge": "mayo.kat.meds.edge",
        "trace": "mayo.kat.meds.trace",
    },
    accelerator="mayo.hw.meds.accelerator:MedsAccelerator",
    check_key=require_canonical,
    why_not_deterministic=(
        "neither key nor message enters its randomness, "
        "and two signatures with repeated randomness reveal the secret key"
    ),
    mixes_sets=True,
    committed_bytes=lambda p: p.t * p.commitment_bytes,
)


class PublicKey(BasePublicKey[Params]):
    """A MEDS public key. It is immutable, so threads can share it, and it can be pickled."""

    __slots__ = ()
    _scheme = MEDS


class PrivateKey(BasePrivateKey[Params, PublicKey]):
    """A MEDS private key. It is immutable, so threads can share it, and it can be pickled.

    An ``rng`` must never give the same bytes twice under one key: that would reveal the key.
    """

    __slots__ = ()
    _scheme = MEDS
    _public_class = PublicKey


sign_many, verify_many = PrivateKey.sign_many, PublicKey.verify_many

also_pickled_as(__name__, "mayo.meds.keys", "mayo.meds.keys.private", "mayo.meds.keys.public")
