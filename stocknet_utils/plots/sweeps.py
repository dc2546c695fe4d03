"""Figures of how the LASSO network changes with the penalty."""

from collections.abc import Sequence

import networkx as nx
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from stocknet_utils.common.inputs import Labels, expect
from stocknet_utils.networks.lasso import LassoPath
from stocknet_utils.networks.signed import Network, as_signed
from stocknet_utils.plots import style
from stocknet_utils.plots.arguments import sectors_of, several, table_from
from stocknet_utils.plots.network import checked_positions, draw_network
from stocknet_utils.plots.positions import layout
from stocknet_utils.structure.links import link_sweep


@style.styled()
def plot_path(path: LassoPath, *, penalty: float | None = None, ax: Axes | None = None) -> Figure:
    """Count the positive and negative links, from the smallest penalty to the empty network.

    Parameters
    ----------
    path : LassoPath
        From ``lasso_path``.
    penalty : float, optional
        One to mark.
    ax : Axes, optional
        Where to draw. By default, a new figure.

    Returns
    -------
    Figure
    """
    expect(path, LassoPath, "path", "lasso_path")
    lowest = path.penalties.min()
    top = max(path.largest_penalty, 1.5 * lowest, 1e-12)
    grid = pd.Index(np.geomspace(lowest or top / 1000, top, 60))
    signs = [np.sign(path.network(stop).matrix.data) for stop in grid]
    figure, axes = style.subplots(height=3.4, ax=ax)
    for sign, name, colour in ((1, "Positive", style.POSITIVE), (-1, "Negative", style.NEGATIVE)):
        axes.plot(grid, [(links == sign).sum() for links in signs], color=colour, label=name)
    style.count_axis(axes, 2 * max(len(signs[0]), 5))
    axes.set_ylabel("Directed links (log scale)")
    style.penalty_axis(axes)
    style.mark_penalty(axes, penalty, grid)
    axes.legend(loc="upper right", **style.ON_WHITE)
    return figure


@style.styled()
def plot_thinning(
    networks: LassoPath | Sequence[Network],
    sectors: Labels | None = None,
    *,
    ax: Axes | None = None,
) -> Figure:
    """Draw networks of the same stocks at several penalties on one ring, without directions.

    Parameters
    ----------
    networks : LassoPath, or a list of SignedNetwork
        A path gives its smallest, middle and largest penalty.
    sectors : Panel, DataFrame or Series, optional
        Labels by ticker, for the colours. By default, those that the result was made with.
    ax : Axes, optional
        The space to divide into panels. By default, a new figure.

    Returns
    -------
    Figure
    """
    if isinstance(networks, LassoPath):
        grid = np.sort(networks.penalties)
        networks = [networks.network(stop) for stop in np.unique(grid[[0, len(grid) // 2, -1]])]
    signed = [as_signed(network) for network in several(networks, "networks")]
    sectors = sectors_of(signed[0], sectors, signed[0].tickers)
    graphs = [network.to_undirected() for network in signed]
    fullest = max(graphs, key=nx.number_of_edges)
    positions = layout(fullest, sectors, kind="ring")
    for graph in graphs:
        checked_positions(positions, graph)
    handles = style.sector_legend(sectors, fullest)
    figure, panels = style.subplots(
        1, len(graphs), height=3.8 if handles else 3.1, squeeze=False, ax=ax
    )
    for axes, network, graph in zip(panels[0], signed, graphs, strict=True):
        penalty = f"λ = {network.penalty:.3g}: " if np.isfinite(network.penalty) else ""
        title, most = f"{penalty}{network.n_links:,} links", fullest.number_of_edges()
        draw_network(axes, graph, sectors, positions=positions, title=title, thin_as=most)
    style.legend(figure, ax, handles)
    return figure


@style.styled()
def plot_link_sweep(
    path: LassoPath | pd.DataFrame, *, penalty: float | None = None, ax: Axes | None = None
) -> Figure:
    """Count each kind of link against the penalty, as in paper 1's Figure 2.

    Counts are on a log scale that includes zero.

    Parameters
    ----------
    path : LassoPath
        From ``lasso_path``; its ``link_sweep`` will do.
    penalty : float, optional
        One to mark.
    ax : Axes, optional
        The space to divide into panels. By default, a new figure.

    Returns
    -------
    Figure
    """
    sweep = link_sweep(path) if isinstance(path, LassoPath) else path
    sweep = table_from(sweep, "path", "lasso_path or link_sweep", ("density", "homogeneous"))
    figure, panels = style.subplots(2, 2, height=6, gridspec_kw={"hspace": 0.08}, ax=ax)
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
        style.count_axis(axes, highest * (40 if axes is kinds else 5))
        if sweep.index[0] == 0 and len(sweep) > 20:  # nearly everything happens close to zero
            axes.set_xscale(
                "symlog", linthresh=10 ** np.floor(np.log10(sweep.index[1])), linscale=0.4
            )
            axes.set_xlim(0, sweep.index[-1])
            axes.xaxis.set_major_formatter("{x:g}")
        axes.legend(loc="upper right", **style.ON_WHITE)
    for axes in panels.flat:
        axes.set_xlabel(style.PENALTY_LABEL)
        style.mark_penalty(axes, penalty, sweep.index)
    return figure
