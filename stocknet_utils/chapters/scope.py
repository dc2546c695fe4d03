"""Keep a study that refits a network hundreds of times to a size that a build can afford."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from stocknet_utils.chapters.parameters import Parameters
from stocknet_utils.chapters.recipe import lasso_recipe
from stocknet_utils.data.panel import History, Panel
from stocknet_utils.networks.lasso import planar_links

_MOST_TIMES_PLANAR = 5


@dataclass(frozen=True, eq=False)
class Scope:
    """The stocks and the size of network that a resampling chapter studies.

    Attributes
    ----------
    panel : Panel
    links : int or None
        Directed links; None is the default of ``lasso_network``.
    notes : tuple of str
        A sentence for each departure from the whole market or from the size asked for.
    """

    panel: Panel
    links: int | None
    notes: tuple[str, ...]


def resampling_scope(panel: Panel, params: Parameters) -> Scope:
    """Take at most ``params.most_stocks`` stocks at random, and the size of Part I's network.

    Examples
    --------
    >>> import stocknet_utils as sn
    >>> scope = resampling_scope(sn.load(last_rows=100), Parameters(most_stocks=20, links=50))
    >>> scope.panel.prices.shape, scope.links
    ((100, 20), 50)
    """
    notes = []
    n_stocks = panel.prices.shape[1]
    if n_stocks > params.most_stocks:
        notes.append(
            f"This chapter fits hundreds of networks, so it studies a random sample of "
            f"{params.most_stocks:,} of the {n_stocks:,} stocks. `most_stocks` sets that number, "
            "and `seed` picks the sample."
        )
        rng = np.random.default_rng(params.seed)
        kept = np.sort(rng.choice(n_stocks, params.most_stocks, replace=False))
        panel = replace(panel, prices=panel.prices.iloc[:, kept], stocks=panel.stocks.iloc[kept])

    recipe = lasso_recipe(panel, params)
    if params.penalty is None and params.links is None and not recipe.published_model:
        return Scope(panel, None, tuple(notes))
    links = recipe.network.n_links
    if 0 < links <= _MOST_TIMES_PLANAR * planar_links(panel.prices.shape[1]):
        return Scope(panel, links, tuple(notes))
    fault = f"{links:,} links, too many to refit so often" if links else "no link to test"
    notes.append(f"The network asked for has {fault}, so this chapter uses one of the usual size.")
    return Scope(panel, None, tuple(notes))


def sample_stocks(returns: pd.DataFrame, most: int, *, seed: int = 0) -> pd.DataFrame:
    """All the stocks if there are at most `most`, else that many drawn at random."""
    return returns.sample(most, axis=1, random_state=seed) if returns.shape[1] > most else returns


def sample_history(history: History, most: int, *, keep: str | None, seed: int) -> History:
    """The history, or if a typical row has over ``most`` stocks, that many and ``keep``."""
    if history.traded.sum(axis=1).median() <= most:
        return history
    tickers = history.prices.columns
    kept = tickers[tickers.isin([*sample_stocks(history.prices, most, seed=seed), keep])]
    prices, traded = history.prices[kept], history.traded[kept]
    return replace(history, prices=prices, traded=traded, stocks=history.stocks.loc[kept])
