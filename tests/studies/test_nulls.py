from functools import partial

import numpy as np
import p_value_trials as trials
import pandas as pd
import pytest
from null_markets import KINDS, linked_pairs, most_alarms, null_market, sector_moves
from scipy import stats

from stocknet_utils.common.errors import InputError
from stocknet_utils.data.market import log_returns
from stocknet_utils.data.simulated import simulate_market
from stocknet_utils.networks.lasso import lasso_network
from stocknet_utils.networks.transforms import remove_market
from stocknet_utils.studies.null_models import NULLS, NullMarket, null_prices
from stocknet_utils.studies.nulls import network_statistics, null_test, p_value


@pytest.fixture(scope="module")
def market():
    return simulate_market(30, 250)


def test_p_value_by_hand():
    draws = [1, 2, 2, 3, 4, 5, 5, 6, 9]
    assert p_value(8, draws, side="high") == 0.2
    assert p_value(2, draws, side="low") == 0.4
    assert p_value(8, [*draws, np.nan]) == 0.4
    assert p_value(1, [1, 1, 1]) == 1
    assert p_value(0.1 + 0.2, [0.3], side="high") == 1
    assert np.isnan(p_value(np.nan, draws))
    assert np.isnan(p_value(1, [np.nan]))


def test_p_value_agrees_with_scipy():
    rng = np.random.default_rng(0)
    for shift in (-0.8, 0, 0.3):
        result = stats.monte_carlo_test(rng.normal(shift, size=9), rng.normal, np.mean)
        assert p_value(result.statistic, result.null_distribution) == pytest.approx(result.pvalue)


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("null", NULLS)
def test_no_statistic_raises_many_false_alarms(null, kind):
    """Nine draws make the test quick, and 20% its smallest level."""
    trial = partial(trials.null_statistics, null=null, draws=9)
    found = trials.p_values(trial, kind, 25, n_stocks=14, n_days=120, factor=null == "market")
    alarms = (found <= 0.2).sum()
    assert len(alarms) == 12
    assert alarms.max() <= most_alarms(25, 0.2)
    assert 0.05 < alarms.mean() / 25 < 0.25  # ties can only lower the rate from 0.2


@pytest.mark.parametrize("null", NULLS)
def test_planted_sectors_and_opposed_pairs_are_seen(null):
    trial = partial(trials.null_statistics, null=null)
    found = trials.p_values(trial, "fat tails", 3, plant=sector_moves(), factor=null == "market")
    assert (found["returns", "links within a sector"] <= 0.05).all()
    if null == "market":  # among unrelated stocks, half the links are negative anyway
        found = trials.p_values(trial, "fat tails", 3, plant=linked_pairs(10, -0.5))
        assert (found["returns", "negative links"] <= 0.05).all()


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize(("n_stocks", "n_days"), [(20, 100), (150, 40), (60, 250)])
def test_market_null_is_calibrated_for_the_share_of_negative_correlations(kind, n_stocks, n_days):
    """Shuffled residuals lose the shared volatility, and then the data outrank most draws."""

    def negative(prices):
        return (np.corrcoef(np.diff(np.log(prices), axis=0).T) < 0).mean()

    def trial(prices, seed):
        nulls = NullMarket.of(prices)
        generators = (np.random.default_rng(seed + 100 * k) for k in range(9))
        draws = [negative(nulls.draw("market", rng)["levels"]) for rng in generators]
        return [stats.percentileofscore(draws, negative(prices.to_numpy()), "mean") / 100]

    found = trials.p_values(trial, kind, 60, n_stocks=n_stocks, n_days=n_days)
    assert found[0].mean() == pytest.approx(0.5, abs=3.3 * np.sqrt(0.1 / 60))


def test_market_null_keeps_stormy_days_on_their_dates():
    prices = null_market("shared volatility", 50, 500)
    real, fake = (
        remove_market(log_returns(each)).std(axis=1)
        for each in (prices, null_prices(prices, "market"))
    )
    assert real.corr(fake) > 0.95


