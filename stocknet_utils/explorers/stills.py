"""The pictures that stand in for the explorers on paper."""

import io
import warnings
from collections.abc import Hashable, Mapping

import matplotlib as mpl
import pandas as pd
from matplotlib.figure import Figure

from stocknet_utils.embedding.vectors import Projection
from stocknet_utils.networks.signed import SignedNetwork
from stocknet_utils.plots import style
from stocknet_utils.plots.network import add_legend, draw_network, sector_legend


def rings_still(
    networks: Mapping[str, SignedNetwork], positions: pd.DataFrame, sectors: pd.Series | None
) -> bytes:
    """A few stops of a slider side by side, each under its title."""
    with mpl.rc_context():
        figure = _figure(height=4.1 if len(networks) == 3 else 4.6)
        most = max(network.n_links for network in networks.values())
        panels = figure.subplots(1, len(networks), squeeze=False)[0]
        for axes, (title, network) in zip(panels, networks.items(), strict=True):
            draw_network(axes, network.to_networkx(), sectors, positions=positions, thin_as=most)
            axes.set_title(f"{title}\n{network.n_links:,} links", loc="center", fontsize=9)
        return _finish(figure, sectors)


def map_still(
    projection: Projection, query: Hashable, nearest: pd.Index, sectors: pd.Series | None
) -> bytes:
    """The flat map, with one stock starred and its neighbours ringed and listed."""
    with mpl.rc_context():
        figure = _figure(height=4.9)
        axes = figure.subplots()
        points = projection.points[["PC1", "PC2"]]
        colours: str | list[str] = style.MUTED
        if sectors is not None and sectors.notna().any():
            palette = style.sector_colours(sectors)
            colours = [palette.get(label, style.FAINT) for label in sectors.reindex(points.index)]
        area = min(40, max(3, 8000 / len(points)))
        axes.scatter(points["PC1"], points["PC2"], s=area, c=colours, linewidths=0)
        x, y = points.loc[nearest].to_numpy().T
        axes.scatter(x, y, s=area + 25, facecolors="none", edgecolors=style.INK, linewidths=0.8)
        axes.plot(*points.loc[query], "*", ms=14, color=style.INK, mec="white", mew=0.6)
        listed = [f"Nearest to {style.literal(query, width=12)}", ""]
        listed += [style.literal(ticker, width=16) for ticker in nearest]
        axes.text(1.03, 1, "\n".join(listed), va="top", fontsize=9, transform=axes.transAxes)
        for name, set_label in (("PC1", axes.set_xlabel), ("PC2", axes.set_ylabel)):
            set_label(f"{name} ({projection.shares.fillna(0)[name]:.0%})")
        axes.set(xticks=[], yticks=[])
        return _finish(figure, sectors)


def _figure(*, height: float) -> Figure:
    """Made without pyplot, which would show it in a notebook beside the explorer."""
    style.use_style()
    return Figure(figsize=(style.WIDTH, height))


def _finish(figure: Figure, sectors: pd.Series | None) -> bytes:
    if sectors is not None:
        add_legend(figure, sector_legend(sectors))
    picture = io.BytesIO()
    with warnings.catch_warnings():
        # The live view has the browser's fonts; boxes in the still are no cause for alarm.
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        figure.savefig(picture, format="webp", dpi=170, pil_kwargs={"quality": 85, "method": 1})
    return picture.getvalue()
