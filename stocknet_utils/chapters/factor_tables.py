"""What removing factors does to the LASSO network, on the data and where the truth is known."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from stocknet_utils.data.panel import Panel
from stocknet_utils.data.simulated import simulate_market
from stocknet_utils.networks.lasso import lasso_network
from stocknet_utils.networks.signed import SignedNetwork
from stocknet_utils.networks.transforms import Factors, factor_returns, remove_factors
from stocknet_utils.structure.groups import link_overlap, sector_purity
from stocknet_utils.structure.links import negative_share
from stocknet_utils.studies.recovery import score_links


def usual_removals(returns: pd.DataFrame) -> dict[str, Factors]:
    """Nothing, the market, and as many of 3, 10 and 30 components as the data can spare."""
    most = min(returns.shape) // 4
    several: dict[str, Factors] = {f"{k} components": k for k in (3, 10, 30) if k <= most}
    return {"Nothing": None, "The market": "market", **several}


def hub_table(panel: Panel, networks: Mapping[str, SignedNetwork]) -> pd.DataFrame:
    """By ticker: its correlation with the ``market``, and its linked stocks in each network."""
    market = panel.returns.corrwith(factor_returns(panel)["market"])
    degrees = {name: abs(network.signs).sum(axis=1) for name, network in networks.items()}
    return market.to_frame("market").assign(**degrees)


def removal_table(panel: Panel, removals: Mapping[str, Factors], links: int | None) -> pd.DataFrame:
    """A row for each removal, on a network of one size."""
    plain, rows = lasso_network(panel.returns, links=links), {}
    for name, factors in removals.items():
        left = remove_factors(panel, factors)
        network = lasso_network(left, links=links)
        rows[name] = {
            "variance left": (left.var() / panel.returns.var()).median(),
            "overlap": link_overlap(network, plain),
            "negative": negative_share(network),
        }
        if panel.sectors is not None:
            rows[name]["within a sector"] = sector_purity(network, panel.sectors)
    return pd.DataFrame.from_dict(rows, orient="index").rename_axis("removed")


def borrowed_factors(returns: pd.DataFrame, *, seed: int = 0) -> pd.DataFrame:
    """The share of negative links in a random half of the stocks, by where its factors come from.

    The ``own`` ones are mixtures of that half. The ``borrowed`` ones come from the other half, so
    that they force nothing on the residuals.
    """
    order = np.random.default_rng(seed).permutation(returns.shape[1])
    half, others = returns.iloc[:, order[::2]], returns.iloc[:, order[1::2]]
    rows = {
        name: [
            negative_share(lasso_network(remove_factors(half, each)))
            for each in (factors, factor_returns(others, factors))
        ]
        for name, factors in usual_removals(others).items()
        if factors
    }
    table = pd.DataFrame.from_dict(rows, orient="index", columns=["own", "borrowed"])
    return table.rename_axis("removed")


def planted_recall(
    components: Sequence[int],
    *,
    n_stocks: int = 100,
    n_days: int = 500,
    repeats: int = 5,
    seed: int = 0,
) -> pd.DataFrame:
    """The share of a simulated market's links that a network of the true size finds, by sign.

    A row is a number of components removed. The last, ``"no factors"``, is the same market drawn
    without any.
    """
    rows: list[dict[str, object]] = []
    for draw in np.random.default_rng(seed).integers(2**31, size=repeats).tolist():
        market = simulate_market(n_stocks, n_days + 1, seed=draw)
        size = int(np.count_nonzero(market.precision) - n_stocks) // 2
        series: dict[object, pd.DataFrame] = {k: remove_factors(market, k) for k in components}
        series["no factors"] = simulate_market(
            n_stocks, n_days + 1, factors=False, seed=draw
        ).returns
        for name, returns in series.items():
            scores = score_links(lasso_network(returns, pairs=size), market.precision)
            rows.append({"components": name, **scores})
    means = pd.DataFrame(rows).groupby("components", sort=False).mean()
    return means[["signed_recall", "negative_recall"]].set_axis(["all", "negative"], axis=1)
