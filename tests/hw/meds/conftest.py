"""One small core for three sets, which the default tests share."""

import pytest

from mayo import hw, meds

# In GF(13) one matrix in twelve is singular, so every rare path is common. The other small set has
# 9-bit entries, odd lengths, longer seeds, and challenge positions of two bytes.
TINY = meds.Params(q=13, n=4, s=3, t=7, w=3, digest_bytes=16)
ODD = meds.Params(q=503, n=5, s=2, t=259, w=5, tree_seed_bytes=24)
TOY = meds.Params.named("meds-toy")


@pytest.fixture(scope="session")
def core():
    return hw.MedsAccelerator([TINY, ODD, TOY], s1=2, s2=3, s3=3, s4=2, s_mat=3)


@pytest.fixture(scope="session")
def tiny():
    return TINY


@pytest.fixture(scope="session")
def odd():
    return ODD


@pytest.fixture(scope="session")
def toy():
    return TOY
