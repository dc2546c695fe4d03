import networkx as nx
import numpy as np
import pandas as pd
import pytest
from null_markets import growing, null_market, sector_moves, sectors_of

from stocknet_utils.common.errors import InputError
from stocknet_utils.data.panel import load_history
from stocknet_utils.data.simulated import simulate_market
from stocknet_utils.networks.lasso import lasso_network
from stocknet_utils.structure import tree_measures
from stocknet_utils.studies import rolling_embeddings, rolling_networks

MARKET = simulate_market(n_stocks=24, n_days=301)
LATE, GONE = MARKET.prices.columns[:2]


def changing_market():
    prices = MARKET.prices.copy()
    prices.loc[prices.index[:90], LATE] = np.nan
    prices.loc[prices.index[200:], GONE] = np.nan
    return prices


def history_of(prices, stocks=MARKET.stocks):
    return load_history(prices=prices, stocks=stocks, jumps="keep")


@pytest.fixture(scope="module")
def rolling():
    return rolling_networks(history_of(changing_market()), span=60, step=30)


@pytest.mark.parametrize("seed", range(4))
def test_tree_steps_are_those_of_networkx(seed):
    tree = nx.random_labeled_tree(30, seed=seed)
    nx.set_edge_attributes(tree, 1.0, "distance")
    assert tree_measures(tree)["tree_steps"] == pytest.approx(nx.average_shortest_path_length(tree))


def test_each_window_has_the_stocks_that_trade_throughout_it(rolling):
    assert rolling.measures["stocks"].tolist() == [23, 23, 23, 24, 24, 23, 23, 23, 23]
    assert LATE not in rolling.snapshots[0].network.tickers
    assert GONE not in rolling.snapshots[-1].network.tickers


def test_a_window_is_measured_on_its_own_returns_without_the_latest_entrant(rolling):
    returns = np.log(MARKET.prices.iloc[90:151]).diff().dropna()
    expected = lasso_network(returns, rolling.penalty).links
    date = MARKET.prices.index[150]
    links = rolling.links.query("date == @date").drop(columns="date").reset_index(drop=True)
    pd.testing.assert_frame_equal(links, expected)

    returns = returns.drop(columns=LATE)
    links = lasso_network(returns, rolling.penalty).links
    tree = nx.minimum_spanning_tree(nx.from_pandas_adjacency(np.sqrt(2 * (1 - returns.corr()))))
    sector = MARKET.stocks["sector"]
    row = rolling.measures.loc[date]
    assert row["tree_length"] == pytest.approx(tree.size("weight") / 22)
    assert row["density"] == len(links) / (23 * 22)
    assert row["negative_share"] == (links["sign"] < 0).mean()
    assert row["tree_sector_share"] == np.mean([sector[a] == sector[b] for a, b in tree.edges])


def test_survival_skips_overlapping_windows_and_stocks_that_left(rolling):
    def measured(snapshot):
        stocks = snapshot.network.tickers
        stocks = stocks.drop(LATE) if len(stocks) == 24 else stocks
        returns = np.log(MARKET.prices.loc[snapshot.start : snapshot.end, stocks]).diff().dropna()
        links = lasso_network(returns, rolling.penalty).links
        return set(stocks), {frozenset(pair) for pair in links[["source", "target"]].to_numpy()}

    expected, windows = [np.nan, np.nan], [*map(measured, rolling.snapshots)]
    for (_, before), (stocks, now) in zip(windows, windows[2:], strict=False):
        possible = {pair for pair in before if pair <= stocks}
        expected.append(len(possible & now) / len(possible))
    np.testing.assert_allclose(rolling.measures["survival"], expected)
    curve = rolling.survival()["lasso"]
    assert curve[30] > curve[60] == pytest.approx(np.nanmean(expected))


def test_no_curve_drifts_as_a_market_that_never_changes_grows():
    prices = null_market("one factor", 200, 2400, plant=sector_moves(0.3))
    stocks = sectors_of(prices).rename("sector").rename_axis("ticker").to_frame()
    grown, steady = (
        rolling_networks(history_of(each, stocks), span=100, step=100).measures
        for each in (growing(prices, 50), prices.iloc[:, :50])
    )
    assert grown["stocks"].iloc[[0, -1]].tolist() == [50, 200]
    drawn = ["negative_chance", "sector_chance", "survival_chance"]
    curves = grown.columns.drop(["stocks", *drawn])
    pd.testing.assert_frame_equal(grown[curves], steady[curves])
    np.testing.assert_allclose(grown[drawn].mean(), steady[drawn].mean(), atol=0.02)


