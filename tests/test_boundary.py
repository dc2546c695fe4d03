"""Every public function takes what users hold, and refuses the rest with an InputError."""

import inspect
import os
import subprocess
import sys

import networkx as nx
import numpy as np
import pandas as pd
import polars as pl
import pytest

import stocknet_utils as sn

MARKET = sn.simulate_market(24, 200, seed=3)
PANEL = sn.load(prices=MARKET.prices, stocks=MARKET.stocks)
PRICES, RETURNS = PANEL.prices, PANEL.returns
SIMPLE, CORR = np.expm1(RETURNS), RETURNS.corr()
NETWORK = sn.lasso_network(RETURNS, 0.1)
EMBEDDING = sn.embed_stocks(RETURNS)

# Each gives numbers that do not depend on the tickers.
ON_ANY_SERIES = {
    "lagged_network": lambda x: sn.lagged_network(x, 1, 0.1).matrices,
    "spillovers": lambda x: sn.spillovers(x, 1).table,
    "rolling_spillovers": lambda x: sn.rolling_spillovers(x, 1, span=150, step=40).net,
    "lead_forecasts": lambda x: sn.lead_forecasts(x, refits=1),
    "correlation": sn.correlation,
    "lasso_network": lambda x: sn.lasso_network(x).coefficients,
    "lasso_path": lambda x: sn.lasso_path(x, [0.3]).summary,
}
ON_RETURNS = {
    "log_variances": sn.log_variances,
    "embed_stocks": lambda x: sn.embed_stocks(x).pair_similarities(),
    "similarity": lambda x: sn.similarity(x, "rank"),
    "filtered_network": lambda x: sn.filtered_network(x, "mst").size("weight"),
    "correlation_tree": lambda x: sn.correlation_tree(x).size("weight"),
    "remove_market": sn.remove_market,
    "network_covariance": sn.network_covariance,
    "remove_factors": lambda x: sn.remove_factors(x, 2),
    "link_stability": lambda x: sn.link_stability(x, draws=3).summary["frequency"],
    "significant_links": lambda x: sn.significant_links(x).scores,
    "hub_ranks": lambda x: sn.hub_ranks(x, draws=20).summary,
    "robustness": lambda x: sn.robustness(x, fdr=0.9, draws=20).significant,
    "select_penalty": lambda x: sn.select_penalty(x).penalty,
    "rival_networks": lambda x: sn.rival_networks(x)["LASSO"].size("weight"),
    "split_half_stability": lambda x: sn.split_half_stability(x, splits=1)["links"],
}
ON_SIMPLE_RETURNS = {
    "performance": lambda x: sn.performance(x, rows_per_year=252),
    "compare_strategies": lambda x: sn.compare_strategies(x, rows_per_year=252, draws=20)["p"],
    "Markowitz": lambda x: sn.Markowitz("sharpe").fit(x).predict(x).returns,
    "NetworkCovariance": lambda x: sn.NetworkCovariance().fit(x).covariance_,
    "RiskParityTree": lambda x: sn.RiskParityTree().fit(x).weights_,
    "SelectByCentrality": lambda x: sn.SelectByCentrality().fit_transform(x),
    "SelectAcrossClusters": lambda x: sn.SelectAcrossClusters().fit(x).get_support(),
}
ON_PRICES = {
    "log_returns": sn.log_returns,
    "null_prices": sn.null_prices,
    "null_test": lambda x: sn.null_test(x, draws=2).observed.iloc[:, :5],
    "pretend_split": lambda x: sn.pretend_split(x, ratios=[10]).summary,
}
ON_TABLES = [
    pytest.param(function, table, id=name)
    for functions, table in [
        (ON_ANY_SERIES | ON_RETURNS, RETURNS),
        (ON_SIMPLE_RETURNS, SIMPLE),
        (ON_PRICES, PRICES),
    ]
    for name, function in functions.items()
]


def text_dates(table, spelling):
    return table.set_axis(table.index.strftime(spelling))


@pytest.mark.parametrize(("function", "table"), ON_TABLES)
def test_every_way_to_hold_a_table_gives_one_result(function, table):
    expected = np.asarray(function(table), dtype=float)
    for held in (
        PANEL,
        table.to_numpy(),
        table.reset_index(),
        pl.from_pandas(table.reset_index()),
        text_dates(table, "%Y-%m-%d")[::-1],
    ):
        np.testing.assert_allclose(np.asarray(function(held), dtype=float), expected, atol=1e-7)


@pytest.mark.parametrize("spelling", ["%Y-%m-%d", "%d/%m/%Y", "%m/%d/%Y", "%d %b %Y", "%Y%m%d"])
@pytest.mark.parametrize("as_column", [False, True])
def test_newest_first_dates_keep_the_signs_of_returns(spelling, as_column):
    table = text_dates(PRICES, spelling)[::-1]
    found = sn.log_returns(table.reset_index() if as_column else table)
    np.testing.assert_allclose(found, RETURNS)
    assert found.index.tolist() == RETURNS.index.tolist()


