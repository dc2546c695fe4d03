"""The yardsticks and tables that the report sets beside the library's results."""

from contextlib import suppress
from dataclasses import dataclass

import numpy as np
import pandas as pd

from stocknet_utils.chapters.parameters import Parameters
from stocknet_utils.common.wording import listed
from stocknet_utils.data.panel import History, Panel
from stocknet_utils.data.windows import USUAL_MIN_SPAN, ShortHistoryError, window_at
from stocknet_utils.embedding.neighbours import misfits
from stocknet_utils.embedding.stock_vectors import embed_stocks
from stocknet_utils.networks.pair_scores import FEWEST_TEST_ROWS
from stocknet_utils.networks.signed import SignedNetwork
from stocknet_utils.networks.significance import significant_links
from stocknet_utils.networks.transforms import Factors, remove_factors
from stocknet_utils.portfolios.hedges import basket_weights, best_baskets
from stocknet_utils.portfolios.risk import network_covariance
from stocknet_utils.studies.difference import NetworkDifference, network_difference

_MOST_SPLITS, _FEW_DRAWS, _SMALLEST_COMMUNITY = 9, 20, 2


def links_by_luck(panel: Panel, factors: Factors, params: Parameters) -> int:
    """The links that pass once each residual has a random sign, which leaves no true one."""
    left = remove_factors(panel, factors)
    signs = np.random.default_rng(params.seed).choice([-1, 1], left.shape)
    return len(significant_links(panel.returns - left + signs * left, params.fdr, factors).links)


def community_table(panel: Panel, network: SignedNetwork, groups: pd.Series) -> pd.DataFrame:
    """The communities of two or more: their size, best-linked members and commonest sector."""
    links = pd.Series((network.signs > 0).sum(axis=1), network.tickers)
    rows = {}
    for number, members in links.groupby(groups):
        if len(members) < _SMALLEST_COMMUNITY:
            continue
        row: dict[str, object] = {
            "Stocks": len(members),
            "Best linked": listed(members.nlargest(4).index),
        }
        if panel.sectors is not None and len(counts := panel.sectors[members.index].value_counts()):
            row |= {"Main sector": counts.index[0], "Its share": counts.iloc[0] / counts.sum()}
        rows[number + 1] = row
    return pd.DataFrame.from_dict(rows, orient="index").rename_axis("Community")


def lasting_misfits(panel: Panel, other: Panel | None, *, seed: int = 0) -> pd.DataFrame:
    """The panel's ``misfits``, and whether each traded like that sector ``again`` in another."""
    table = misfits(embed_stocks(panel, seed=seed), panel)
    if other is None or other.sectors is None:
        return table
    then = misfits(embed_stocks(other, seed=seed), other)["trades like"].reindex(table.index)
    again = (then == table["trades like"]).astype(object).where(table.index.isin(other.prices))
    return table.assign(again=again).sort_values(["again", "share"], ascending=False)


def hedge_table(panel: Panel, n: int = 5) -> pd.DataFrame:
    """Each stock's :func:`hedge` in words, and the share of its variance that should go."""
    covariance, tickers = network_covariance(panel).to_numpy(), panel.prices.columns
    held = np.arange(len(tickers))
    baskets, removed = best_baskets(covariance, held, min(n, len(tickers) - 1))
    amounts = basket_weights(covariance, held, baskets)
    words = [
        ", ".join(
            f"{ticker} {weight:+.2f}".replace(" -", " −")
            for ticker, weight in zip(basket, weights, strict=True)
        )
        for basket, weights in zip(tickers.to_numpy()[baskets], amounts, strict=True)
    ]
    return pd.DataFrame({"Basket": words, "Should remove": removed[:, -1]}, tickers.rename("Stock"))


@dataclass(frozen=True, eq=False)
class Changes:
    """The test at one ``split``, and at ``others``, each between windows of ``span`` returns."""

    split: pd.Timestamp
    span: int
    test: NetworkDifference
    others: dict[pd.Timestamp, NetworkDifference]

    @property
    def summary(self) -> pd.DataFrame:
        """By the later window's first date: the ``distance``, ``chance`` and ``change``."""
        tests = dict(sorted((self.others | {self.split: self.test}).items()))
        table = pd.concat([test.summary for test in tests.values()])
        return table.set_axis(pd.Index(tests, name="split")).drop(columns="p_value")


def changes_around(history: History, factors: Factors, params: Parameters) -> Changes:
    """Compare the windows on either side of the ``event``, or else the last two.

    Real markets always drift, so the same is done a whole number of windows before and after.
    """
    dates, n_rows = history.prices.index, len(history.returns)
    span = max(history.rows_per_year, USUAL_MIN_SPAN)
    row = n_rows - min(span, n_rows // 2)
    if params.event:
        row = max(0, int(dates.searchsorted(params.event)) - 1)
    if (span := min(span, row, n_rows - row)) < FEWEST_TEST_ROWS:
        raise ShortHistoryError(
            f"Comparing two periods needs {FEWEST_TEST_ROWS} returns in each; these data have "
            f"{row:,} and {n_rows - row:,}."
        )

    def test(middle: int, draws: int) -> NetworkDifference:
        before, after = (window_at(history, end, span) for end in (middle, middle + span))
        if before is None or after is None:
            raise ShortHistoryError("Too few stocks trade on both sides to compare the networks.")
        options = params.model_dump(include={"fdr", "seed", "jobs"})
        return network_difference(before, after, factors=factors, draws=draws, **options)

    found, others = test(row, params.draws), {}
    rows = sorted(range(span + row % span, n_rows - span + 1, span), key=lambda r: abs(r - row))
    for middle in rows[1:_MOST_SPLITS]:
        with suppress(ShortHistoryError):
            others[dates[middle + 1]] = test(middle, _FEW_DRAWS)
    return Changes(dates[row + 1], span, found, others)
