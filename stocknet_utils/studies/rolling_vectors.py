"""The embeddings of one window after another, turned to face the same way."""

import numpy as np
import pandas as pd

from stocknet_utils.common.parallel import map_seeded
from stocknet_utils.data.panel import History, Panel
from stocknet_utils.data.windows import USUAL_MIN_SPAN, as_history, too_few_stocks, window_ends
from stocknet_utils.embedding.alignment import align_periods
from stocknet_utils.embedding.stock_vectors import embed_stocks
from stocknet_utils.networks.transforms import Factors, remove_factors
from stocknet_utils.studies.window_stocks import stocks_at


def rolling_embeddings(
    history: History | Panel,
    *,
    span: int | None = None,
    factors: Factors = None,
    seed: int = 0,
    jobs: int = 1,
) -> pd.DataFrame:
    """Embed the stocks in windows that do not overlap, and align the embeddings.

    Parameters
    ----------
    history : History
    span : int, optional
        Returns in a window. By default the history is cut into equal parts of about a year, or
        into four if it is shorter than four years, each of at least 36 returns.
    factors : int, DataFrame or Series, optional
        Removed from each window's returns first. The embedding removes the market in any case.
    seed, jobs : int

    Returns
    -------
    DataFrame
        Unit vectors, indexed by ``period`` (the window's last date) and ``ticker``.

    Examples
    --------
    >>> from stocknet_utils.data.panel import load_history
    >>> aligned = rolling_embeddings(load_history(end="2018-12-31"), span=130)
    >>> len(aligned.index.unique("period"))
    2
    """
    history = as_history(history)
    if span is None:
        n_returns = len(history.prices) - 1
        parts = max(4, round(n_returns / history.rows_per_year))
        span = max(USUAL_MIN_SPAN, n_returns // parts)
    purpose = "Aligning embeddings"
    ends = window_ends(history, span, span, needed=2 * span, purpose=purpose)
    found = map_seeded(
        _embed, (history, span, factors), ends, seed=seed, jobs=jobs, label="Embeddings"
    )
    kept = {end: vectors for end, vectors in zip(ends, found, strict=True) if vectors is not None}
    if len(kept) < 2:
        raise too_few_stocks(purpose, 2)
    return align_periods(list(kept.values()), list(history.prices.index[list(kept)]))


def _embed(
    shared: tuple[History, int, Factors], end: int, rng: np.random.Generator
) -> pd.DataFrame | None:
    history, span, factors = shared
    if (stocks := stocks_at(history, end, span)) is None:
        return None
    returns = stocks.returns(history)
    returns = returns if factors is None else remove_factors(returns, factors)
    return embed_stocks(returns, seed=int(rng.integers(2**31))).vectors
