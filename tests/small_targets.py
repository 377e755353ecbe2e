"""The targets that the tests of masking and of mayo.physical share, so that each is built once."""

import pytest

from mayo import Params, armv7m, hw

# ko = m, as in mayo1-r3: a system has one solution, and every fifteenth restarts.
SMALL = Params(n=12, m=6, o=2, k=3, revision="r3")
PLAIN = hw.Accelerator(SMALL, aes="iterative")
MASKED = hw.Accelerator(SMALL, aes="iterative", protection="masked")
FIRMWARE = armv7m.Firmware(SMALL)
KEY, ZEROS = bytes(range(24)), bytes(24)

together = pytest.mark.xdist_group("physical")
