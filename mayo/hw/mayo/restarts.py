"""What restarts add to signing, on average."""

from mayo.hw.host import BoundCore
from mayo.hw.host.protocol import MESSAGE_BYTES
from mayo.hw.mayo.accelerator import Accelerator
from mayo.params import Params

COMMON = 0.001  # the probability of a restart from which reports give the mean as well


def mean_signing_cycles(
    core: Accelerator | BoundCore, *, message_bytes: int = MESSAGE_BYTES
) -> float:
    """Return the cycles of signing, predicted and averaged over the number of restarts.

    An attempt fails with the probability q that a random m x ko matrix over GF(16) has rank below
    m. So a signature takes q / (1 - q) restarts on average, and each costs the same.
    Of a core for several sets, give ``core.for_set(p)``.
    """
    p = core.params
    if not isinstance(p, Params):
        raise TypeError(f"the mean is known for the sets of MAYO, not for {p.name}")
    without, with_one = (
        core.predict("sign", message_bytes=message_bytes, restarts=restarts) for restarts in (0, 1)
    )
    q = p.restart_probability
    return without + (with_one - without) * q / (1 - q)
