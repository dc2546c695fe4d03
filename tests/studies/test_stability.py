import numpy as np
import pandas as pd
import pytest

from stocknet_utils.common.blocks import block_indices
from stocknet_utils.common.errors import InputError
from stocknet_utils.data.market import log_returns
from stocknet_utils.data.simulated import simulate_market
from stocknet_utils.networks.lasso import lasso_network
from stocknet_utils.studies.recovery import score_links
from stocknet_utils.studies.stability import link_stability

MARKET = simulate_market(20, 600, factors=False)
RETURNS = log_returns(MARKET.prices)


@pytest.mark.parametrize("size", [{"penalty": 0.03}, {"links": 50}])
def test_frequencies_equal_a_plain_loop(size):
    returns = RETURNS.iloc[:80]
    result = link_stability(returns, **size, draws=12, block=4, seed=3)
    samples = (
        returns.iloc[block_indices(80, 4, rng)] for rng in np.random.default_rng(3).spawn(12)
    )
    signs = np.array([np.sign(lasso_network(sample, **size).coefficients) for sample in samples])
    links = result.links
    i, j = (returns.columns.get_indexer(links[end]) for end in ("target", "source"))
    forward, backward = signs[:, i, j], signs[:, j, i]
    assert links["frequency"].tolist() == (forward != 0).mean(axis=0).tolist()
    assert links["reverse_frequency"].tolist() == (backward != 0).mean(axis=0).tolist()
    assert links["pair_frequency"].tolist() == ((forward != 0) | (backward != 0)).mean(0).tolist()
    agreeing = pd.Series((forward == links["sign"].to_numpy()).sum(axis=0))
    assert links["sign_agreement"].equals(agreeing / (forward != 0).sum(axis=0))


def test_stable_links_are_the_true_ones():
    result = link_stability(RETURNS, draws=40)
    core = result.stable_network(0.95)
    assert core.n_links == (result.links["frequency"] >= 0.95).sum()
    assert result.stable_network(0).n_links == result.network.n_links
    assert score_links(result.network, MARKET.precision)["precision"] < 0.5
    assert score_links(core, MARKET.precision)["signed_precision"] > 0.9


def test_stock_that_stands_still_in_a_sample_loses_its_links_there():
    returns = RETURNS.iloc[:30, :4].set_axis(["thin", "A", "B", "C"], axis=1)
    returns = returns.assign(thin=np.eye(30)[0], C=returns["B"] + 0.1 * returns["A"])
    links = link_stability(returns, 0.01, draws=30).links.set_index(["source", "target"])
    assert links["frequency"]["B", "C"] == 1
    assert 0 < links["frequency"].xs("thin", level="target").max() < 0.9


def test_empty_network_has_an_empty_table():
    result = link_stability(RETURNS, 5, draws=3)
    assert result.links.empty
    assert result.stable_network().n_links == 0


def test_price_levels_are_refused():
    with pytest.raises(InputError, match="price levels"):
        link_stability(MARKET.prices.iloc[:60])


def test_block_that_would_make_everything_stable_is_refused():
    with pytest.raises(InputError, match="at most 299"):
        link_stability(RETURNS, block=len(RETURNS))
