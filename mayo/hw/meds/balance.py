"""Choosing the widths, as the MEDS paper does by hand with its Table 7."""

from collections.abc import Callable
from functools import partial

import numpy as np

from mayo.errors import InvalidValue
from mayo.hw.meds import latency
from mayo.hw.meds.config import Config, Widths
from mayo.meds.params import Params

_NARROWEST = Widths(1, 1, 1, 1, 1)


def balance(sets: tuple[Params, ...], dsps: int) -> Widths:
    """Minimise the slowest stage's cycles, as a geometric mean over the sets, within ``dsps``.

    Every choice is tried. Among equals it takes the fewest DSPs, and then the least S4.
    """
    if type(dsps) is not int or dsps < _NARROWEST.dsps:
        raise InvalidValue(f"dsps must be an integer of at least {_NARROWEST.dsps}, not {dsps!r}")
    sizes = range(1, max(p.n for p in sets) + 1)

    def cycles(stage: Callable[[Config, Params], int], **widths: int) -> list[int]:
        """Return a stage's cycles for each set."""
        config = Config(sets, **_NARROWEST._replace(**widths)._asdict())
        return [stage(config, p) for p in sets]

    # Each stage depends on few widths. S4 costs no DSP, so at first it is as wide as it can use.
    systemize = partial(latency.systemizer, square=False)
    stage_1 = np.array([cycles(latency.expand, s1=s1) for s1 in sizes])
    stage_2 = np.array(
        [[cycles(latency.pi, s2=s2, s_mat=s_mat) for s_mat in sizes] for s2 in sizes]
    )
    stages_3_and_4 = np.maximum(
        [cycles(systemize, s3=s3) for s3 in sizes],
        [cycles(latency.compress, s3=s3, s4=s3) for s3 in sizes],
    )
    stages_1_and_2 = np.maximum(stage_1[:, None, None], stage_2)
    slowest = np.maximum(stages_1_and_2[..., None, :], stages_3_and_4)  # (S1, S2, S_mat, S3, set)

    all_s1, all_s2, all_s_mat, all_s3 = np.ix_(*[np.array(sizes)] * 4)
    used = Widths(all_s1, all_s2, all_s3, 0, all_s_mat).dsps  # type: ignore[arg-type]
    cost = np.where(used <= dsps, np.log(slowest).sum(axis=-1), np.inf)
    best = np.unravel_index(np.where(cost == cost.min(), used, np.inf).argmin(), cost.shape)

    s1, s2, s_mat, s3 = (sizes[index] for index in best)
    s4 = next(s4 for s4 in sizes if all(cycles(latency.compress, s3=s3, s4=s4) <= slowest[best]))
    return Widths(s1, s2, s3, s4, s_mat)
