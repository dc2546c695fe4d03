"""The rules by which a chapter turns a few numbers into a yes or a no."""

import pandas as pd
from scipy import stats


def has_fat_tails(far: int, far_if_normal: float) -> bool:
    """Whether normal returns would give so many far-out ones under 1% of the time."""
    return bool(stats.poisson.sf(far - 1, far_if_normal) < 0.01)


def beats_luck(stable: int, *by_luck: int) -> bool:
    """Whether a count of stable links is twice that of every null market, with five to spare.

    Each null is one draw, so this is a rule of thumb and has no level.
    """
    return stable >= 2 * max(by_luck) + 5


def structure_lasts(survival: pd.DataFrame) -> bool:
    """Whether most LASSO links vanish at once, and the rest then stay, well above chance.

    `survival` holds the rows of ``RollingNetworks.survival()`` for windows that do not overlap.
    """
    first, last = survival.iloc[0], survival.iloc[-1]
    level = last["lasso"] > max(0.7 * first["lasso"], 2 * last["chance"])
    return bool(len(survival) > 1 and first["lasso"] < 0.5 and level)
