"""Figures of tested links, of a change between periods, of hubs, and of pairs of sectors."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator
from scipy.special import ndtr, ndtri

from stocknet_utils.common.errors import InputError
from stocknet_utils.common.inputs import checked_count, expect
from stocknet_utils.networks.significance import SignificantLinks
from stocknet_utils.plots import style
from stocknet_utils.plots.arguments import chosen, table_from, titled
from stocknet_utils.structure.correlation_pairs import pair_correlations
from stocknet_utils.studies.difference import NetworkDifference
from stocknet_utils.studies.hubs import HubRanks

_WIDEST_SCORE = 8
_MOST_SECTORS = 15
_SHADES = LinearSegmentedColormap.from_list("shades", ["#f6f7f8", style.SERIES[0]])


@style.styled()
def plot_scores(
    results: SignificantLinks | Mapping[str, SignificantLinks], *, ax: Axes | None = None
) -> Figure:
    """Show all pairs' test statistics against the normal curve, and colour those that pass.

    Parameters
    ----------
    results : SignificantLinks, or a mapping of them by title
        From ``significant_links``. Each gets a panel. Scores beyond ±8 are drawn at the ends.
    ax : Axes, optional
        Where to draw. By default, a new figure.

    Returns
    -------
    Figure
    """
    named = {
        name: expect(result, SignificantLinks, "results", "significant_links")
        for name, result in titled(results, "results").items()
    }
    figure, panels = style.subplots(1, len(named), height=3.4, sharey=True, squeeze=False, ax=ax)
    edges = np.linspace(-_WIDEST_SCORE, _WIDEST_SCORE, 65)
    for axes, (name, result) in zip(panels.flat, named.items(), strict=True):
        scores = pair_correlations(result.scores)
        cut = -ndtri(result.fdr * max(len(result.links), 1) / result.n_tests / 2)
        for label, colour, counted in (
            ("Not significant", style.FAINT, np.abs(scores) < np.inf),
            ("Positive link", style.POSITIVE, scores >= cut),
            ("Negative link", style.NEGATIVE, scores <= -cut),
        ):
            counts = np.histogram(scores[counted].clip(edges[0], edges[-1]), edges)[0]
            axes.stairs(counts, edges, fill=True, color=colour, label=label)
        expected = result.n_tests * np.diff(ndtr(edges))
        centres = (edges[1:] + edges[:-1]) / 2
        axes.plot(centres, expected, color=style.INK, lw=1, label="With no link at all")
        axes.set(title=style.literal(name), xlabel="Score", yscale="log")
        axes.set_ylim(0.7, 3 * max(max(each.n_tests for each in named.values()) / 10, 4))
        axes.yaxis.set_major_formatter("{x:,.0f}")
        axes.tick_params(axis="y", which="minor", labelleft=False)
    panels[0, 0].set_ylabel("Pairs (log scale)")
    style.legend(figure, ax, style.labelled(panels[0, 0]))
    return figure


@style.styled()
def plot_change(
    results: NetworkDifference | Mapping[str, NetworkDifference], *, ax: Axes | None = None
) -> Figure:
    """Show the distance between two periods beside those between random deals of their days.

    Parameters
    ----------
    results : NetworkDifference, or a mapping of them by title
        From ``network_difference``. Each gets a panel.
    ax : Axes, optional
        Where to draw. By default, a new figure.

    Returns
    -------
    Figure
    """
    named = {
        name: expect(result, NetworkDifference, "results", "network_difference")
        for name, result in titled(results, "results").items()
    }
    height = 1.2 + 1.1 * len(named)
    figure, panels = style.subplots(len(named), height=height, sharex=True, squeeze=False, ax=ax)
    values = np.concatenate([[each.distance, *each.draws] for each in named.values()])
    spread = min(each.draws.std() for each in named.values()) + 1e-12
    edges = np.histogram_bin_edges(
        values, int(np.clip(2 * np.ptp(values) / spread, 10, 70))
    ).tolist()
    for axes, (name, result) in zip(panels.flat, named.items(), strict=True):
        axes.hist(result.draws, edges, color=style.MUTED, label="Days dealt out at random")
        axes.axvline(result.distance, color=style.SERIES[2], label="The two periods")
        axes.set(title=style.literal(name, width=80), ylabel="Deals")
        axes.yaxis.set_major_locator(MaxNLocator(3, integer=True))
    panels[-1, 0].xaxis.set_major_locator(MaxNLocator(5))
    panels[-1, 0].set_xlabel("Root mean square change in the correlations")
    style.legend(figure, ax, style.labelled(panels[0, 0]))
    return figure


@style.styled()
def plot_hub_ranks(
    result: HubRanks, *, top: int = 15, only: str | None = None, ax: Axes | None = None
) -> Figure:
    """Show the ranks of the most central stocks and sectors, each with its 95% interval.

    Parameters
    ----------
    result : HubRanks
        From ``hub_ranks``.
    top : int
        The most rows in a panel.
    only : {"stocks", "sectors"}, optional
        The one panel to draw. By default both, if there are labels.
    ax : Axes, optional
        The space to divide into panels. By default, a new figure.

    Returns
    -------
    Figure
    """
    result, top = expect(result, HubRanks, "result", "hub_ranks"), checked_count("top", top)
    tables = {"stocks": result.summary, "sectors": result.sectors}
    shown = chosen(only, [name for name, table in tables.items() if len(table)])
    height = 1 + 0.22 * min(top, len(result.summary))
    figure, panels = style.subplots(1, len(shown), height=height, squeeze=False, ax=ax)
    for axes, name in zip(panels.flat, shown, strict=True):
        table = tables[name].head(top)
        places = np.arange(len(table))
        axes.hlines(places, table["low"], table["high"], color=style.SERIES[5], lw=4)
        axes.plot(table["rank"], places, "o", color=style.SERIES[0], ms=5)
        axes.set_yticks(places, [style.literal(each, width=24) for each in table.index])
        axes.set(xlabel=f"Rank among {len(tables[name]):,} {name}", ylabel=name[:-1].capitalize())
        axes.set_ylim(len(table) - 0.5, -0.5)
        last = int(table["high"].max())
        ticks = np.asarray(MaxNLocator(5, integer=True).tick_values(0, last))
        axes.set_xticks([1, *ticks[(ticks > 1) & (ticks <= last)]])
    return figure


@style.styled()
def plot_sector_pairs(table: pd.DataFrame | NetworkDifference, *, ax: Axes | None = None) -> Figure:
    """Show each pair of sectors as a multiple of what chance gives, starred if p ≤ 0.05.

    Parameters
    ----------
    table : DataFrame or NetworkDifference
        The links from ``sector_links``, or the distances from ``network_difference``. Of more
        than 15 sectors, those with the largest multiples are drawn.
    ax : Axes, optional
        Where to draw. By default, a new figure.

    Returns
    -------
    Figure
    """
    if isinstance(table, NetworkDifference):
        if table.sectors.empty:
            raise InputError("A table of sectors needs labels, and the stocks have none.")
        table = table.sectors.assign(ratio=table.sectors["distance"] / table.sectors["chance"])
    table = table_from(table, "table", "sector_links", ["ratio", "p_value"])
    both = pd.concat([table, table.swaplevel()]).loc[lambda rows: ~rows.index.duplicated()]
    ratios, p_values = (both[column].fillna(0).unstack() for column in ("ratio", "p_value"))
    names = ratios.max().nlargest(_MOST_SECTORS).index.sort_values()
    upper = np.triu(np.ones((len(names),) * 2, bool), 1)
    ratios = ratios.loc[names, names].mask(upper)
    figure, axes = style.subplots(height=2.2 + 0.3 * len(names), ax=ax)
    highest = max(2.0, ratios.max().max())
    axes.pcolormesh(ratios, cmap=_SHADES, vmin=1, vmax=highest, edgecolors="white", linewidth=1)
    for i, j in np.argwhere(ratios.notna().to_numpy()):
        ratio, star = ratios.iat[i, j], p_values.at[names[i], names[j]] <= 0.05
        colour = "white" if ratio > (1 + highest) / 2 else style.INK
        text = f"{ratio:.1f}{'*' if star else ''}"
        axes.text(j + 0.5, i + 0.5, text, ha="center", va="center", color=colour, fontsize=8)
    labels, places = [style.literal(name, width=24) for name in names], np.arange(len(names)) + 0.5
    axes.set_xticks(places, labels, rotation=35, ha="right", rotation_mode="anchor")
    axes.set_yticks(places, labels)
    axes.invert_yaxis()
    axes.spines[:].set_visible(False)
    axes.tick_params(length=0)
    return figure
