"""How the LASSO network changes with the penalty: paper 1's Figure 2."""

from collections.abc import Sequence
from typing import Any

import networkx as nx
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from stocknet_utils.networks.signed import SignedNetwork
from stocknet_utils.plots import style
from stocknet_utils.plots.network import add_legend, draw_network, sector_legend
from stocknet_utils.plots.positions import layout

PENALTY_LABEL = "Penalty λ"
ON_WHITE: dict[str, Any] = {"frameon": True, "edgecolor": "none", "framealpha": 0.9}


def mark_penalty(axes: Axes, penalty: float, grid: pd.Index) -> None:
    """A dotted line at the chosen penalty, if it lies within the grid."""
    if grid.min() <= penalty <= grid.max():
        axes.axvline(penalty, c=style.MUTED, ls=":", lw=1.2)


def plot_thinning(networks: Sequence[SignedNetwork], sectors: pd.Series | None = None) -> Figure:
    """Networks of the same stocks side by side on one layout, without their directions."""
    graphs = [network.to_undirected() for network in networks]
    fullest = max(graphs, key=nx.number_of_edges)
    positions = layout(fullest, sectors, kind="ring")
    handles = [] if sectors is None else sector_legend(sectors)
    figure, panels = style.subplots(1, len(graphs), height=3.8 if handles else 3.1, squeeze=False)
    for axes, network, graph in zip(panels[0], networks, graphs, strict=True):
        draw_network(axes, graph, sectors, positions=positions, thin_as=fullest.number_of_edges())
        axes.set_title(f"λ = {network.penalty:.3g}: {network.n_links:,} links", loc="center")
    add_legend(figure, handles)
    return figure


def plot_link_sweep(sweep: pd.DataFrame, *, penalty: float) -> Figure:
    """Paper 1's Figure 2, from a `link_sweep`. Counts are on a log scale that includes zero."""
    figure, panels = style.subplots(2, 2, height=6, gridspec_kw={"hspace": 0.08})
    density, kinds, flips, arrivals = panels.flat
    density.plot(sweep["density"], c=style.INK)
    density.set(title="A. Density", ylabel="Share of possible links", ylim=(0, None))
    density.yaxis.set_major_formatter(PercentFormatter(1))
    kinds.plot(sweep["links"], c=style.INK, label="All")
    kinds.plot(sweep["homogeneous"], c=style.SERIES[1], label="Homogeneous")
    kinds.plot(sweep["heterogeneous"], c=style.SERIES[2], label="Heterogeneous")
    kinds.set(title="B. Kinds of link", ylabel="Directed links")
    for axes, title, cases in (
        (flips, "C. Singular links that flip", ("negative_to_positive", "positive_to_negative")),
        (arrivals, "D. Singular links that appear", ("zero_to_positive", "zero_to_negative")),
    ):
        for case, colour in zip(cases, (style.POSITIVE, style.NEGATIVE), strict=True):
            label = case.replace("_", " ").capitalize()
            axes.plot(sweep[case].iloc[1:], c=colour, lw=1.1, alpha=0.85, label=label)
        axes.set(title=title, ylabel="Links in one step of λ")
    for axes in (kinds, flips, arrivals):
        highest = max(np.max(line.get_ydata(), initial=5) for line in axes.lines)
        axes.set_yscale("symlog", linthresh=1, linscale=0.4)
        axes.set_ylim(-0.2, highest * (40 if axes is kinds else 5))
        axes.yaxis.set_major_formatter("{x:,.0f}")
        if sweep.index[0] == 0 and len(sweep) > 20:  # nearly everything happens close to zero
            axes.set_xscale(
                "symlog", linthresh=10 ** np.floor(np.log10(sweep.index[1])), linscale=0.4
            )
            axes.set_xlim(0, sweep.index[-1])
            axes.xaxis.set_major_formatter("{x:g}")
        axes.legend(loc="upper right", **ON_WHITE)
    for axes in panels.flat:
        axes.set_xlabel(PENALTY_LABEL)
        mark_penalty(axes, penalty, sweep.index)
    return figure
