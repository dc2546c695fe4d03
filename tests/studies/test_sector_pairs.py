from collections import Counter

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from null_markets import most_alarms

import stocknet_utils as sn

LABELS = pd.Series(np.repeat([*"ABCD"], [25, 20, 14, 1]))


def test_links_are_counted_and_only_the_planted_pair_stands_out():
    chances = np.full((4, 4), 0.05)
    chances[0, 2] = chances[2, 0] = 0.3
    graph = nx.stochastic_block_model([25, 20, 14, 1], chances, seed=0)
    nx.set_edge_attributes(graph, {edge: -1 for edge in graph.edges if max(edge) < 25}, "sign")
    graph.add_edge(0, "unlabelled")
    table = sn.sector_links(graph, LABELS, draws=99)
    counts = Counter(tuple(LABELS[sorted(edge)]) for edge in graph.subgraph(range(60)).edges)
    assert table["links"][table["links"] > 0].to_dict() == counts
    assert table["negative"].sum() == table.at[("A", "A"), "negative"] == counts["A", "A"]
    assert table.at[("A", "C"), "expected"] == pytest.approx(counts.total() * 25 * 14 / 1770)
    assert table.query("p_value <= 0.05").index.tolist() == [("A", "C")]
    assert ("D", "D") not in table.index


def test_hubs_alone_raise_no_alarm():
    alarms = 0
    for seed in range(40):
        labels = LABELS.sample(frac=1, random_state=seed).reset_index(drop=True)
        table = sn.sector_links(nx.barabasi_albert_graph(60, 2, seed), labels, draws=19, seed=seed)
        alarms += table["p_value"].min() <= 0.05
    assert alarms <= most_alarms(40)


def test_no_labels_no_table():
    with pytest.raises(sn.InputError, match="needs labels"):
        sn.sector_links(nx.path_graph(5))
