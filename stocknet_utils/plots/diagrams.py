"""Small networks drawn stock by stock and link by link."""

from collections.abc import Collection, Mapping
from typing import Any

import networkx as nx
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import FancyArrowPatch
from matplotlib.path import Path

from stocknet_utils.common.inputs import Labels
from stocknet_utils.networks.signed import Network, as_graph, as_signed, signed_weight
from stocknet_utils.plots import style
from stocknet_utils.plots.arguments import among, names_of, sectors_of, titled

_MOST_NEIGHBOURS = 12
_LABEL_BOX = {"fc": "white", "ec": "none", "pad": 0.8}


@style.styled()
def plot_diagrams(
    networks: Network | Mapping[str, Network],
    *,
    weights: bool | Collection[str] = False,
    ax: Axes | None = None,
) -> Figure:
    """Draw networks of a few stocks side by side, stock by stock and link by link.

    Parameters
    ----------
    networks : SignedNetwork or networkx graph, or a mapping of them by title
    weights : bool or collection of str
        Whether each link carries its ``weight``, or the titles of the networks in which it does.
    ax : Axes, optional
        The space to divide into panels. By default, a new figure.

    Returns
    -------
    Figure
    """
    graphs = {title: as_graph(one) for title, one in titled(networks, "networks").items()}
    figure, panels = style.subplots(
        1, len(graphs), height=3.3 if len(graphs) < 3 else 2.8, squeeze=False, ax=ax
    )
    for axes, (title, graph) in zip(panels[0], graphs.items(), strict=True):
        weighted = weights if isinstance(weights, bool) else title in weights
        draw_diagram(axes, graph, weights=weighted)
        axes.set_title(style.literal(title, width=80), loc="center")
    return figure


def draw_diagram(axes: Axes, graph: nx.Graph, *, weights: bool = False, named: bool = True) -> None:
    """Draw a few stocks on a circle. Negative links are dashed, unless they are arrows."""
    turns = 2 * np.pi * (np.arange(len(graph)) + (len(graph) == 4) / 2) / len(graph)
    points = np.column_stack([np.sin(turns), np.cos(turns)])
    place = dict(zip(graph, points, strict=True))
    radius = 11 if named else 6
    for source, target, link in graph.edges(data=True):
        start, stop = place[source], place[target]
        bend = 0.13 if graph.is_directed() and graph.has_edge(target, source) else 0
        negative = signed_weight(link) < 0
        colour = style.NEGATIVE if negative else style.POSITIVE
        arrow = FancyArrowPatch(
            tuple(start),
            tuple(stop),
            arrowstyle="-|>" if graph.is_directed() else "-",
            connectionstyle=f"arc3,rad={bend}",
            mutation_scale=13,
            shrinkA=radius,
            shrinkB=radius,
            color=colour,
            lw=1.7,
            ls=(0, (3, 1.5)) if negative and not graph.is_directed() else "-",
        )
        axes.add_patch(arrow)
        if weights:
            along = stop - start
            x, y = start + along / 2 + bend * 0.6 * np.array([along[1], -along[0]])
            text = _number(signed_weight(link), "g")
            axes.text(x, y, text, ha="center", va="center", size=8.5, c=colour, bbox=_LABEL_BOX)
    axes.plot(*points.T, "o", ms=2 * radius, mfc="white", mec=style.INK, clip_on=False)
    for ticker, (x, y) in place.items() if named else ():
        axes.text(x, y, style.literal(ticker, width=4), ha="center", va="center_baseline")
    axes.set(aspect="equal", xlim=(-1.2, 1.2), ylim=(points[:, 1].min() - 0.22, 1.2))
    axes.set_axis_off()


