import numpy as np
import pandas as pd

from stocknet_utils.plots.portfolios import plot_differences, plot_wealth
from stocknet_utils.portfolios.track_record import against, compare_strategies


def test_only_reliable_differences_get_a_filled_dot_on_their_own_row():
    returns = pd.DataFrame(np.random.default_rng(0).normal(0, [1, 1, 3], (400, 3)) / 100)
    returns.columns = ["Benchmark", "Alike", "Wild"]
    gaps = against(compare_strategies(returns, rows_per_year=250, draws=200), "Benchmark")
    figure = plot_differences(gaps, "Benchmark")
    (filled,) = (line for line in figure.axes[1].lines if line.get_label() == "Reliable")
    assert filled.get_xydata().tolist() == [[gaps.loc[("volatility", "Wild"), "difference"], 1]]
    assert figure.axes[0].get_yticklabels()[1].get_text() == "Wild"
    assert figure.axes[0].get_xlabel().endswith("that of Benchmark")


def test_wealth_by_row_has_row_numbers_beneath_each_column():
    wealth = pd.DataFrame(np.linspace(1, [2, 3, 4], 101), columns=[*"ABC"])
    panels = plot_wealth(wealth, {name: [name] for name in wealth}).axes
    for axes in panels[1:3]:
        assert "100" in [label.get_text() for label in axes.get_xticklabels()]
