import numpy as np
import pandas as pd
import pytest
from scipy import stats

from stocknet_utils.common.errors import InputError
from stocknet_utils.data.market import log_returns
from stocknet_utils.data.simulated import simulate_market
from stocknet_utils.networks.lasso import lasso_network
from stocknet_utils.networks.transforms import remove_market
from stocknet_utils.studies.nulls import NULLS, network_statistics, null_prices, null_test, p_value


@pytest.fixture(scope="module")
def market():
    return simulate_market(30, 250)


def unlinked_prices(null, rng, n_stocks=12, n_days=60):
    """A market of which the null is true, made without the code under test."""
    returns = rng.normal(size=(n_days, n_stocks))
    if null == "shuffled":
        returns = rng.standard_t(4, returns.shape) + rng.normal(0, 0.2, n_stocks)
    if null == "market":
        returns += rng.normal(size=(n_days, 1)) * rng.uniform(0.2, 0.8, n_stocks)
    returns *= 0.01 * rng.lognormal(0, 0.3, n_stocks)
    return pd.DataFrame(rng.lognormal(3, 0.5, n_stocks) * np.exp(returns.cumsum(axis=0)))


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


@pytest.mark.parametrize("null", NULLS)
def test_p_values_are_calibrated_where_the_null_is_true(null):
    rng = np.random.default_rng(0)
    sectors = pd.Series(np.arange(12) % 3)
    tests = [
        null_test(
            unlinked_prices(null, rng), sectors=sectors, links=30, nulls=[null], draws=9, seed=i
        )
        for i in range(40)
    ]
    observed = np.array([test.observed for test in tests])
    draws = np.array([test.draws.to_numpy().reshape(2, 9, -1) for test in tests])
    # Where the null is true, the data are as likely to have one rank among the draws as another.
    ranks = (np.sign(observed[:, :, None] - np.nan_to_num(draws, nan=0.5))).mean(axis=2)
    assert np.abs(np.nanmean(ranks, axis=0)).max() < 3.3 * np.sqrt(0.41 / 40)
    smallest = np.array([test.summary["p_value"] <= 0.2 for test in tests])
    assert 0.05 < smallest.mean() <= 0.23  # ties can only lower the rate from 0.2


@pytest.mark.parametrize(("n_stocks", "n_days"), [(20, 100), (150, 40)])
def test_market_null_is_calibrated_for_the_share_of_negative_correlations(n_stocks, n_days):
    """Plainly shuffled residuals get it wrong: too low with few stocks, too high with few days."""
    rng = np.random.default_rng(0)

    def negative(prices):
        return (np.corrcoef(np.diff(np.log(prices.to_numpy()), axis=0).T) < 0).mean()

    values = []
    for _ in range(40):
        prices = unlinked_prices("market", rng, n_stocks, n_days)
        draws = [negative(null_prices(prices, "market", seed=rng)) for _ in range(9)]
        values.append(p_value(negative(prices), draws, side="high"))
    assert np.mean(values) == pytest.approx(0.55, abs=0.14)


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