def test_dates_as_whole_numbers_and_row_numbers_are_no_stocks():
    numbered = PRICES.set_axis(PRICES.index.strftime("%Y%m%d").astype(int))
    for table in (numbered[::-1].reset_index(), PRICES.reset_index().reset_index()):
        np.testing.assert_allclose(sn.log_returns(table), RETURNS)
    assert "DATE" in sn.log_returns(PRICES.rename(columns={PRICES.columns[0]: "DATE"}))


def test_dates_whose_order_depends_on_the_reading_are_refused():
    with pytest.raises(sn.InputError, match="day first or month first"):
        sn.log_returns(pd.DataFrame({"A": [1.0, 2.0]}, ["01/02/2020", "02/01/2020"]))


@pytest.mark.parametrize("name", ON_RETURNS | ON_SIMPLE_RETURNS)
@pytest.mark.parametrize(
    "prices",
    [PRICES, PRICES / 1000, 1 + SIMPLE, PRICES[:12], RETURNS.assign(X=PRICES.iloc[:, 0])],
    ids=["dollars", "pennies", "gross returns", "few rows", "one column"],
)
def test_prices_are_not_taken_for_returns(name, prices):
    with pytest.raises(sn.InputError, match="price levels"):
        (ON_RETURNS | ON_SIMPLE_RETURNS)[name](prices)


@pytest.mark.parametrize("name", ON_SIMPLE_RETURNS)
@pytest.mark.parametrize("percents", [100 * SIMPLE, (100 * SIMPLE).clip(lower=-0.9)])
def test_percents_are_refused_where_the_unit_matters(name, percents):
    with pytest.raises(sn.InputError, match="one percent"):
        ON_SIMPLE_RETURNS[name](percents)


def test_percents_give_the_same_embedding():
    found = sn.embed_stocks(100 * RETURNS).pair_similarities()
    np.testing.assert_allclose(found, EMBEDDING.pair_similarities(), atol=1e-6)


@pytest.mark.parametrize(("function", "table"), ON_TABLES)
def test_correlations_are_not_taken_for_data(function, table):
    for square in (CORR, CORR.to_numpy(), RETURNS.cov()):
        with pytest.raises(sn.InputError, match="symmetric table"):
            function(square)


@pytest.mark.parametrize("build", [sn.mst, sn.pmfg, sn.tmfg, lambda x: sn.knn_graph(x, pairs=30)])
def test_filters_take_correlations_in_any_form(build):
    sizes = [build(x).size("weight") for x in (CORR, PANEL, CORR.to_numpy(), pl.from_pandas(CORR))]
    np.testing.assert_allclose(sizes, sizes[0])
    with pytest.raises(sn.InputError, match="correlation table"):
        build(RETURNS)


@pytest.mark.parametrize(
    "function",
    [
        lambda x: sn.count_links(x).summary,
        lambda x: sn.sign_consistency(x, PANEL).summary,
        lambda x: sn.mst_overlap(x, CORR).summary,
        lambda x: sn.find_cliques(x, sectors=PANEL),
        lambda x: sn.count_triangles(x).summary,
        lambda x: sn.balance_test(x, draws=3).summary,
        lambda x: sn.centralities(x, ["degree", "incoming", "signed_strength"]),
        lambda x: sn.communities(x),
        lambda x: pd.Series([sn.sector_purity(x, PANEL), sn.walk_balance(x)]),
        lambda x: sn.node2vec(x, negative="drop", walks_per_node=2).vectors,
        lambda x: sn.compare_networks({"one": x}, PANEL.stocks).summary,
    ],
)
def test_a_network_its_graph_and_its_file_give_one_result(function, tmp_path):
    assert sn.count_links(NETWORK).negative
    sn.write_graphml(NETWORK, tmp_path / "network.graphml")
    expected = function(NETWORK)
    for held in (NETWORK.to_networkx(), nx.read_graphml(tmp_path / "network.graphml")):
        assert function(held).equals(expected)


def test_graphml_has_names_labels_and_no_negative_weight(tmp_path):
    network = sn.lasso_network(PANEL, 0.1)
    sn.write_graphml(network, tmp_path / "network.graphml")
    graph = nx.read_graphml(tmp_path / "network.graphml")
    assert dict(graph.nodes(data=True)) == PANEL.stocks.to_dict("index")
    for source, target, coefficient, sign in network.links.itertuples(index=False):
        link = {"weight": abs(coefficient), "coefficient": coefficient, "sign": sign}
        assert graph[source][target] == link


@pytest.mark.parametrize("score", [sn.cluster_scores, sn.neighbour_precision, sn.analogy_accuracy])
def test_names_of_companies_are_no_labels(score):
    expected = score(EMBEDDING.vectors, PANEL.stocks[PANEL.levels])
    for labels in (PANEL, PANEL.stocks, pl.from_pandas(PANEL.stocks.reset_index())):
        assert score(EMBEDDING, labels).equals(expected)
    assert score(EMBEDDING, PANEL.sectors).index.tolist() == ["sector"]
    for faulty in (PANEL.stocks[["name"]], PANEL.sectors.reset_index(drop=True)):
        with pytest.raises(sn.InputError, match="labels"):
            score(EMBEDDING, faulty)


