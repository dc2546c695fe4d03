from itertools import combinations

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from matplotlib.collections import LineCollection, PolyCollection
from matplotlib.colors import to_hex
from scipy.spatial.distance import pdist, squareform

import stocknet_utils as sn
from stocknet_utils.chapters.figures.cliques import plot_clique_types
from stocknet_utils.chapters.toys import toy_network
from stocknet_utils.plots import style
from stocknet_utils.plots.diagrams import plot_diagrams, plot_neighbourhood
from stocknet_utils.plots.network import plot_network
from stocknet_utils.plots.positions import _hops, layout
from stocknet_utils.structure.cliques import find_cliques, pattern_counts

# What an earlier test left open may be collected during one of these.
pytestmark = pytest.mark.filterwarnings("error", "ignore::ResourceWarning")


@pytest.fixture(scope="module")
def market():
    market = sn.simulate_market(60, 120)
    sectors = market.stocks["sector"].copy()
    sectors.iloc[::11] = None
    return sn.lasso_network(market.prices).to_networkx(), sectors


def test_each_sector_is_one_arc_of_the_ring_in_alphabetical_order(market):
    graph, sectors = market
    positions = layout(graph, sectors[::-1])
    clockwise = (np.arctan2(positions["x"], positions["y"]) % (2 * np.pi)).sort_values().index
    labels = sectors.fillna("none")[clockwise]
    assert labels[labels != labels.shift()].tolist() == [*sorted(sectors.dropna().unique()), "none"]
    assert pdist(positions).min() > 0.05


def test_a_tree_is_spread_so_that_distances_follow_its_links():
    tree = nx.random_labeled_tree(80, seed=0)
    positions = layout(tree)
    assert positions.equals(layout(tree))
    hops = squareform(nx.floyd_warshall_numpy(tree))
    assert np.corrcoef(hops, pdist(positions))[0, 1] > 0.9


@pytest.mark.parametrize("graph", [nx.random_labeled_tree(40, seed=1), nx.barbell_graph(4, 3)])
def test_hops_are_the_lengths_of_shortest_paths(graph):
    hops = _hops(nx.to_scipy_sparse_array(graph, dtype=float))
    np.testing.assert_array_equal(hops, nx.floyd_warshall_numpy(graph))


@pytest.mark.parametrize("kind", ["ring", "spread"])
@pytest.mark.parametrize(
    "graph",
    [nx.empty_graph(1), nx.empty_graph(6), nx.path_graph(2), nx.Graph(["AB", "CD", "DE", "EC"])],
)
def test_odd_graphs_get_a_place_for_each_stock(graph, kind):
    positions = layout(graph, kind=kind)
    assert np.isfinite(positions).all(axis=None) and (pdist(positions) > 0.05).all()
    plot_network(graph, kind=kind).canvas.draw()


def test_separate_pieces_do_not_overlap():
    trees = [nx.random_labeled_tree(size, seed=0) for size in (40, 15, 9, 4, 2, 2, 1)]
    graph = nx.disjoint_union_all(trees)
    positions = layout(graph, kind="spread")
    pieces = [positions.loc[list(piece)] for piece in nx.connected_components(graph)]
    for one, other in combinations(pieces, 2):
        assert ((one.max() < other.min()) | (other.max() < one.min())).any()


def test_bad_requests_are_refused():
    with pytest.raises(sn.InputError, match="no stock"):
        layout(nx.Graph())
    with pytest.raises(sn.InputError, match="'spiral'"):
        layout(nx.path_graph(3), kind="spiral")


@pytest.mark.parametrize("labelled", [True, False])
def test_every_arrow_runs_from_source_to_target_in_the_colour_of_its_sign(market, labelled):
    graph, sectors = market[0], market[1] if labelled else None
    positions = layout(graph, sectors)
    marks = plot_network(graph, sectors).axes[0].collections
    sign_of = {style.POSITIVE.lower(): 1, style.NEGATIVE.lower(): -1}

    def nearest(point):
        return positions.index[np.linalg.norm(positions.to_numpy() - point, axis=1).argmin()]

    drawn = [
        (nearest(curve[0]), nearest(curve[-1]), sign_of[to_hex(lines.get_color()[0])])
        for lines in marks
        if isinstance(lines, LineCollection)
        for curve in lines.get_segments()
    ]
    assert sorted(drawn) == sorted(graph.edges(data="sign"))
    heads = [
        head for mark in marks if isinstance(mark, PolyCollection) for head in mark.get_paths()
    ]
    assert sorted(nearest(head.vertices[0]) for head in heads) == sorted(b for _, b in graph.edges)


@pytest.mark.parametrize("kind", ["ring", "spread"])
def test_names_are_never_read_as_formulas(kind):
    graph = nx.DiGraph([("$_^$", "B")])
    figure = plot_network(graph, pd.Series("$^_$", list(graph)), kind=kind, highlight=["$_^$"])
    figure.canvas.draw()  # a formula like these would fail to parse
    assert r"\$_^\$" in [text.get_text() for text in figure.axes[0].texts]


def test_titles_of_rings_stay_inside_the_figure():
    graph, sectors = nx.cycle_graph(11), pd.Series([*"abcdefghijk"])
    figure = sn.plots.plot_networks(dict.fromkeys("ABC", graph), sectors=sectors)
    figure.draw_without_rendering()
    assert all(axes.title.get_window_extent().y1 < figure.bbox.y1 for axes in figure.axes)


def test_any_positive_sign_is_drawn_and_a_sign_in_words_is_refused():
    graph = nx.Graph([("A", "B", {"sign": 2}), ("B", "C", {"sign": 0.5})])
    marks = plot_network(graph).axes[0].collections
    assert sum(len(mark.get_paths()) for mark in marks if isinstance(mark, LineCollection)) == 2
    with pytest.raises(sn.InputError, match="must be numbers"):
        plot_network(nx.Graph([("A", "B", {"sign": "+"})]))


def test_one_diagram_can_carry_its_weights():
    texts = plot_diagrams(nx.Graph([("A", "B", {"weight": -0.5})]), weights=True).axes[0].texts
    assert "−0.5" in [text.get_text() for text in texts]


def test_a_neighbourhood_puts_predictors_left_and_targets_right():
    texts = plot_neighbourhood(toy_network(), "C").axes[0].texts
    sides = {(text.get_text(), np.sign(text.get_position()[0])) for text in texts}
    assert {side for side in sides if len(side[0]) == 1} == {
        *(("A", -1), ("B", -1), ("C", 0), ("A", 1), ("D", 1))
    }


def test_each_type_of_clique_is_drawn_with_its_negative_links():
    patterns = pd.concat(pattern_counts(find_cliques(toy_network(), size)) for size in (3, 4))
    negative = [
        sum(to_hex(link.get_edgecolor()) == style.NEGATIVE.lower() for link in axes.patches)
        for axes in plot_clique_types(patterns).axes
    ]
    assert negative == [0, 2, 0, 3, 4]