@style.styled()
def plot_neighbourhood(
    network: Network,
    ticker: str,
    *,
    names: Labels | None = None,
    sectors: Labels | None = None,
    ax: Axes | None = None,
) -> Figure:
    """Draw one stock, with the arrows into it on the left and those out of it on the right.

    Parameters
    ----------
    network : SignedNetwork or networkx graph
    ticker : str
        Each side shows at most twelve neighbours, those with the largest coefficients.
    names, sectors : Panel, DataFrame or Series, optional
        By ticker. By default, those that the network was made with.
    ax : Axes, optional
        Where to draw. By default, a new figure.

    Returns
    -------
    Figure
    """
    network = as_signed(network)
    among([ticker], network.tickers)
    names = names_of(network, names, sectors)
    sectors = sectors_of(network, sectors, network.tickers)
    links = network.links
    sides = [
        links[links["target"] == ticker].set_index("source")["coefficient"],
        links[links["source"] == ticker].set_index("target")["coefficient"],
    ]
    colours = style.by_sector(network.tickers, sectors)["colour"]
    rows = int(np.clip(max(map(len, sides)), 3, _MOST_NEIGHBOURS))
    figure, axes = style.subplots(height=1.3 + 0.33 * rows, ax=ax)
    name, shown = style.literal(ticker, width=12), [ticker]
    titles = (f"In the regression of {name}", f"{name} is in the regression of")
    for side, every, title in zip((-1, 1), sides, titles, strict=True):
        kept = every[every.abs().nlargest(rows).index].sort_values(ascending=False)
        shown += list(kept.index)
        if len(kept) < len(every):
            title += f"\n({len(kept)} of {len(every)})"
        axes.text(side * 1.35, rows / 2 + 0.1, title, ha="center", va="bottom", weight="bold")
        if kept.empty:
            axes.text(side * 1.35, 0, "No stock", ha="center", va="center", c=style.MUTED)
        for k, (other, coefficient) in enumerate(kept.items()):
            y = (len(kept) - 1) / 2 - k
            _draw_spoke(axes, side, y, coefficient, gap=0.13 + 0.023 * min(len(str(ticker)), 12))
            axes.plot(side, y, "o", ms=9, c=colours[other])
            firm = None if names is None else names.get(other)
            label = other if pd.isna(firm) or firm == other else f"{other}: {firm}"
            align = "right" if side < 0 else "left"
            axes.text(side * 1.07, y, style.literal(label, width=28), ha=align, va="center", size=9)
    box = {"boxstyle": "round,pad=0.5", "fc": "white", "ec": colours[ticker], "lw": 2.5}
    axes.text(0, 0, name, ha="center", va="center", weight="bold", size=11, bbox=box, zorder=5)
    axes.set(xlim=(-2.15, 2.15), ylim=(-rows / 2, rows / 2 + 1.1))
    axes.set_axis_off()
    style.legend(figure, ax, style.sector_legend(sectors, shown))
    return figure


def _draw_spoke(axes: Axes, side: int, y: float, coefficient: float, *, gap: float) -> None:
    """An arrow that runs left to right between the centre and a neighbour at (side, y)."""
    colour = style.POSITIVE if coefficient > 0 else style.NEGATIVE
    route = [(side * x, y) for x in (0.96, 0.62, 0.31 + gap / 2)] + [(side * gap, y / 4)]
    codes = [Path.MOVETO, Path.LINETO, Path.CURVE3, Path.CURVE3]
    if side > 0:
        route, codes = route[::-1], [Path.MOVETO, Path.CURVE3, Path.CURVE3, Path.LINETO]
    look: dict[str, Any] = {"arrowstyle": "-|>", "mutation_scale": 11, "color": colour, "lw": 1.3}
    axes.add_patch(FancyArrowPatch(path=Path(route, codes), **look))
    text = _number(coefficient, ".2g")
    axes.text(side * 0.7, y, text, ha="center", va="center", size=8.5, c=colour, bbox=_LABEL_BOX)


def _number(value: float, spec: str) -> str:
    return format(value, "+" + spec).replace("-", "−")
