import networkx as nx
import numpy as np
import pandas as pd
import pytest

from stocknet_utils.common.errors import InputError
from stocknet_utils.data.market import log_returns
from stocknet_utils.data.simulated import simulate_market
from stocknet_utils.networks.lasso import lasso_network
from stocknet_utils.studies.recovery import NETWORKS, recovery_study, score_links


def precision_of(links):
    table = pd.DataFrame(np.eye(4), [*"ABCD"], [*"ABCD"])
    for (one, other), sign in links.items():
        table.loc[one, other] = table.loc[other, one] = -0.3 * sign
    return table


def test_scores_by_hand():
    graph = nx.Graph()
    graph.add_weighted_edges_from([("D", "C", 1), ("A", "B", 1), ("B", "C", -1), ("A", "D", 1)])
    assert score_links(graph, precision_of({"AB": 1, "BC": -1, "CD": -1})) == pytest.approx(
        {
            "links": 4,
            "precision": 3 / 4,
            "recall": 1,
            "signed_precision": 2 / 4,
            "signed_recall": 2 / 3,
            "negative_recall": 1 / 2,
        }
    )


def test_empty_network_has_no_precision():
    scores = score_links(nx.empty_graph("ABCD"), precision_of({"AB": 1}))
    assert np.isnan(scores["precision"])
    assert scores["recall"] == 0


def test_network_and_its_graphs_score_alike_in_any_order():
    market = simulate_market(20, 200, factors=False)
    network = lasso_network(log_returns(market.prices).sample(frac=1, axis=1, random_state=0), 0.15)
    scores = score_links(network, market.precision)
    assert scores["recall"] > 0.5
    assert score_links(network.to_undirected(), market.precision) == scores
    assert score_links(network.to_networkx(), market.precision) == scores


def test_other_stocks_are_refused():
    with pytest.raises(InputError, match="same stocks"):
        score_links(nx.path_graph("ABC"), precision_of({}))


def test_study_finds_the_truth_with_enough_days():
    study = recovery_study(n_stocks=30, days=[50, 3000], penalties=[0.25, 0.02], repeats=2)
    short, long = study.by_network.xs(50), study.by_network.xs(3000)
    assert long.index.tolist() == list(NETWORKS)
    assert long["signed_recall"]["LASSO"] > 0.95 > 0.7 > short["signed_recall"]["LASSO"]
    assert (long["negative_recall"].iloc[:3] > 0.9).all()
    assert (long["negative_recall"][["Threshold", "Neighbours", "MST"]] == 0).all()
    assert long["links"].iloc[:5].nunique() == 1
    strict, lenient = study.by_penalty.xs(3000).to_dict("records")
    assert strict["precision"] > lenient["precision"]
    assert strict["recall"] < lenient["recall"]
