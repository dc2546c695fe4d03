"""Which findings about a network survive another window, penalty, frequency and set of factors."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from stocknet_utils.common.errors import InputError
from stocknet_utils.common.inputs import (
    Data,
    Labels,
    Market,
    as_returns,
    as_sectors,
    checked_count,
    stocks_of,
)
from stocknet_utils.common.parallel import map_seeded
from stocknet_utils.common.results import Result
from stocknet_utils.common.wording import counted
from stocknet_utils.networks.lasso import lasso_network
from stocknet_utils.networks.pair_scores import (
    FEWEST_TEST_ROWS,
    NodewiseFit,
    PairScores,
    is_estimated,
    own_shocks,
)
from stocknet_utils.networks.significance import discoveries, significant_links
from stocknet_utils.networks.transforms import Factors, factor_returns
from stocknet_utils.structure.groups import communities, purity_of_pairs
from stocknet_utils.studies.nulls import p_value

MAIN, OTHER_WINDOW = "As reported", "Another window"
FINDINGS = ("links", "sectors", "communities", "hubs")
_ROWS_SUMMED, _COMPONENTS, _HUB_SHARE = 5, 5, 0.1


@dataclass(frozen=True, eq=False, repr=False)
class Robustness(Result):
    """The result of :func:`robustness`.

    Attributes
    ----------
    summary : DataFrame
        By ``variation`` and ``finding``: the ``share`` found, its mean by ``chance``, a one-sided
        ``p_value``, and a ``verdict``. That is "holds" if p ≤ 0.05 and at least half of the first
        variation's lead over chance is left, "weaker" if only p ≤ 0.05, and otherwise "gone".
    significant : Series
        By variation, the number of its own links that pass the test.
    skipped : dict
        The reason, by name, for each variation that the data cannot bear.
    """

    summary: pd.DataFrame
    significant: pd.Series
    skipped: dict[str, str]

    def __repr__(self) -> str:
        varied = self.summary["verdict"].drop(MAIN)
        return f"Robustness({(varied == 'holds').sum()} of {counted(len(varied), 'check')} hold)"


def robustness(
    returns: Data,
    other: Data | None = None,
    *,
    factors: Factors = "market",
    labels: Labels | None = None,
    fdr: float = 0.1,
    draws: int = 199,
    seed: int = 0,
    jobs: int = 1,
) -> Robustness:
    """Change one choice at a time, and measure how much of each finding comes back.

    The variations are another window, half and twice the penalty, returns summed over five rows,
    and other factors. Each draws as many links as :func:`significant_links` first found, its
    surest, so that a variation with fewer rows is not marked down for passing fewer.

    ===========  ===========================================================================
    links        The share of the first links that it draws again, with the same sign
    sectors      The share of its links that stay within a sector
    communities  The share of its positive links that stay within the first communities
    hubs         The share of the first top tenth by strength that are in its own top tenth
    ===========  ===========================================================================

    Chance deals the variation's stocks out again at random. Only ``other`` is new evidence: the
    rest reuse the same returns, so they find some of the same noise.

    Parameters
    ----------
    returns : Panel, DataFrame or array of shape (n_days, n_stocks)
    other : Panel, DataFrame or array, optional
        Returns of a period that does not overlap; the stocks in both are compared. Without it,
        each half of ``returns`` is a variation.
    factors, fdr
        As for :func:`significant_links`.
    labels : Series, DataFrame or Panel, optional
        By ticker. By default the panel's.
    draws : int
        Deals of the stocks.
    seed, jobs : int
        The number of jobs never changes the result.

    Returns
    -------
    Robustness

    Raises
    ------
    InputError
        If no link is significant, so that there is no finding to vary.

    Examples
    --------
    >>> from stocknet_utils import simulate_market
    >>> returns = simulate_market(40, 500).returns
    >>> robustness(returns[:250], returns[250:]).summary.loc["Another window", "verdict"]["links"]
    'holds'
    """
    row = getattr(returns, "period", "row") if isinstance(returns, Market) else "row"
    stocks, returns = stocks_of(returns), as_returns(returns)
    sectors = as_sectors(stocks if labels is None else labels, returns.columns)
    checked_count("draws", draws, least=20)
    tested = significant_links(returns, fdr, factors)
    if tested.links.empty:
        raise InputError("No link is significant, so there is no finding to vary.")
    groups = {
        "sectors": pd.Series(sectors, dtype=object).reindex(returns.columns),
        "communities": communities(tested.network, seed=seed).reindex(returns.columns),
    }
    main = _Variation(returns, factors)
    first = _First(tested.links, tested.fdr, groups, main.strengths(main.fit()), draws)
    variations = _variations(main, None if other is None else as_returns(other, "other"), row)
    tasks = list(variations.values())
    found = map_seeded(_vary, first, tasks, seed=seed, jobs=jobs, label="Variations")
    named = dict(zip(variations, found, strict=True))
    done = {name: each for name, each in named.items() if not isinstance(each, str)}
    table = pd.concat(
        {name: each[0] for name, each in done.items()}, names=["variation", "finding"]
    )
    lead = table["share"] - table["chance"]
    kept = lead >= lead[MAIN].reindex(table.index, level="finding") / 2
    table["verdict"] = np.select([table["p_value"] > 0.05, kept], ["gone", "holds"], "weaker")
    significant = pd.Series({name: each[1] for name, each in done.items()}, name="significant")
    skipped = {name: each for name, each in named.items() if isinstance(each, str)}
    return Robustness(table, significant.rename_axis("variation"), skipped)


@dataclass(frozen=True)
class _Variation:
    returns: pd.DataFrame
    factors: Factors
    times_penalty: float = 1

    def fit(self) -> NodewiseFit:
        penalty = self.times_penalty * (np.log(self.returns.shape[1]) / len(self.returns)) ** 0.5
        return NodewiseFit.of(own_shocks(self.returns, self.factors), penalty)

    def strengths(self, fit: NodewiseFit) -> pd.Series:
        """As in ``hub_ranks``, at this multiple of its penalty."""
        rows = pd.DataFrame(fit.standardised)
        network = lasso_network(rows, threads=1)
        if self.times_penalty != 1:
            network = lasso_network(rows, self.times_penalty * network.penalty, threads=1)
        weights = abs(network.matrix + network.matrix.T) / 2
        return pd.Series(weights.sum(axis=1), self.returns.columns)


class _First(NamedTuple):
    links: pd.DataFrame
    fdr: float
    groups: dict[str, pd.Series]
    strengths: pd.Series
    draws: int


def _variations(main: _Variation, other: pd.DataFrame | None, row: str) -> dict[str, _Variation]:
    returns, factors = main.returns, main.factors
    is_table = not (factors is None or is_estimated(factors))
    own = factor_returns(returns, factors)  # on the same rows, so that both can be cut and summed

    def on_rows(rows: NDArray, groups: NDArray | None = None) -> _Variation:
        def cut(table: pd.DataFrame) -> pd.DataFrame:
            part = table.iloc[rows]
            return (part if groups is None else part.groupby(groups).sum()).reset_index(drop=True)

        return _Variation(cut(returns), cut(own) if is_table else factors)

    rows, found = np.arange(len(returns)), {MAIN: main}
    if other is None:
        found["First half"], found["Second half"] = map(on_rows, np.array_split(rows, 2))
    else:
        shared = returns.columns.intersection(other.dropna(axis=1).columns)
        found[OTHER_WINDOW] = _Variation(other[shared], factors)
    found["Half the penalty"] = replace(main, times_penalty=0.5)
    found["Twice the penalty"] = replace(main, times_penalty=2)
    n = int(np.clip(len(rows) // FEWEST_TEST_ROWS, 2, _ROWS_SUMMED))
    whole = rows[len(rows) % n :]
    found[f"Returns over {n} {row}s"] = on_rows(whole, np.arange(len(whole)) // n)
    count = max(1, min(_COMPONENTS, min(returns.shape) // 4))
    rivals: dict[str, Factors] = {
        "No factor": None,
        "The market alone": "market",
        counted(count, "component"): count,
    }
    same = "a table" if is_table else factors or None
    return found | {
        name: _Variation(returns, each) for name, each in rivals.items() if each != same
    }


def _vary(
    first: _First, variation: _Variation, rng: np.random.Generator
) -> tuple[pd.DataFrame, int] | str:
    """The variation's findings and its count of significant links, or why it has none."""
    tickers = variation.returns.columns
    ends = np.array([tickers.get_indexer(first.links[end]) for end in ("source", "target")])
    present = (ends >= 0).all(axis=0)
    if not present.any():
        return "It has no pair of the linked stocks."
    try:
        fit = variation.fit()
    except InputError as fault:
        return str(fault)
    scores, upper = PairScores(fit).scores, np.triu_indices(len(tickers), 1)
    surest = np.argpartition(-np.abs(scores[upper]), present.sum() - 1)[: present.sum()]
    i, j = upper[0][surest], upper[1][surest]
    signs, was = np.sign(scores[i, j]), np.zeros(scores.shape, np.int8)
    was[tuple(ends[:, present])] = np.sign(first.links["partial_correlation"][present])
    was += was.T
    sector, community = (pd.factorize(first.groups[name][tickers])[0] for name in FINDINGS[1:3])
    was_hub = np.isin(np.arange(len(tickers)), _top(first.strengths[tickers]))
    hubs = _top(variation.strengths(fit))

    def shares(order: NDArray) -> list[float]:
        a, b = order[i], order[j]
        return [
            np.mean(was[a, b] == signs),
            purity_of_pairs(sector[a], sector[b]),
            purity_of_pairs(community[a][signs > 0], community[b][signs > 0]),
            was_hub[order[hubs]].mean(),
        ]

    observed = np.array(shares(np.arange(len(tickers))))
    dealt = np.array([shares(rng.permutation(len(tickers))) for _ in range(first.draws)])
    rows = {
        name: [share, np.nanmean(null), p_value(share, null[~np.isnan(null)], side="high")]
        for name, share, null in zip(FINDINGS, observed, dealt.T, strict=True)
        if not np.isnan(share)
    }
    table = pd.DataFrame.from_dict(rows, orient="index", columns=["share", "chance", "p_value"])
    return table, len(discoveries(scores, first.fdr)[0])


def _top(strengths: pd.Series) -> NDArray:
    count = max(2, round(_HUB_SHARE * len(strengths)))
    return np.argsort(-strengths.to_numpy(), kind="stable")[:count]
