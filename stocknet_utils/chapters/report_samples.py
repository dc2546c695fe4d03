"""The windows and stocks that the report studies, and its account of them."""

from collections.abc import Iterable
from dataclasses import replace
from textwrap import shorten

import numpy as np
import pandas as pd

from stocknet_utils.chapters.parameters import Parameters
from stocknet_utils.common.wording import counted
from stocknet_utils.data.catalogue import DESCRIPTIONS
from stocknet_utils.data.panel import DEFAULT_ROWS, History, Panel
from stocknet_utils.data.windows import rows_in, window_at
from stocknet_utils.networks.pair_scores import FEWEST_TEST_ROWS

_DONE = {"keep": "kept", "splice": "taken out", "drop": "ended the stock's prices"}


def main_window(history: History, params: Parameters) -> Panel:
    """The window of a chapter that builds one network, cut from prices that are read already."""
    first, last = params.network_start, params.network_end
    dated = params.start or params.end or first or last
    return history.window(first, last, None if dated else DEFAULT_ROWS)


def other_window(history: History, panel: Panel) -> Panel | None:
    """As many rows just before the panel, or else just after. At least half as many will do."""
    first, last = history.prices.index.get_indexer(panel.prices.index[[0, -1]])
    before, after = (min(last - first, room) for room in (first, len(history.prices) - 1 - last))
    if max(before, after) < max(FEWEST_TEST_ROWS, (last - first) / 2):
        return None
    if before >= after:
        return window_at(history, first, before)
    return window_at(history, last + after, after)


def last_rows(history: History, n: int) -> History:
    """The history of the last ``n`` returns."""
    return replace(history, prices=history.prices.tail(n + 1), traded=history.traded.tail(n + 1))


def even_step(history: History, span: int, *, months: int, most: int) -> int:
    """The rows in so many months, or the least part of ``span`` that makes ``most`` windows."""
    least = max(rows_in(history, months=months), (len(history.prices) - span) / most)
    return -(-span // max(1, int(span / least + 0.05))) if least < span else int(np.ceil(least))


def sample_table(samples: dict[str, Panel | History | None]) -> pd.DataFrame:
    """By name: each sample's first and last return, its size, and the median stock's volatility."""
    rows = {
        name: {
            "From": data.returns.index[0],
            "To": data.returns.index[-1],
            "Returns": len(data.returns),
            "Stocks": int(data.returns.notna().any().sum()),
            "Median volatility": data.returns.std().median() * data.rows_per_year**0.5,
        }
        for name, data in samples.items()
        if data is not None
    }
    return pd.DataFrame.from_dict(rows, orient="index").rename_axis("Sample")


def mended_table(history: History, panel: Panel) -> pd.DataFrame:
    """A row for each stock left out of the panel, then for each suspicious move in the history."""
    rows = [(ticker, f"Left out: {why}") for ticker, why in panel.report.left_out.items()]
    rows += [
        (
            move.ticker,
            f"Price times {move.factor:.2g} on {move.date:%Y-%m-%d}: {_DONE[move.action]}",
        )
        for move in history.jumps.sort_values("action", ascending=False, kind="stable").itertuples()
    ]
    return pd.DataFrame(rows, columns=["Ticker", "What was done"])


def data_caveat(history: History) -> str:
    """What a reader must know of how these stocks came to be in the data."""
    if history.source in DESCRIPTIONS:
        return DESCRIPTIONS[history.source].bias
    if n_ended := int(history.prices.iloc[-1].isna().sum()):
        return f"The prices of {counted(n_ended, 'stock')} end before the data do."
    return "No stock's prices end early, so companies that failed or were bought may be missing."


def with_companies(tickers: Iterable[str], data: Panel | History) -> list[str]:
    """Each company's name with its ticker, or the ticker alone where the name says no more."""
    names = data.stocks["name"].dropna().astype(str)
    return [
        ticker if name == ticker else f"{shorten(name, 34, placeholder='…')} ({ticker})"
        for ticker in tickers
        for name in [names.get(ticker, ticker)]
    ]
