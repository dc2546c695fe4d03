from functools import partial

import networkx as nx
import numpy as np
import p_value_trials as trials
import pytest
from matplotlib.figure import Figure
from null_markets import KINDS, cointegrated_pairs, most_alarms, null_market
from statsmodels.tsa.stattools import coint

from stocknet_utils.common.errors import InputError
from stocknet_utils.networks.lasso import lasso_network
from stocknet_utils.studies.cointegration import cointegration_test, engle_granger
from stocknet_utils.studies.null_models import NULLS

PRICES = null_market("fat tails", 12, 200, plant=cointegrated_pairs(2))
NETWORK = lasso_network(PRICES, links=25, scaling="paper")


@pytest.mark.parametrize("lags", [0, 1, 4])
def test_each_link_has_the_figures_of_statsmodels(lags):
    found, logs = engle_granger(PRICES, NETWORK, lags=lags), np.log(PRICES)
    expected = [
        coint(logs[link.target], logs[link.source], maxlag=lags, autolag=None)[:2]
        for link in found.itertuples()
    ]
    np.testing.assert_allclose(found[["statistic", "p_value"]], expected, atol=1e-8)


def test_the_observed_share_is_that_of_the_links_that_pass():
    share = (engle_granger(PRICES, NETWORK)["p_value"] <= 0.05).mean()
    assert 0 < share == cointegration_test(PRICES, links=25, draws=2).observed.iloc[0, 0]


@pytest.mark.parametrize("kind", KINDS[:2])
def test_pairs_named_in_advance_pass_at_the_stated_rate_and_chosen_ones_more_often(kind):
    named = trials.p_values(trials.named_pairs, kind, 40) <= 0.05
    chosen = trials.p_values(trials.chosen_pairs, kind, 10) <= 0.05
    assert 0.025 < named.mean(axis=None) < 0.08 < chosen.mean(axis=None)


@pytest.mark.parametrize(
    ("null", "kind"),
    [(null, kind) for null in NULLS for kind in (KINDS if null == "market" else KINDS[:2])],
)
def test_few_false_alarms_after_the_same_selection(null, kind):
    """Only the market null keeps shared volatility, which makes more pairs pass."""
    trial = partial(trials.cointegrated_links, null=null, draws=9)
    found = trials.p_values(trial, kind, 25, n_stocks=20, factor=null == "market")
    assert (found <= 0.2).sum().item() <= most_alarms(25, 0.2)
    assert found.mean().item() > 0.45


def test_planted_pairs_are_seen():
    planted = {"kind": "fat tails", "n_markets": 5, "plant": cointegrated_pairs(15)}
    assert (trials.p_values(trials.named_pairs, **planted) <= 0.05).mean(axis=None) > 0.9
    trial = partial(trials.cointegrated_links, null="market")
    assert (trials.p_values(trial, **planted) <= 0.05).sum().item() >= 4


def test_the_result_draws_its_one_statistic():
    axes = cointegration_test(PRICES, draws=2).plot(Figure().subplots())
    assert axes.get_title("left") == "Cointegrated links, on levels"


def test_a_copy_is_cointegrated_and_no_link_gives_no_verdict():
    copied = PRICES.assign(copy=2 * PRICES["S000"])
    assert engle_granger(copied, nx.Graph([("S000", "copy")]))["p_value"].tolist() == [0, 0]
    assert engle_granger(PRICES, lasso_network(PRICES, links=0)).empty
    assert set(cointegration_test(PRICES, links=0, draws=2).summary["verdict"]) == {"undefined"}


@pytest.mark.parametrize(
    ("prices", "lags", "message"),
    [
        (PRICES[:19], 1, "needs 20 rows"),
        (PRICES, 60, "needs 240 rows"),
        (PRICES, -1, "lags"),
        (PRICES.iloc[:, 2:], 1, "no prices: S000, S001"),
        (np.log(PRICES).diff().dropna(), 1, "returns already"),
    ],
)
def test_bad_input_is_refused(prices, lags, message):
    with pytest.raises(InputError, match=message):
        engle_granger(prices, NETWORK, lags=lags)
