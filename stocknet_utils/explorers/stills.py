"""The pictures that stand in for the explorers on paper and on slides."""

import io
from collections.abc import Hashable, Mapping

import pandas as pd
from matplotlib.figure import Figure

from stocknet_utils.embedding.vectors import Projection
from stocknet_utils.networks.signed import SignedNetwork
from stocknet_utils.plots import style
from stocknet_utils.plots.network import draw_network
from stocknet_utils.plots.stocks import dot_area, draw_map


@style.styled()
def rings_still(
    networks: Mapping[str, SignedNetwork], positions: pd.DataFrame, sectors: pd.Series | None
) -> bytes:
    """A few stops of a slider side by side, each under its title."""
    figure = _figure()
    most = max(network.n_links for network in networks.values())
    panels = figure.subplots(1, len(networks), squeeze=False)[0]
    for axes, (stop, network) in zip(panels, networks.items(), strict=True):
        graph, title = network.to_networkx(), f"{stop}\n{network.n_links:,} links"
        draw_network(axes, graph, sectors, positions=positions, title=title, thin_as=most)
    return _finish(figure, sectors, positions.index)


@style.styled()
def map_still(
    projection: Projection, query: Hashable, nearest: pd.Index, sectors: pd.Series | None
) -> bytes:
    """The flat map, with one stock starred and its neighbours ringed and listed."""
    figure = _figure()
    axes = figure.subplots()
    points = draw_map(axes, projection, sectors)
    x, y = points.loc[nearest].to_numpy().T
    area = dot_area(len(points)) + 25
    axes.scatter(x, y, s=area, facecolors="none", edgecolors=style.INK, linewidths=0.8)
    axes.plot(*points.loc[query], "*", ms=14, color=style.INK, mec="white", mew=0.6)
    listed = [f"Nearest to {style.literal(query, width=12)}", ""]
    listed += [style.literal(ticker, width=16) for ticker in nearest]
    axes.text(1.03, 1, "\n".join(listed), va="top", transform=axes.transAxes)
    return _finish(figure, sectors, points.index)


def _figure() -> Figure:
    """In the shape of a slide. With pyplot, a notebook would show it beside the explorer."""
    return Figure(figsize=(style.WIDTH, 3.7))


def _finish(figure: Figure, sectors: pd.Series | None, tickers: pd.Index) -> bytes:
    style.legend(figure, None, style.sector_legend(sectors, tickers))
    picture = io.BytesIO()
    style.save(figure, picture, 170, format="webp", pil_kwargs={"quality": 85, "method": 1})
    return picture.getvalue()
