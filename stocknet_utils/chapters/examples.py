"""Choose the stocks that a chapter uses as examples."""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from stocknet_utils.common.errors import InputError
from stocknet_utils.common.wording import level_name
from stocknet_utils.data.panel import Panel
from stocknet_utils.networks.signed import SignedNetwork


def example_stocks(panel: Panel, n: int, preferred: Iterable[str] = ()) -> list[str]:
    """Pick `n` tickers that make good examples, the same ones every time.

    Those of `preferred` that the panel holds come first. Each of the others is the stock that
    moves most with its sector, taking the sectors in turn from the largest. Without labels the
    whole panel is one sector.

    Parameters
    ----------
    panel : Panel
    n : int
        Fewer are returned if the panel has fewer stocks.
    preferred : iterable of str

    Examples
    --------
    >>> from stocknet_utils import load
    >>> example_stocks(load(), 2, preferred=["TEC01", "AAPL"])[0]
    'TEC01'
    """
    returns = panel.returns
    scores = (returns - returns.mean()) / returns.std()
    sectors = panel.stocks[panel.levels[0]] if panel.levels else panel.stocks["name"].str[:0]
    table = sectors.fillna("").to_frame("sector")
    table["labelled"] = table["sector"] != ""
    table["size"] = table.groupby("sector")["sector"].transform("size")
    sector_moves = scores.T.groupby(table["sector"]).transform("mean").T
    table["typical"] = np.round((scores * sector_moves).mean(), 10)  # rounding makes ties exact
    table["turn"] = table.groupby("sector")["typical"].rank(method="first", ascending=False)
    ranked = table.sort_values(
        ["labelled", "turn", "size", "sector"], ascending=[False, True, False, True]
    )
    wanted = [ticker for ticker in preferred if ticker in table.index]
    return list(dict.fromkeys([*wanted, *ranked.index]))[:n]


def telling_stock(network: SignedNetwork, query: str | None = None) -> str:
    """The stock asked for, or one whose few links show both directions and both signs."""
    if query is not None:
        if query not in network.tickers:
            raise InputError(f"parameter query: the data hold no usable stock called {query!r}")
        return query
    degrees = network.summary[["incoming", "outgoing"]]
    negative = network.matrix < 0
    variety = (
        degrees.clip(upper=7).sum(axis=1)
        + np.minimum(negative.sum(axis=0), 2)
        + np.minimum(negative.sum(axis=1), 2)
        - (degrees - 9).clip(lower=0).sum(axis=1)
    )
    return variety.idxmax()


def with_names(answers: pd.DataFrame, panel: Panel) -> pd.DataFrame:
    """A table by ticker, headed for a reader, with each company's name and finest label."""
    about = panel.stocks.loc[answers.index, ["name", *panel.levels[-1:]]]
    if (about["name"] == about.index).all():
        about = about.drop(columns="name")
    return about.join(answers).rename(columns=level_name).rename_axis("Stock")
