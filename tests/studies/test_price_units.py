import pytest

from stocknet_utils.common.errors import InputError
from stocknet_utils.data.simulated import simulate_market
from stocknet_utils.networks.lasso import lasso_network
from stocknet_utils.studies.price_units import pretend_split

PRICES = simulate_market(40, 200).prices


def test_split_rewires_only_the_papers_scaling():
    split = pretend_split(PRICES, ratios=[1, 10, 1e6])
    paper, standard = split.changes.xs("paper"), split.changes.xs("standard")
    assert not standard[["lost", "gained"]].to_numpy().any()
    assert paper["incoming"].iloc[0] == split.stocks["paper"].max() == paper["lost"].iloc[2]
    assert paper["incoming"].iloc[0] > paper["incoming"].iloc[1] >= paper["incoming"].iloc[2] == 0
    assert paper["outgoing"].nunique() == 1
    with_deviation = split.stocks.corr(method="spearman")["deviation"]
    assert with_deviation["paper"] > 0.7 > with_deviation["standard"]


def test_split_acts_as_a_larger_penalty_on_that_stock():
    ticker = PRICES.columns[3]
    penalty = lasso_network(PRICES, scaling="paper").penalty
    expected = (lasso_network(PRICES, 5 * penalty, scaling="paper").links["target"] == ticker).sum()
    assert pretend_split(PRICES, ticker, ratios=[5]).changes["incoming"]["paper", 5] == expected


def test_empty_network_stays_empty():
    assert not pretend_split(PRICES, links=0).changes.to_numpy().any()


@pytest.mark.parametrize("options", [{"ticker": "NOPE"}, {"ratios": [0]}, {"ratios": []}])
def test_bad_options_are_refused(options):
    with pytest.raises(InputError):
        pretend_split(PRICES, **options)
