"""Draw any stock network: sectors as colours, signs as colours of links, directions as arrows."""

import warnings
from collections.abc import Iterable
from typing import Any

import networkx as nx
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection, PolyCollection
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties
from matplotlib.lines import Line2D
from matplotlib.patches import Wedge
from matplotlib.patheffects import withStroke
from matplotlib.textpath import text_to_path
from numpy.typing import NDArray

from stocknet_utils.common.errors import InputError
from stocknet_utils.common.inputs import Labels
from stocknet_utils.networks.signed import Network, as_graph, signed_weight
from stocknet_utils.plots import style
from stocknet_utils.plots.arguments import among, sectors_of, table_from
from stocknet_utils.plots.positions import Kind, layout
from stocknet_utils.plots.ribbons import ring_routes

_MAX_RING_TICKERS = 260
_MAX_SPREAD_TICKERS = 40
_MAX_VECTOR_LINKS = 3000  # more would make a PDF slow to open
_FULL_SIDE = 7.7  # inches across a ring that has a figure to itself
_SECTOR_NAMES_FROM = 0.7  # of that side; a smaller ring names its sectors in the legend
_OVERHANG = 4  # degrees by which a sector's name may pass each end of its arc
_HALO = [withStroke(linewidth=2.5, foreground="white")]


@style.styled()
def plot_network(
    network: Network,
    sectors: Labels | None = None,
    *,
    positions: pd.DataFrame | None = None,
    kind: Kind = "auto",
    highlight: Iterable[str] = (),
    ax: Axes | None = None,
) -> Figure:
    """Draw a network, and name its stocks and sectors as far as they fit.

    Parameters
    ----------
    network : SignedNetwork or networkx graph
        A link is negative if its ``sign`` or its ``weight`` is. Any other is positive, or grey if
        it has no ``sign``. Directed links get arrowheads.
    sectors : Panel, DataFrame or Series, optional
        Labels by ticker, for the colours. By default, those that the result was made with.
    positions : DataFrame, optional
        From `layout`; pass the same to several plots to make them comparable.
    kind : {"auto", "ring", "spread"}
        The `layout` to make when no positions are given.
    highlight : iterable of str
        Stocks to mark and name.
    ax : Axes, optional
        Where to draw. By default, a new figure.

    Returns
    -------
    Figure

    Examples
    --------
    >>> figure = plot_network(nx.DiGraph([("A", "B", {"sign": 1}), ("B", "C", {"sign": -1})]))
    >>> [text.get_text() for text in figure.legends[0].get_texts()]
    ['Positive link (1)', 'Negative link (1)']
    """
    graph = as_graph(network)
    sectors, highlight = sectors_of(network, sectors, graph), among(highlight, graph)
    positions = layout(graph, sectors, kind=kind) if positions is None else positions
    ring = _is_ring(checked_positions(positions, graph))
    width, depth = np.ptp(positions[["x", "y"]].to_numpy(), axis=0)
    spread_height = np.clip(style.WIDTH * depth / (width or 1), 2, 6) + 0.9
    figure, axes = style.subplots(height=style.WIDTH + 0.3 if ring else spread_height, ax=ax)
    scale = 1 if ax is None else min(1, min(ax.bbox.size) / figure.dpi / _FULL_SIDE)
    draw_network(axes, graph, sectors, positions=positions, labels=True, scale=scale)
    mark_stocks(axes, positions.loc[highlight, ["x", "y"]])
    signs = _signs(graph)
    marker = ">" if graph.is_directed() else ""
    handles = [
        Line2D([], [], color=colour, marker=marker, label=f"{name} link ({count:,})")
        for name, colour, count in (
            ("Positive", style.POSITIVE, (signs > 0).sum()),
            ("Negative", style.NEGATIVE, (signs < 0).sum()),
        )
        if count
    ]
    if sectors is not None:
        written = {text.get_gid() for text in axes.texts}
        unnamed = ~sectors.reindex(list(graph)).astype(str).isin(written)
        handles += style.sector_legend(sectors, unnamed.index[unnamed])
    style.legend(figure, ax, handles)
    return figure


