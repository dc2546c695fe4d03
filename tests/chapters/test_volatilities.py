import numpy as np
import pandas as pd
import pytest
from null_markets import growing, null_market
from var_oracle import fitted_table, total_of

import stocknet_utils as sn
from stocknet_utils.chapters import (
    Parameters,
    around,
    measure_volatilities,
    scorecard,
    spillover_claims,
)


def test_a_market_with_no_labels_or_crisis_gets_a_few_stocks_and_its_wildest_month():
    def storm(returns, _):
        returns[300:321] *= 6

    prices = growing(null_market("one factor", 20, 500, plant=storm), first=2)
    market = measure_volatilities(sn.load_history(prices=prices, jumps="keep"), Parameters())
    assert market.kind == "stock" and market.few.shape[1] == 8
    assert market.stocks.notna().all(axis=None) and market.stocks.size > 500
    assert prices.index.get_indexer(market.crisis) == pytest.approx([300, 320], abs=1)


def test_an_event_is_the_middle_of_the_crisis():
    history = sn.load_history(start=2021, end=2021)
    crisis = measure_volatilities(history, Parameters(event="2021-10-13")).crisis
    assert crisis[0] < pd.Timestamp("2021-10-13") < crisis[1] < crisis[0] + pd.Timedelta(days=32)
    with pytest.raises(sn.InputError, match="outside these data"):
        measure_volatilities(history, Parameters(event="2020-10-13"))


def test_the_windows_end_before_the_crisis_and_with_it():
    table = pd.DataFrame({"A": range(10)}, pd.date_range("2020-01-01", periods=10))
    windows = around(table, table.index[[5, 7]], 4)
    found = {title: rows["A"].tolist() for title, rows in windows.items()}
    assert found == {"To 2020-01-05": [1, 2, 3, 4], "To 2020-01-08": [4, 5, 6, 7]}
    with pytest.raises(sn.ShortHistoryError, match="6 rows before 2020-01-06"):
        around(table, table.index[[5, 7]], 6)


def test_the_third_papers_rows_agree_and_its_rolling_total_is_statsmodels(shared):
    series = pd.read_csv(shared / "data/dy2012/log_variances.csv", index_col=0, parse_dates=True)
    series.columns = ["Stocks", "Bonds", "Commodities", "Dollar"]
    rolling = sn.rolling_spillovers(series, step=20)
    for end, total in rolling.total[::10].items():
        assert total == pytest.approx(total_of(fitted_table(series[:end].tail(200))))
    rows = scorecard.compare(spillover_claims(sn.spillovers(series), rolling))
    assert set(rows["id"]) == {name for name in scorecard.published().index if name[:3] == "dy_"}
    shown = scorecard.for_reading(rows)
    assert shown["Paper"].equals(shown["Ours"]) and np.all(shown["Verdict"] == "agrees")

    other = scorecard.compare(spillover_claims(sn.spillovers(series, lags=3), rolling))
    assert other.set_index("id").at["dy_total", "verdict"] == "differs"