def test_balance_is_undefined_where_no_triangle_could_be_unbalanced():
    rng = np.random.default_rng(0)
    data = pd.DataFrame(rng.normal(size=(400, 5)))
    data[[0, 1, 2]] += rng.normal(size=(400, 1))
    data[4] -= data[3]  # a negative link, but in no triangle
    found = network_statistics(data, links=8)
    assert found["negative links"] == 0.25
    assert np.isnan(found["balanced triangles"])
    data[0] *= -1
    assert network_statistics(data, links=8)["balanced triangles"] == 1


def test_real_sectors_beat_every_null(market):
    test = null_test(
        market.prices, sectors=market.stocks["sector"], scalings={"returns": "standard"}, draws=40
    )
    rows = test.summary.xs("links within a sector", level="statistic")
    assert rows["verdict"].tolist() == ["above"] * 3
    assert rows["p_value"].tolist() == pytest.approx([2 / 41] * 3)


def test_shuffling_keeps_each_stocks_returns_and_removes_the_correlations(market):
    real, fake = log_returns(market.prices), log_returns(null_prices(market.prices))
    assert np.sort(fake, axis=0) == pytest.approx(np.sort(real, axis=0))
    assert real.corr().to_numpy().mean() > 0.2
    assert fake.corr().to_numpy().mean() == pytest.approx(1 / 30, abs=0.01)


def test_walks_keep_the_volatility_and_lose_the_drift(market):
    rising = market.prices.mul(np.exp(0.02 * np.arange(250)), axis=0)
    fake = null_prices(rising, "walks")
    assert fake.iloc[0].equals(rising.iloc[0])
    assert log_returns(fake).to_numpy().mean() == pytest.approx(0, abs=0.001)
    assert (log_returns(fake).std() / log_returns(rising).std()).between(0.8, 1.2).all()


def test_market_null_keeps_the_market_and_loses_the_sectors(market):
    real, fake = log_returns(market.prices), log_returns(null_prices(market.prices, "market"))
    assert fake.corr().to_numpy().mean() == pytest.approx(real.corr().to_numpy().mean(), abs=0.005)
    assert fake.agg(["mean", "std"]).to_numpy() == pytest.approx(
        real.agg(["mean", "std"]).to_numpy()
    )
    sector = market.stocks["sector"].to_numpy(str)
    mates = (sector[:, None] == sector) & ~np.eye(30, dtype=bool)
    assert remove_market(real).corr().to_numpy()[mates].mean() > 0.05
    assert remove_market(fake).corr().to_numpy()[mates].mean() < 0


def test_observed_row_is_the_ordinary_network_of_each_series(market):
    observed = null_test(market.prices, links=80, draws=2).observed
    for series, data, scaling in [
        ("levels", market.prices, "paper"),
        ("returns", log_returns(market.prices), "standard"),
    ]:
        signs = lasso_network(data, links=80, scaling=scaling).links["sign"]
        assert observed.loc[series, "negative links"] == (signs < 0).mean()
        pairs = data.corr().to_numpy()[np.triu_indices(30, 1)]
        assert observed.loc[series, "negative correlations"] == (pairs < 0).mean()
    assert "links within a sector" not in observed


def test_negative_correlations_are_counted_in_a_market_of_several_strips():
    data = pd.DataFrame(np.random.default_rng(0).normal(size=(20, 530)))
    pairs = np.corrcoef(data.T)[np.triu_indices(530, 1)]
    assert network_statistics(data, links=10)["negative correlations"] == (pairs < 0).mean()


def test_statistics_of_an_empty_network_are_undefined(market):
    assert np.isnan(network_statistics(market.prices, links=0)["negative links"])
    verdicts = null_test(market.prices, links=0, draws=2).summary["verdict"]
    assert (verdicts.xs("balanced triangles", level="statistic") == "undefined").all()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"nulls": ["random"]}, "Choose nulls"),
        ({"nulls": "walks"}, "Choose nulls"),
        ({"draws": 0}, "draws"),
        ({"scalings": {"prices": "paper"}}, "levels"),
    ],
)
def test_bad_options_are_refused(market, options, message):
    with pytest.raises(InputError, match=message):
        null_test(market.prices, **options)


def test_returns_in_place_of_prices_are_refused(market):
    with pytest.raises(InputError, match="returns already"):
        null_test(log_returns(market.prices))
