"""Figures of risk models and hedges."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from stocknet_utils.common.inputs import expect
from stocknet_utils.plots import style
from stocknet_utils.plots.arguments import chosen, table_from
from stocknet_utils.portfolios.hedges import Hedge
from stocknet_utils.studies.risk_trial import RiskTrial

_MEASURES = {
    "volatility": "Portfolio's volatility",
    "left": "Variance left after hedging",
    "forecast": "Error of the forecast",
}


@style.styled()
def plot_hedge(hedge: Hedge, *, ax: Axes | None = None) -> Figure:
    """Show how a stock's variance should fall as each stock joins its basket.

    Parameters
    ----------
    hedge : Hedge
        From ``hedge``.
    ax : Axes, optional
        Where to draw. By default, a new figure.

    Returns
    -------
    Figure
    """
    table = expect(hedge, Hedge, "hedge", "sn.hedge").summary
    figure, axes = style.subplots(height=1.1 + 0.32 * len(table), ax=ax)
    labels = [f"{style.literal(hedge.ticker)} alone"] + [
        f"and {'short' if weight < 0 else 'long'} {abs(weight):.2f} {style.literal(ticker)}"
        for ticker, weight in table["weight"].items()
    ]
    left = np.r_[1, 1 - table["removed"]]
    bars = axes.barh(range(len(left)), left, color=[style.MUTED] + [style.SERIES[0]] * len(table))
    axes.bar_label(bars, fmt="{:.0%}", padding=3)
    axes.set_yticks(range(len(left)), labels)
    axes.invert_yaxis()
    axes.set(xlabel="Share of the variance expected to be left", ylabel="Holding", xlim=(0, 1.12))
    axes.xaxis.set_major_formatter(style.percent)
    return figure


@style.styled()
def plot_risk_forecasts(
    trial: RiskTrial, model: str | None = None, *, ax: Axes | None = None
) -> Figure:
    """Show the volatility forecast for a minimum-variance portfolio, and that which followed.

    Parameters
    ----------
    trial : RiskTrial
        From ``compare_risk_models``.
    model : str, optional
        By default, the first.
    ax : Axes, optional
        Where to draw. By default, a new figure.

    Returns
    -------
    Figure
    """
    expect(trial, RiskTrial, "trial", "compare_risk_models")
    scores = trial.scores.xs(chosen(model, trial.returns.columns, "model")[0], level="model")
    figure, axes = style.subplots(height=3.2, ax=ax)
    axes.plot(scores["realised"], "o-", color=style.INK, ms=3.5, lw=1, label="Realised")
    axes.plot(scores["forecast"], "s--", color=style.SERIES[1], ms=3.5, lw=1, label="Forecast")
    axes.set(xlabel="Start of the period", ylabel="Volatility a year", ylim=0)
    axes.yaxis.set_major_formatter(style.percent)
    axes.grid(axis="y")
    style.few_dates(axes)
    style.legend(figure, ax, style.labelled(axes), "upper right", 2)
    return figure


@style.styled()
def plot_risk_differences(trial: RiskTrial | pd.DataFrame, *, ax: Axes | None = None) -> Figure:
    """Show how far the first risk model lies below each rival, with intervals.

    Parameters
    ----------
    trial : RiskTrial or DataFrame
        A trial, which is then tested by its ``compare``, or the result of that.
    ax : Axes, optional
        The space to divide into panels. By default, a new figure.

    Returns
    -------
    Figure
    """
    tested = trial.compare() if isinstance(trial, RiskTrial) else trial
    tested = table_from(tested, "trial", "RiskTrial.compare", ("difference", "low", "high", "p"))
    for measure in _MEASURES:
        chosen(measure, tested.index.unique(0), "Each measure in trial")
    rivals = tested.loc["left"].index
    figure, panels = style.subplots(1, 3, height=1.5 + 0.27 * len(rivals), sharey=True, ax=ax)
    for axes, (measure, title) in zip(panels, _MEASURES.items(), strict=True):
        rows = tested.loc[measure].loc[rivals].reset_index()
        style.draw_intervals(axes, rows)
        axes.set(xlabel=f"{title},\nrelative to each model's", ylim=(len(rivals) - 0.4, -0.6))
        axes.xaxis.set_major_locator(style.round_ticks(4))
        axes.xaxis.set_major_formatter(style.percent)
        axes.grid(axis="y")
    panels[0].set_yticks(range(len(rivals)), [style.literal(name) for name in rivals])
    style.legend(figure, ax, style.labelled(panels[0]), "upper right", 2)
    return figure