def draw_network(
    axes: Axes,
    graph: nx.Graph,
    sectors: pd.Series | None = None,
    *,
    positions: pd.DataFrame | None = None,
    title: str = "",
    labels: bool = False,
    scale: float = 1,
    thin_as: int = 0,
) -> None:
    """Draw a graph into one panel, with no legend.

    ``labels`` names what fits in a panel ``scale`` times as wide as the page. Lines get thinner
    as links get more numerous; ``thin_as`` draws them as for that many, to compare panels.
    """
    positions = layout(graph, sectors) if positions is None else positions
    stocks = positions.loc[list(graph), ["x", "y"]]
    looks = style.by_sector(stocks.index, sectors)
    axes.set_aspect("equal")
    axes.set_axis_off()
    if title:
        axes.set_title(title, loc="center")
        axes.set_anchor("N")  # from the middle of its space, the layout may leave a title no room
    draw = _draw_ring if _is_ring(stocks) else _draw_spread
    curves = draw(axes, graph, stocks, looks, labels, scale)
    _draw_links(axes, graph, curves, max(thin_as, len(curves)), large=labels and scale > 0.5)
    if not graph.number_of_edges() and _is_ring(stocks):
        style.say_empty(axes, "No link")


def checked_positions(positions: pd.DataFrame, graph: nx.Graph) -> pd.DataFrame:
    """The user's positions of this graph's stocks."""
    table_from(positions, "positions", "layout", "xy")
    if unplaced := [stock for stock in graph if stock not in positions.index]:
        raise InputError(f"positions has no row for {unplaced[0]}.")
    return positions.loc[list(graph)]


def mark_stocks(axes: Axes, points: pd.DataFrame) -> None:
    """Ring and name the stocks at these points."""
    for ticker, (x, y) in points.iterrows():
        axes.plot(x, y, "o", ms=8, mfc="none", mec=style.INK, mew=1.3, zorder=6)
        _name_stock(axes, ticker, x, y, fontsize=9, fontweight="bold")


def _is_ring(positions: pd.DataFrame) -> bool:
    return bool(np.allclose(np.hypot(positions["x"], positions["y"]), 1))


def _signs(graph: nx.Graph) -> NDArray:
    """+1 or -1 for each link, and 0 for a link that claims no sign."""
    links = (link for _, _, link in graph.edges(data=True))
    return np.array([-1 if signed_weight(x) < 0 else x.get("sign", 0) > 0 for x in links], int)


def _ends(graph: nx.Graph, positions: pd.DataFrame) -> NDArray:
    """The rows of `positions` at which each link starts and ends."""
    row = {ticker: k for k, ticker in enumerate(positions.index)}
    return np.array([(row[a], row[b]) for a, b in graph.edges()], int).reshape(-1, 2)


def _draw_spread(
    axes: Axes,
    graph: nx.Graph,
    positions: pd.DataFrame,
    looks: pd.DataFrame,
    labels: bool,
    scale: float,
) -> NDArray:
    """Draw the stocks wherever they lie, and return a straight route for each link."""
    points, ends = positions.to_numpy(), _ends(graph, positions)
    area = np.clip(6500 / len(points), 6, 70) * (scale if labels else 0.35)
    start, stop = points[ends[:, 0]], points[ends[:, 1]]
    if graph.is_directed():
        stop = start + 0.93 * (stop - start)
    degrees = np.bincount(ends.ravel(), minlength=len(points))
    sizes = area * np.sqrt((degrees + 0.5) / (degrees.mean() + 0.5))
    colours = looks["colour"].tolist()
    rim = 0.3 if area > 10 else 0
    axes.scatter(points[:, 0], points[:, 1], sizes, colours, edgecolors="white", lw=rim, zorder=4)
    axes.margins(0.05)
    if labels:
        _name_hubs(axes, positions, degrees, scale)
    return np.stack([start, stop], axis=1)


