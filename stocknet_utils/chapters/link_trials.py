"""Checks of the test of links, and the periods whose networks a chapter compares."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import ndtri

from stocknet_utils.data.panel import History, Panel
from stocknet_utils.data.simulated import simulate_market
from stocknet_utils.data.windows import USUAL_MIN_SPAN, window_at
from stocknet_utils.networks.lasso import lasso_network
from stocknet_utils.networks.pair_scores import FEWEST_TEST_ROWS
from stocknet_utils.networks.significance import SignificantLinks, significant_links
from stocknet_utils.studies.recovery import score_links


def planted_trials(
    fdr: float, *, n_stocks: int = 200, n_days: int = 500, repeats: int = 5, seed: int = 0
) -> pd.DataFrame:
    """The share of ``false`` links among those that each method draws, and of true ones ``found``.

    The markets have planted links, one factor, and a volatility that all stocks share.
    """
    rows: list[dict[str, object]] = []
    for rng in np.random.default_rng(seed).spawn(repeats):
        market = simulate_market(n_stocks, n_days + 1, factors=False, seed=int(rng.integers(2**31)))
        factor = np.outer(rng.normal(0, 0.01, n_days), rng.uniform(0.5, 1.4, n_stocks))
        storms = np.exp(rng.normal(0, 0.4, n_days // 20 + 1)).repeat(20)[:n_days, None]
        returns = (market.returns + factor) * storms
        networks = {
            "Paper 1's 2(3N − 6) arrows": lasso_network(returns),
            "The plain test": significant_links(returns, fdr, None, robust=False).network,
            "That, with the market removed": significant_links(returns, fdr, robust=False).network,
            "That, with scaled days and ranks": significant_links(returns, fdr).network,
        }
        for name, network in networks.items():
            scores = score_links(network, market.precision)
            false = np.nan_to_num(1 - scores["signed_precision"])
            rows.append(
                {
                    "method": name,
                    "links": scores["links"],
                    "false": false,
                    "found": scores["signed_recall"],
                }
            )
    return pd.DataFrame(rows).groupby("method", sort=False).mean()


def passing_by_luck(real: SignificantLinks, null: SignificantLinks) -> int:
    """The pairs of a market with no link whose scores would have passed among the real ones."""
    cut = -ndtri(real.fdr * max(len(real.links), 1) / real.n_tests / 2)
    return int((null.scores.abs().to_numpy() >= cut).sum() // 2)


def lasting_signs(tested: SignificantLinks, other: SignificantLinks) -> pd.DataFrame:
    """For positive and negative ``links``: the share with the ``same`` sign in another period."""
    links = tested.links
    i, j = (other.tickers.get_indexer(links[end]) for end in ("source", "target"))
    sizes = links["partial_correlation"]
    same = (other.scores.to_numpy()[i, j] * sizes > 0)[(i >= 0) & (j >= 0)]
    signs = (sizes > 0).map({True: "positive", False: "negative"})
    return same.groupby(signs).agg(links="size", same="mean")


@dataclass(frozen=True, eq=False)
class WindowPair:
    """Two neighbouring windows of one length."""

    before: Panel
    after: Panel

    @property
    def split(self) -> pd.Timestamp:
        """The first date of the later one's returns."""
        return self.after.returns.index[0]


def compared_periods(
    history: History, span: int | None = None, event: str | None = None
) -> dict[str, WindowPair]:
    """The windows around an event or a crisis's start, and the calmest pair clear of those.

    With neither, or no room around it, the first pair is the latest. A window holds a year, or less
    where that leaves no room for two pairs.
    """
    n_rows = len(history.prices) - 1
    given = span is not None
    if span is None:
        span = min(max(history.rows_per_year, USUAL_MIN_SPAN), n_rows // 4)
        span = span if span >= FEWEST_TEST_ROWS else n_rows // 2
    name, middle = "The latest periods", n_rows - span
    if day := event or (history.crisis and history.crisis[0]):
        onset = int(history.prices.index.searchsorted(day)) - 1
        room = min(onset, n_rows - onset)
        if room >= (span if given else FEWEST_TEST_ROWS):
            name, middle = f"Around the {'event' if event else 'crisis'}", onset
            span = min(span, room)
    middles = {name: middle} if middle >= span >= FEWEST_TEST_ROWS else {}
    clear = [row for row in range(span, n_rows - span + 1) if abs(row - middle) >= 2 * span]
    if middles and clear:
        spread = history.returns.mean(axis=1).rolling(span).std().fillna(np.inf).to_numpy()
        middles["Two calm periods"] = min(
            clear, key=lambda row: spread[[row - 1, row + span - 1]].max()
        )
    found = {}
    for name, row in middles.items():
        before, after = (window_at(history, end, span) for end in (row, row + span))
        if before and after:
            found[name] = WindowPair(before, after)
    return found


def mean_correlation(returns: pd.DataFrame) -> float:
    """The mean over all pairs of stocks."""
    n_stocks = returns.shape[1]
    return float(
        ((returns / returns.std()).sum(axis=1).var() - n_stocks) / (n_stocks**2 - n_stocks)
    )
