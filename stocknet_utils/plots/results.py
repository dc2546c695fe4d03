"""The picture that each result's ``plot`` method draws."""

from typing import Any

from matplotlib.axes import Axes

from stocknet_utils import plots

# By name, so that drawing one result imports no other's libraries. The options leave one panel.
PICTURES: dict[str, tuple[str, dict[str, str]]] = {
    "PricedStocks": ("plot_prices", {}),
    "SignedNetwork": ("plot_network", {}),
    "LassoPath": ("plot_path", {}),
    "LinkCounts": ("plot_counts", {}),
    "TriangleCounts": ("plot_counts", {}),
    "SignConsistency": ("plot_counts", {}),
    "Overlap": ("plot_counts", {}),
    "Frustration": ("plot_counts", {}),
    "Embedding": ("plot_embedding", {}),
    "Projection": ("plot_embedding", {}),
    "Tuning": ("plot_scan", {}),
    "NullTest": ("plot_null_test", {"only": "negative links"}),
    "BalanceTest": ("plot_balance_tests", {"only": "triangles"}),
    "PretendSplit": ("plot_split", {}),
    "LinkStability": ("plot_frequencies", {"only": "counts"}),
    "PenaltyChoice": ("plot_penalty_choices", {}),
    "Recovery": ("plot_recovery", {"only": "precision"}),
    "Comparison": ("plot_overlaps", {}),
    "RollingNetworks": ("plot_rolling", {"only": "density"}),
    "CrisisTest": ("plot_crisis_spells", {"only": "tree_length"}),
    "Journey": ("plot_journey", {"only": "map"}),
    "SignificantLinks": ("plot_scores", {}),
    "NetworkDifference": ("plot_change", {}),
    "HubRanks": ("plot_hub_ranks", {"only": "stocks"}),
    "Robustness": ("plot_robustness", {"only": "links"}),
    "LaggedNetwork": ("plot_leads", {}),
    "Spillovers": ("plot_spillovers", {}),
    "RollingSpillovers": ("plot_rolling_spillovers", {}),
    "Backtest": ("plot_wealth", {}),
    "Ledger": ("plot_wealth", {}),
    "Hedge": ("plot_hedge", {}),
    "RiskTrial": ("plot_risk_forecasts", {}),
}


def draw(result: object, ax: Axes | None, **options: Any) -> Axes:
    """Call the result's plot function, and return the panel that it drew on."""
    for kind in type(result).__mro__:
        if kind.__name__ in PICTURES:
            name, defaults = PICTURES[kind.__name__]
            figure = getattr(plots, name)(result, ax=ax, **defaults | options)
            return figure.axes[0] if ax is None else ax
    raise NotImplementedError(f"{type(result).__name__} has no picture.")