def _name_hubs(axes: Axes, positions: pd.DataFrame, degrees: NDArray, scale: float) -> None:
    """Name all of a few stocks, or else those with most links, as far as the names fit."""
    points = positions.to_numpy()
    few, room = len(points) <= _MAX_SPREAD_TICKERS * scale, np.array([0.14, 0.06]) / scale
    named: list[int] = []
    for stock in np.argsort(-degrees, kind="stable")[: None if few else 14]:
        if few or not (np.abs(points[named] - points[stock]) < room).all(axis=1).any():
            named.append(stock)
            _name_stock(axes, positions.index[stock], *points[stock], fontsize=8)


def _name_stock(axes: Axes, ticker: str, x: float, y: float, **font: Any) -> None:
    axes.annotate(
        style.literal(ticker, width=12),
        (x, y),
        xytext=(0, 5),
        textcoords="offset points",
        ha="center",
        path_effects=_HALO,
        zorder=7,
        **font,
    )


def _draw_ring(
    axes: Axes,
    graph: nx.Graph,
    positions: pd.DataFrame,
    looks: pd.DataFrame,
    labels: bool,
    scale: float,
) -> NDArray:
    """Draw the stocks and sectors round the ring, and return a curved route for each link."""
    points = positions.to_numpy()
    angles = np.degrees(np.arctan2(points[:, 0], points[:, 1])) % 360  # clockwise from the top
    tickers = labels and len(points) <= _MAX_RING_TICKERS * scale**1.5
    size = float(np.clip(1150 * scale**1.5 / len(points), 4.5, 5 + 4 * scale))
    longest = min(8, max(len(str(ticker)) for ticker in positions.index))
    inner = 1.03 + (0.015 + 0.0034 * size * longest / scale**1.3 if tickers else -0.02)
    if len(points) <= _MAX_RING_TICKERS:
        colours = looks["colour"].tolist()
        area = size**2 * (0.55 * scale if labels else 0.12)
        axes.scatter(1.008 * points[:, 0], 1.008 * points[:, 1], area, colours, lw=0, zorder=4)
    for ticker, (x, y), angle in (
        zip(positions.index, points, angles, strict=True) if tickers else ()
    ):
        axes.text(
            1.03 * x,
            1.03 * y,
            style.literal(ticker, width=8),
            fontsize=size,
            rotation=90 - angle if angle < 180 else 270 - angle,
            rotation_mode="anchor",
            ha="left" if angle < 180 else "right",
            va="center_baseline",
            in_layout=not str(ticker).isascii(),  # the limits leave room, but for wide letters
        )

    groups, palette = looks["sector"], dict(looks.to_numpy())
    half_step = np.diff(np.sort(angles)).min(initial=30) / 2
    spans = pd.Series(angles).groupby(groups.to_numpy()).agg(["min", "max"])
    spans = spans + np.array([-half_step, half_step])
    named = list(spans.index) != [style.UNLABELLED]
    width = min(0.028 / scale, 0.06) if labels else 0.06
    written = labels and named and scale >= _SECTOR_NAMES_FROM
    for sector, (first, last) in spans.iterrows() if named or not tickers else ():
        arc = Wedge((0, 0), inner + width, 90 - last, 90 - first, width=width, fc=palette[sector])
        axes.add_artist(arc)  # add_patch would work out limits, slowly
    reach = inner + width + (0.13 if written else 0.02)
    if written:
        _name_sectors(axes, spans, inner + width + 0.02, 36 * _FULL_SIDE / reach, scale)
    axes.set(xlim=(-reach, reach), ylim=(-reach, reach))
    codes = pd.factorize(groups)[0]
    return ring_routes(np.radians(angles), codes, _ends(graph, positions), _signs(graph))


