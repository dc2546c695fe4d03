"""Figures of lagged networks and of spillover tables."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap, PowerNorm
from matplotlib.figure import Figure
from matplotlib.image import AxesImage

from stocknet_utils.common.errors import InputError
from stocknet_utils.common.inputs import expect
from stocknet_utils.networks.connectedness import Spillovers
from stocknet_utils.networks.lagged import LaggedNetwork
from stocknet_utils.plots import style
from stocknet_utils.plots.arguments import among, table_from, titled
from stocknet_utils.studies.spillover_windows import RollingSpillovers

_SHARES = LinearSegmentedColormap.from_list("shares", ["#ffffff", style.SERIES[0]])
_MOST_NAMED, _MOST_WRITTEN = 30, 14


@style.styled()
def plot_spillovers(result: Spillovers, *, ax: Axes | None = None) -> Figure:
    """Show the spillover table. The diagonal is grey, so that it does not drown the rest.

    Parameters
    ----------
    result : Spillovers
        From ``spillovers``. For many stocks, its ``by_sector`` is easier to read.
    ax : Axes, optional
        Where to draw. By default, a new figure.

    Returns
    -------
    Figure
    """
    table = expect(result, Spillovers, "result", "spillovers").table
    shares, own = table.to_numpy(), np.eye(len(table), dtype=bool)
    figure, axes = style.subplots(height=min(2.2 + 0.3 * len(table), 6.0), ax=ax)
    largest = shares[~own].max(initial=1e-9)
    norm = PowerNorm(1 if len(table) <= _MOST_WRITTEN else 0.5, 0, largest)
    colours = _SHARES.with_extremes(bad="#eceef0")
    image = axes.imshow(np.ma.array(shares, mask=own), colours, norm, aspect="auto")
    _label_grid(axes, table.index, "Gives", "Receives")
    if len(table) > _MOST_WRITTEN:
        _colour_key(image, "Share of the forecast error (%)")
        return figure
    for (i, j), share in np.ndenumerate(shares):
        colour = "white" if i != j and share > 0.55 * largest else style.INK
        text = f"{share:.{1 if len(table) <= 8 else 0}f}"
        axes.text(j, i, text, ha="center", va="center", color=colour, fontsize=9)
    return figure


@style.styled()
def plot_leads(network: LaggedNetwork, *, ax: Axes | None = None) -> Figure:
    """Show the coefficients of standardised series on one another, summed over the lags.

    Parameters
    ----------
    network : LaggedNetwork
        From ``lagged_network``.
    ax : Axes, optional
        Where to draw. By default, a new figure.

    Returns
    -------
    Figure
    """
    expect(network, LaggedNetwork, "network", "lagged_network")
    deviations = network.series.std().to_numpy()
    sums = network.matrices.sum(axis=0) * deviations / deviations[:, None]
    figure, axes = style.subplots(height=min(2.2 + 0.3 * len(sums), 6.0), ax=ax)
    limit = np.abs(sums).max() or 1.0
    image = axes.imshow(sums, style.SIGNED, vmin=-limit, vmax=limit, aspect="auto")
    _label_grid(axes, network.tickers, "Leads", "Follows")
    _colour_key(image, "Coefficient")
    return figure


@style.styled()
def plot_net_spillovers(
    intervals: pd.DataFrame | dict[str, pd.DataFrame], *, ax: Axes | None = None
) -> Figure:
    """Show each series' net spillover with its interval, the largest givers on top.

    Parameters
    ----------
    intervals : DataFrame, or dict of them by title
        From ``spillover_intervals``. The last sets the order. Of over 30 series, the 15 at either
        end are shown.
    ax : Axes, optional
        Where to draw. By default, a new figure.

    Returns
    -------
    Figure
    """
    nets = {}
    for title, table in titled(intervals, "intervals").items():
        table = table_from(table, "intervals", "spillover_intervals", ["estimate", "low", "high"])
        if table.index.nlevels != 2 or "net" not in table.index:
            raise InputError("intervals must be the whole result of spillover_intervals.")
        nets[title] = table.xs("net")
    order = list(nets.values())[-1].sort_values("estimate").index
    order = order.delete(slice(_MOST_NAMED // 2, -_MOST_NAMED // 2))
    figure, axes = style.subplots(height=1.3 + 0.17 * (1 + len(nets)) * len(order) ** 0.9, ax=ax)
    for k, (title, net) in enumerate(nets.items()):
        net, colour = net.reindex(order), style.SERIES[(len(nets) - 1 - k) % len(style.SERIES)]
        places = np.arange(len(order)) + 0.6 * ((len(nets) - 1) / 2 - k) / len(nets)
        axes.hlines(places, net["low"], net["high"], color=colour, alpha=0.5, linewidth=2.5)
        label = style.literal(title, width=60) or None
        axes.plot(net["estimate"], places, "o", color=colour, markersize=5, label=label)
    axes.axvline(0, color=style.MUTED, linewidth=1)
    axes.set_yticks(range(len(order)), [style.literal(name, width=26) for name in order])
    axes.set_xlabel("Net spillover: given less received (percentage points)")
    style.legend(figure, ax, style.labelled(axes), "upper center")
    return figure


@style.styled()
def plot_rolling_spillovers(
    rolling: RollingSpillovers,
    *,
    net: list[str] | None = None,
    spell: tuple[pd.Timestamp, pd.Timestamp] | None = None,
    ax: Axes | None = None,
) -> Figure:
    """Show the total spillover of each window against its last date.

    Parameters
    ----------
    rolling : RollingSpillovers
        From ``rolling_spillovers``.
    net : list, optional
        Series whose net spillovers get a second panel.
    spell : pair of dates, optional
        A stretch to shade, such as a market's ``crisis``.
    ax : Axes, optional
        Where to draw. By default, a new figure.

    Returns
    -------
    Figure
    """
    expect(rolling, RollingSpillovers, "rolling", "rolling_spillovers")
    names = [] if net is None else among(net, rolling.net.columns)
    rows, height = (2, 4.6) if names else (1, 3.2)
    figure, grid = style.subplots(rows, height=height, sharex=True, squeeze=False, ax=ax)
    top, bottom = grid[0, 0], grid[-1, 0]
    dates = rolling.total.index
    dates = dates.to_timestamp() if isinstance(dates, pd.PeriodIndex) else dates
    look = {"linewidth": 1.3, "marker": "o" if len(dates) < 30 else "", "markersize": 3}
    top.plot(dates, rolling.total, color=style.INK, **look)
    top.set(ylabel="Total spillover (%)", ylim=(0, min(100, 1.15 * rolling.total.max())))
    for name in names:
        bottom.plot(dates, rolling.net[name], label=style.literal(name, width=26), **look)
    if names:
        bottom.axhline(0, color=style.MUTED, linewidth=1)
        bottom.set_ylabel("Net spillover (points)")
    for axes in grid.flat:
        axes.grid(axis="y")
        if spell:
            axes.axvspan(*spell, color=style.SERIES[2], alpha=0.3, linewidth=0)
    bottom.set_xlabel("Last date of the window")
    style.few_dates(bottom)
    style.legend(figure, ax, style.labelled(bottom))
    return figure


def _label_grid(axes: Axes, names: pd.Index, column: str, row: str) -> None:
    places = range(0, len(names), -(-len(names) // _MOST_NAMED))
    shown = [style.literal(names[k], width=24) for k in places]
    upright = sum(map(len, shown)) < 50
    tilt = {} if upright else {"rotation": 40, "ha": "right", "rotation_mode": "anchor"}
    axes.set_xticks(places, shown, **tilt)  # type: ignore[arg-type]
    axes.set_yticks(places, shown)
    axes.set(xlabel=column, ylabel=row)
    axes.tick_params(length=0)
    axes.spines[:].set_visible(False)


def _colour_key(image: AxesImage, label: str) -> None:
    """A colour bar that belongs to the panel, and so takes no space from a figure's others."""
    axes = image.axes
    axes.figure.colorbar(image, cax=axes.inset_axes((1.02, 0.15, 0.025, 0.7)), label=label)
