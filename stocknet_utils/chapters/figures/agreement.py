"""How the LASSO network agrees with the correlations and their tree: paper 1's Figures 3 and 5."""

from collections.abc import Sequence

import networkx as nx
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from stocknet_utils.plots import style
from stocknet_utils.plots.network import plot_network
from stocknet_utils.plots.positions import layout


@style.styled()
def plot_consistency(
    tables: Sequence[tuple[float, pd.DataFrame]], sweep: pd.DataFrame, *, penalty: float
) -> Figure:
    """Paper 1's Figure 3, from three (penalty, `pair_table`) and a `consistency_sweep`."""
    figure, panels = style.subplots(2, 2, height=6.6, gridspec_kw={"hspace": 0.08})
    for axes, letter, (value, pairs) in zip(panels.flat, "ABC", tables, strict=False):
        _draw_quadrants(axes, pairs)
        axes.set_title(f"{letter}. λ = {value:.3g}: {len(pairs):,} linked pairs")
    axes = panels[1, 1]
    axes.plot(sweep["consistent"], c=style.INK, label="Signs agree (I and III)")
    axes.plot(sweep["quadrant_1"], c=style.POSITIVE, lw=1.2, label="Both positive (I)")
    axes.plot(sweep["quadrant_3"], c=style.NEGATIVE, lw=1.2, label="Both negative (III)")
    axes.set(title="D. Every penalty", xlabel=style.PENALTY_LABEL, ylabel="Share of linked pairs")
    axes.set_ylim(-0.02, 1.03)
    if not sweep["pairs"].any():
        axes.set_xticks([])
        style.say_empty(axes, "No link")
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    axes.legend(loc="best", **style.ON_WHITE)
    style.mark_penalty(axes, penalty, sweep.index)
    return figure


def _draw_quadrants(axes: Axes, pairs: pd.DataFrame) -> None:
    axes.set(xlabel="Correlation ρ", ylabel="Mean coefficient", xlim=(-1.02, 1.02))
    axes.set_xticks([-1, -0.5, 0, 0.5, 1])
    if pairs.empty:
        style.say_empty(axes, "No link")
        return
    # The scale is linear near zero and logarithmic beyond, or a few large values hide the rest.
    sizes = pairs["coefficient"].abs()
    knee = 10 ** np.floor(np.log10(sizes.median()))
    axes.set_yscale("asinh", linear_width=knee / 2)
    axes.minorticks_off()
    reach = max(sizes.max(), 4 * knee) * 5
    ticks = knee * 10.0 ** np.arange(0, np.log10(reach / knee))
    axes.set(ylim=(-reach, reach), yticks=[*-ticks, 0, *ticks])
    axes.yaxis.set_major_formatter(lambda value, _: f"{value:g}".replace("-", "−"))
    look = {
        "ms": np.clip(90 / len(pairs) ** 0.5, 1.2, 5),
        "mew": 0,
        "rasterized": len(pairs) > 2000,
    }
    for quadrant, name, colour, x, y in (
        (1, "I", style.POSITIVE, 0.99, 0.95),
        (2, "II", style.INK, 0.02, 0.95),
        (3, "III", style.NEGATIVE, 0.02, 0.02),
        (4, "IV", style.INK, 0.99, 0.02),
    ):
        dots = pairs[pairs["quadrant"] == quadrant]
        axes.plot(dots["correlation"], dots["coefficient"], "o", c=colour, alpha=0.5, **look)
        share, align = len(dots) / len(pairs), "right" if x > 0.5 else "left"
        axes.text(
            x, y, f"{name}: {share:.1%}", c=colour, ha=align, size=9, transform=axes.transAxes
        )
    axes.axhline(0, c=style.MUTED, lw=0.7)
    axes.axvline(0, c=style.MUTED, lw=0.7)


@style.styled()
def plot_overlap(sweep: pd.DataFrame, tree_links: int, *, penalty: float) -> Figure:
    """Paper 1's Figure 5, from an `overlap_sweep`, with the chance level added."""
    figure, panels = style.subplots(1, 2, height=3.4, sharey=True)
    titles = {"shared": "A. Tree on ρ", "shared_absolute": "B. Tree on |ρ|"}
    for axes, (column, title) in zip(panels, titles.items(), strict=True):
        axes.plot(sweep[column] / tree_links, label="LASSO network")
        axes.plot(sweep["chance"] / tree_links, c=style.MUTED, label="Random network, same size")
        axes.set(title=title, xlabel=style.PENALTY_LABEL, ylim=(-0.02, 1.03))
        axes.grid(axis="y")
        style.mark_penalty(axes, penalty, sweep.index)
    panels[0].set_ylabel("Share of the tree's links")
    panels[0].yaxis.set_major_formatter(PercentFormatter(1))
    figure.legend(*panels[0].get_legend_handles_labels(), loc="outside lower center", ncols=2)
    return figure


@style.styled()
def plot_missed_links(tree: nx.Graph, table: pd.DataFrame, sectors: pd.Series | None) -> Figure:
    """A spanning tree, with the links of its `tree_table` that the network lacks in black."""
    positions = layout(tree, kind="spread")
    figure = plot_network(tree, sectors, positions=positions)
    missed = table[~table["shared"]]
    ends = np.stack([positions.loc[missed[end]] for end in ("stock_1", "stock_2")], axis=1)
    width = np.clip(35 / len(tree) ** 0.5, 1, 2.6)
    figure.axes[0].add_collection(LineCollection(list(ends), colors="black", lw=width, zorder=3.5))
    return figure