def _name_sectors(
    axes: Axes, spans: pd.DataFrame, radius: float, unit: float, scale: float
) -> None:
    """Write each sector's whole name along its arc, unless it would touch another.

    ``unit`` is the ring's radius in points at full size. A name's ``gid`` is its sector.
    """
    taken: list[tuple[float, float]] = []

    def room(middle: float) -> float:
        gaps = (abs((middle - other + 180) % 360 - 180) - half - 1 for other, half in taken)
        return min(gaps, default=180)

    arcs = spans.assign(arc=spans["max"] - spans["min"]).sort_values("arc", ascending=False)
    for sector, (first, _, arc) in arcs.iterrows():
        ways = [
            (lines, size, np.degrees(np.arctan(size * width / 2 / (radius * unit))))
            for lines, width in _wrappings(str(sector))
            for size in (8.5, 7)
        ]
        # Best in the middle, then within its own arc, then on as few lines and as large as may be.
        ways.sort(key=lambda way: max(way[2], arc / 2))
        fitting = [
            (middle, *way)
            for middle in first + arc * np.array([0.5, 0.35, 0.65])
            for way in ways
            if way[2] <= min(arc / 2 + _OVERHANG, room(middle))
        ]
        if not fitting:
            continue
        middle, lines, size, half = fitting[0]
        taken.append((middle, half))
        upper = not 90 < middle < 270
        axes.text(
            radius * np.sin(np.radians(middle)),
            radius * np.cos(np.radians(middle)),
            lines,
            fontsize=size * scale,
            fontweight="bold",
            rotation=-middle if upper else 180 - middle,
            rotation_mode="anchor",
            ha="center",
            va="bottom" if upper else "top",
            linespacing=1.0,
            gid=str(sector),
        )


def _wrappings(name: str) -> list[tuple[str, float]]:
    """A name on one line and on two even ones, each with its width at a size of one point."""
    words = name.split()
    splits = [[" ".join(words[:k]), " ".join(words[k:])] for k in range(1, len(words))]
    even = sorted(splits, key=lambda lines: max(map(len, lines)))[:1]
    return [
        ("\n".join(map(style.literal, lines)), max(map(_width, lines))) for lines in [[name], *even]
    ]


def _width(line: str) -> float:
    font = FontProperties(size=1, weight="bold")
    with warnings.catch_warnings(action="ignore"):  # of a letter that the font lacks
        return text_to_path.get_text_width_height_descent(line, font, ismath=False)[0]


def _draw_links(axes: Axes, graph: nx.Graph, curves: NDArray, thin_as: int, *, large: bool) -> None:
    signs = _signs(graph)
    head = np.clip(0.72 / max(thin_as, 1) ** 0.5, 0.008, 0.05)
    for sign, colour in ((0, style.MUTED), (1, style.POSITIVE), (-1, style.NEGATIVE)):
        lines = curves[signs == sign]
        if not len(lines):
            continue
        # Lines thin out as they crowd, a rare sign less so, or it would drown in the other.
        crowd = thin_as**0.5 * (len(lines) / len(curves)) ** 0.1
        width = np.clip(14 / crowd, 0.2, 1.4) * (1 if large else 0.6)
        alpha = float(np.clip(16 / crowd, 0.06, 0.9))
        look: dict[str, Any] = {
            "zorder": 2 + (sign < 0),
            "rasterized": len(curves) > _MAX_VECTOR_LINKS,
        }
        strokes = LineCollection(list(lines), colors=colour, lw=width, alpha=alpha, **look)
        axes.add_collection(strokes, autolim=False)
        if graph.is_directed():
            corners: Any = _arrowheads(lines, head)
            heads = PolyCollection(corners, fc=colour, lw=0, alpha=alpha**0.3, **look)
            axes.add_collection(heads, autolim=False)


def _arrowheads(curves: NDArray, length: float) -> NDArray:
    tips = curves[:, -1]
    along = tips - curves[:, -2]
    along *= length / np.maximum(np.linalg.norm(along, axis=1, keepdims=True), 1e-12)
    across = 0.3 * along[:, ::-1] * (1, -1)
    return np.stack([tips, tips - along + across, tips - along - across], axis=1)