def test_a_methods_name_does_not_choose_how_it_is_clustered():
    def series(returns, seed):
        return (returns / returns.std()).T

    methods = {"Ward": series, "mine": series, "wrapped": sn.ByWard(series)}
    scores = sn.score_methods(PANEL, methods, seeds=2).groupby("method")["ami"].agg(list)
    assert scores["Ward"] == scores["mine"] != scores["wrapped"]


def test_negative_links_do_not_join_two_camps():
    camps = np.repeat([1, -1], 5)
    graph = nx.from_numpy_array(np.outer(camps, camps) - np.eye(10))
    assert sn.communities(graph).tolist() == [0] * 5 + [1] * 5


def test_each_centrality_says_what_it_uses():
    graph = nx.DiGraph()
    graph.add_weighted_edges_from([("A", "B", 0.6), ("B", "A", 0.2), ("C", "B", -0.4)])
    table = sn.centralities(
        graph, ["degree", "incoming", "outgoing", "strength", "signed_strength"]
    )
    assert table.loc["B"].tolist() == pytest.approx([2, 2, 1, 0.6, 0.2])
    assert table.attrs["uses"]["strength"] == "weights"
    assert "no weights, signs or directions" in repr(sn.centralities(graph))


def test_pairs_means_the_same_everywhere():
    sizes = [
        sn.lasso_network(PANEL, pairs=40).to_undirected().size(),
        sn.link_stability(PANEL, pairs=40, draws=2).network.n_pairs,
        sn.threshold_graph(CORR, pairs=40).size(),
        sn.filtered_network(PANEL, "knn", pairs=40).size(),
    ]
    assert sizes == [40] * 4


@pytest.mark.parametrize("steady", [np.full(99, 0.001), np.diff(np.log(1.001 ** np.arange(100)))])
def test_a_constant_return_has_no_sharpe_ratio(steady):
    row = sn.performance(steady, rows_per_year=252).iloc[0]
    assert row["volatility"] == 0
    assert np.isnan(row["sharpe"])


def test_the_interest_on_cash_is_not_taken_for_a_price():
    rate = 0.0001 + 0.00005 * np.sin(np.arange(500) / 80)
    assert sn.performance(rate, rows_per_year=252)["return"].between(0.02, 0.04).all()


def test_an_embedding_is_the_same_on_any_number_of_threads():
    code = "import stocknet_utils as sn; print(sn.embed_stocks(sn.load()).vectors.to_csv())"
    outputs = {
        subprocess.check_output([sys.executable, "-c", code], env=os.environ | threads)
        for threads in ({"OPENBLAS_NUM_THREADS": "1"}, {"OPENBLAS_NUM_THREADS": "2"})
    }
    assert len(outputs) == 1


def test_a_panel_serves_as_a_history():
    history = sn.load_history(prices=MARKET.prices, stocks=MARKET.stocks)
    tables = [sn.rolling_networks(each, span=50, step=50).summary for each in (PANEL, history)]
    assert tables[0].equals(tables[1])


# A sound value for each argument that has no default, so that one at a time can be spoilt.
SOUND = {
    **dict.fromkeys(["data", "returns", "prices", "labels", "history", "periods"], PANEL),
    **dict.fromkeys(["network", "graph", "signs", "first", "second", "before", "after"], NETWORK),
    **dict.fromkeys(["vectors", "reference", "other", "embedding"], EMBEDDING),
    "corr": CORR,
    "path": sn.lasso_path(PANEL, [0.3]),
    "classes": [0, 1],
    "clusters": [0, 1],
    "draws": [0, 1],
}
SCALARS = {"method", "steps", "dim", "previous", "current", "block", "n_nodes", "window"}
FUNCTIONS = [name for name in sn.__all__ if inspect.isfunction(getattr(sn, name))]


@pytest.mark.parametrize("name", FUNCTIONS)
@pytest.mark.parametrize("junk", [object(), "no such file", {1, 2}], ids=type)
def test_anything_else_is_an_input_error(name, junk, tmp_path):
    function = getattr(sn, name)
    parameters = inspect.signature(function).parameters
    needed = [key for key, each in parameters.items() if each.default is each.empty]
    optional = [key for key in ("prices", "stocks", "sectors") if key in parameters]
    if name in ("use_scheduler", "write_graphml"):  # any text is an address or a path
        junk = object()
    for spoilt in {*needed, *optional} - SCALARS:
        arguments = {key: SOUND.get(key, 1) for key in needed}
        arguments |= {"prices": PRICES} if spoilt == "stocks" and "prices" in parameters else {}
        arguments |= {"path": tmp_path / "file"} if name == "write_graphml" else {}
        with pytest.raises(sn.InputError):
            function(**arguments | {spoilt: junk})
