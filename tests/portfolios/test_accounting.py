import numpy as np
import pandas as pd
import pytest
from skfolio import Portfolio

from stocknet_utils.common.errors import InputError
from stocknet_utils.portfolios.accounting import trade

NAN = np.nan


def targets(by_row, columns="AB"):
    rows = pd.MultiIndex.from_product([list(by_row), ["mine"]])
    return pd.DataFrame(list(by_row.values()), rows, list(columns), dtype=float)


def wealth(ledger):
    return (1 + ledger.returns["mine"]).cumprod().tolist()


@pytest.mark.parametrize("seed", range(5))
def test_the_ledger_equals_a_count_of_shares(seed):
    rng = np.random.default_rng(seed)
    prices = pd.DataFrame(np.exp(rng.normal(0, 0.1, (30, 4)).cumsum(axis=0)), columns=[*"ABCD"])
    by_row = {row: rng.dirichlet(np.ones(4)) for row in (3, 10, 11, 25)}

    money, shares, expected, turnover = 1.0, np.zeros(4), [], []
    for row in range(3, 29):
        today = prices.iloc[row].to_numpy()
        if row in by_row:
            change = by_row[row] * money - shares * today
            turnover.append(change[change > 0].sum() / money)
            shares = by_row[row] * (money - 0.005 * np.abs(change).sum()) / today
        money = shares @ prices.iloc[row + 1]
        expected.append(money)

    ledger = trade(prices, targets(by_row, "ABCD"), cost=50)
    np.testing.assert_allclose(wealth(ledger), expected)
    np.testing.assert_allclose(ledger.turnover["mine"], turnover)

    held = Portfolio(prices.pct_change()[4:11], by_row[3], weight_drift=True)
    free = trade(prices, targets(by_row, "ABCD"), cost=0)
    np.testing.assert_allclose(free.returns["mine"][:7], held.returns)


@pytest.mark.parametrize(("loss", "left"), [(0, 0.25), (-0.3, 0.175), (-1, 0)])
def test_a_delisted_holding_keeps_its_fall_and_is_cash_until_the_next_rebalance(loss, left):
    prices = pd.DataFrame({"A": [10, 5, NAN, NAN, NAN], "B": [10, 10, 10, 20, 40]})
    ledger = trade(prices, targets({0: [0.5, 0.5], 3: [0, 1]}), cost=0, delisting_return=loss)
    assert wealth(ledger) == pytest.approx([0.75, 0.5 + left, 1 + left, 2 * (1 + left)])
    assert ledger.delistings["mine"] == 1
    assert ledger.turnover["mine"][3] == pytest.approx(left / (1 + left))


def test_a_halted_holding_cannot_be_sold_before_it_reopens_lower():
    prices = pd.DataFrame({"A": [10, 10, NAN, NAN, 2], "B": [10, 10, 10, 10, 10]})
    ledger = trade(prices, targets({0: [0.5, 0.5], 2: [0, 1]}), cost=0)
    assert wealth(ledger) == pytest.approx([1, 1, 1, 0.6])
    assert ledger.delistings["mine"] == 0


def test_a_total_loss_is_final():
    prices = pd.DataFrame({"A": [10, NAN, NAN, NAN], "B": [10, 10, 10, 20]})
    ledger = trade(prices, targets({0: [1, 0], 2: [0, 1]}), delisting_return=-1)
    assert ledger.returns["mine"].tolist() == [-1, 0, 0]


@pytest.mark.parametrize(
    ("by_row", "options", "message"),
    [
        ({0: [0.5, 0.5]}, {}, "B has a weight on 0, but no price"),
        ({1: [1.5, -0.5]}, {}, "0 or more"),
        ({1: [NAN, 0.5]}, {}, "0 or more"),
        ({2: [1, 0]}, {}, "not the last"),
        ({1: [1, 0]}, {"cost": -1}, "basis points"),
        ({1: [1, 0]}, {"delisting_return": -30}, "fraction"),
    ],
)
def test_impossible_trades_are_refused(by_row, options, message):
    prices = pd.DataFrame({"A": [10, 11, 12], "B": [NAN, 10, 10]})
    with pytest.raises(InputError, match=message):
        trade(prices, targets(by_row), **options)


@pytest.mark.parametrize("last", [[], [(1, "one")]], ids=["absent", "twice"])
def test_each_portfolio_needs_one_row_on_each_date(last):
    rows = pd.MultiIndex.from_tuples([(0, "one"), (0, "other"), (1, "one"), *last])
    with pytest.raises(InputError, match="one row for each portfolio"):
        trade(pd.DataFrame({"A": [10.0, 11, 12]}), pd.DataFrame({"A": 1.0}, rows))