def test_a_shrinking_market_is_measured_on_all_its_sectors():
    prices = null_market("one factor", 100, 401)
    stocks = pd.DataFrame({"sector": np.repeat([*"ABCD"], 25)}, prices.columns.rename("ticker"))
    prices.iloc[250:, np.arange(100) % 5 > 1] = np.nan
    rolling = rolling_networks(history_of(prices, stocks), span=100, step=100)
    assert rolling.n_stocks == 40
    assert rolling.measures["sector_chance"].mean() < 0.3


def test_a_few_early_stocks_do_not_set_the_size_of_all_windows():
    prices = null_market("one factor", 40, 501)
    prices.iloc[:100, 6:] = np.nan
    history = history_of(prices, None)
    rolling = rolling_networks(history, span=100, step=100)
    assert rolling.measures["stocks"].tolist() == [6, 40, 40, 40, 40]
    assert rolling.measures["density"].isna().tolist() == [True, False, False, False, False]
    assert rolling.measures["survival"].isna().tolist() == [True, True, False, False, False]
    assert (
        rolling_networks(history, span=100, step=100, n_stocks=6).measures["density"].notna().all()
    )
    with pytest.raises(InputError, match="largest window has 40"):
        rolling_networks(history, span=100, n_stocks=41)


def test_the_twins_match_a_market_with_one_factor_and_fall_short_of_sectors():
    def study(plant=None, **options):
        prices = null_market("shared volatility", 60, 1500, plant=plant)
        return rolling_networks(history_of(prices, None), span=100, step=50, **options)

    plain = study()
    curve = plain.survival()
    np.testing.assert_allclose(curve["chance"], curve["lasso"], atol=0.03)  # overlapping ones too
    np.testing.assert_allclose(curve["mst_chance"], curve["mst"], atol=0.04)
    own = study(without_market=True).measures.mean()
    assert own["negative_share"] == pytest.approx(own["negative_chance"], abs=0.04)
    sectors = study(sector_moves(0.7)).measures.mean()
    assert sectors["survival"] > 2 * sectors["survival_chance"]


def test_later_prices_change_no_window(rolling):
    shorter = rolling_networks(history_of(changing_market()[:190]), span=60, step=30)
    columns = rolling.measures.columns.drop("volatility")  # scaled by the rows in a year
    pd.testing.assert_frame_equal(shorter.measures[columns], rolling.measures[columns][:5])


def test_no_links_and_no_labels_give_missing_measures():
    rolling = rolling_networks(history_of(MARKET.prices, None), span=100, step=100, penalty=50)
    undefined = ["negative_share", "balance", "sector_share", "survival"]
    assert rolling.measures[undefined].isna().all(axis=None)
    assert rolling.links.empty
    assert rolling.survival()["mst"].notna().all()


def test_windows_before_most_stocks_were_listed_are_skipped():
    prices = MARKET.prices.copy()
    prices.iloc[:100, 2:] = np.nan
    rolling = rolling_networks(history_of(prices), span=50, step=50)
    assert rolling.snapshots[0].start == prices.index[100]


def test_a_short_history_is_told_what_it_needs():
    with pytest.raises(InputError, match=r"needs 121 days .* have 100"):
        rolling_networks(history_of(MARKET.prices[:100]), span=60, step=30)


def test_aligned_embeddings_cover_each_periods_stocks():
    aligned = rolling_embeddings(history_of(changing_market()), span=100)
    assert aligned.groupby(level="period").size().tolist() == [23, 23, 23]
    np.testing.assert_allclose(np.linalg.norm(aligned, axis=1), 1)


def test_windows_in_which_the_market_was_closed_are_skipped():
    prices = MARKET.prices.copy()
    prices.iloc[121:181] = prices.iloc[120].to_numpy()  # a vendor repeats the last close
    rolling = rolling_networks(history_of(prices), span=60, step=60)
    assert rolling.dates[:2].tolist() == prices.index[[60, 120]].tolist()
    assert rolling.dates[2] >= prices.index[240]
