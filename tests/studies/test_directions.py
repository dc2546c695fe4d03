import networkx as nx
import numpy as np
import pandas as pd
import pytest
from scipy import sparse

from stocknet_utils.common.errors import InputError
from stocknet_utils.networks.signed import SignedNetwork
from stocknet_utils.studies.directions import (
    SHAPES,
    direction_study,
    score_arrows,
    simulate_directed,
)


@pytest.mark.parametrize("shape", SHAPES)
def test_returns_follow_the_stated_effects(shape):
    returns, effects = simulate_directed(shape, n_stocks=10, n_days=20_000)
    assert (effects != 0).to_numpy().sum() == 8
    assert nx.is_directed_acyclic_graph(nx.DiGraph(effects.to_numpy()))
    shocks = returns - returns @ effects.T
    assert shocks.corr().to_numpy() == pytest.approx(np.eye(10), abs=0.03)


def test_arrows_are_scored_by_hand():
    tickers = pd.Index([*"ABCDE"])
    effects = pd.DataFrame(np.eye(5, k=-1), tickers, tickers)  # A → B → C → D → E
    found = np.zeros((5, 5))
    found[1, 0] = found[2, 1] = found[2, 3] = 1
    network = SignedNetwork(sparse.csr_array(found), tickers, 0.1)
    assert score_arrows(network, effects) == {"right": 2, "reversed": 1, "both": 0, "missed": 1}


def test_one_way_arrows_follow_shape_or_volatility():
    standard = direction_study(n_stocks=50, n_days=500, repeats=4)
    assert (standard[["right", "reversed", "both", "missed"]].sum(axis=1) == 160).all()
    assert standard["to_fewer"].sum() > 3 * standard["to_more"].sum()
    paper = direction_study(n_stocks=50, n_days=500, repeats=4, scaling="paper").sum()
    assert paper["to_volatile"] > 0.9 * (paper["right"] + paper["reversed"])


def test_unknown_shape_is_refused():
    with pytest.raises(InputError, match="leaders"):
        simulate_directed("ring")
