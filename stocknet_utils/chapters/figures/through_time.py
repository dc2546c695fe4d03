"""The report's figures of the network through time."""

import pandas as pd
from matplotlib.figure import Figure

from stocknet_utils.chapters.report_findings import Changes
from stocknet_utils.plots import style

_CURVES = {
    "volatility": ("Market volatility, a year", None),
    "survival": ("Links kept from the window before", "survival_chance"),
    "sector_share": ("Links within a sector", "sector_chance"),
    "density": ("Density of links", None),
    "negative_share": ("Links that are negative", "negative_chance"),
}


@style.styled()
def plot_curves(measures: pd.DataFrame, event: str | None = None) -> Figure:
    """The first four measures of ``rolling_networks`` that the data have, beside their twins."""
    shown = [name for name in _CURVES if measures[name].notna().any()][:4]
    figure, panels = style.subplots(2, 2, height=4.4, sharex=True)
    handles: dict[str, object] = {}
    for axes, name in zip(panels.flat, shown, strict=False):
        title, twin = _CURVES[name]
        axes.plot(measures[name], ".-", color=style.SERIES[0], ms=4, lw=1.3, label="This market")
        if twin:
            axes.plot(measures[twin], ".-", color=style.MUTED, ms=3, lw=1, label="No true link")
        if event:
            axes.axvline(pd.Timestamp(event), color=style.SERIES[2], lw=1.2, label="The event")
        axes.set(title=title, ylim=(0, 1.08 * axes.get_ylim()[1]))
        axes.yaxis.set_major_formatter(style.percent)
        axes.grid(axis="y")
        handles |= {handle.get_label(): handle for handle in style.labelled(axes)}
    for axes in panels.flat[len(shown) :]:
        axes.set_visible(False)
    for axes in panels[-1]:
        axes.set_xlabel("Last date of the window")
        style.few_dates(axes)
    style.legend(figure, None, list(handles.values()))
    return figure


@style.styled()
def plot_splits(changes: Changes) -> Figure:
    """The change beyond chance at the event, beside that at the other dates."""
    table = changes.summary
    figure, axes = style.subplots(height=2.5)
    colours = [style.SERIES[2] if day == changes.split else style.MUTED for day in table.index]
    bars = axes.bar(table.index.strftime("%Y-%m-%d"), table["change"], 0.6, color=colours)
    axes.bar_label(bars, fmt="{:.3f}", padding=2, fontsize=9)
    axes.set(xlabel="First date of the later period", ylabel="Change beyond chance")
    spare = max(0, 6 - len(table)) / 2  # a few bars stay as narrow as many
    axes.set_xlim(-0.6 - spare, len(table) - 0.4 + spare)
    axes.set_ylim(0, max(1.15 * table["change"].max(), 0.01))
    axes.tick_params(axis="x", labelsize=8.5)
    return figure
