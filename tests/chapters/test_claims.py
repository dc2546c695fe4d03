from dataclasses import replace

import pandas as pd
import pytest

import stocknet_utils as sn
from stocknet_utils.chapters import claims
from stocknet_utils.chapters.parameters import Parameters
from stocknet_utils.chapters.recipe import lasso_recipe
from stocknet_utils.chapters.scorecard import published
from stocknet_utils.structure.cliques import find_cliques
from stocknet_utils.structure.links import link_sweep
from stocknet_utils.structure.overlap import mst_overlap, overlap_sweep


def all_claims(panel, params=None):
    recipe, sectors = lasso_recipe(panel, params), panel.stocks.get("sector")
    network, path, corr = recipe.network, recipe.path, recipe.correlations
    cliques = [find_cliques(network, size, sectors=sectors) for size in (3, 4)]
    return (
        claims.correlation_claims(corr, asx=panel.source == "asx")
        | claims.network_claims(network)
        | claims.sweep_claims(link_sweep(path))
        | claims.consistency_claims(path, corr)
        | claims.overlap_claims(overlap_sweep(path, corr), mst_overlap(network, corr))
        | claims.clique_claims(network, *cliques, labelled=sectors is not None)
    )


def test_every_figure_of_paper_1_matches_an_independent_computation(shared):
    folder = shared / "data" / "asx"
    panel = sn.load(prices=folder / "prices.csv", stocks=folder / "stocks.csv", jumps="keep")
    ours = all_claims(replace(panel, source="asx"))
    reference = pd.read_csv(shared / "reproduction.csv", index_col="id")
    reference = reference[~reference.index.str.startswith("v_measure")]
    assert ours == {
        row.Index: pytest.approx(row.independent, abs=row.tolerance, rel=0)
        for row in reference.itertuples()
    }


def test_every_figure_has_a_row_even_where_it_does_not_exist():
    prices = sn.simulate_market(12, 60).prices
    prices.columns = ["SCG", "VCX", *prices.columns[2:]]
    ours = all_claims(sn.load(prices=prices, jumps="keep"), Parameters(penalty=9, penalties=[2, 3]))
    assert set(ours) == {
        name for name in published().index if not name.startswith(("v_measure", "dy_"))
    }
    assert ours["links"] == ours["triangles"] == ours["mst_shared"] == 0
    absent = ["corr_scg_vcx", "consistent_0", "mst_peak_penalty", "four_cliques_one_sector"]
    assert all(pd.isna(ours[name]) for name in absent)


def test_a_coarser_grid_counts_the_singular_links_between_the_points_that_it_keeps():
    path = sn.lasso_path(sn.simulate_market(30, 120).prices, [k / 100 for k in range(1, 7)])
    table = sn.chapters.coarser_grids(path, sn.link_sweep(path))
    assert list(table.index) == ["All", "One in 2", "One in 5"]
    one_step = sum(sn.singular_links(path.network(0.01), path.network(0.06)).values())
    assert table.at["One in 5", "In all"] == one_step > 0


def test_a_v_measure_needs_its_level_and_more_stocks_than_clusters():
    sectors = pd.Series([f"sector {k % 9}" for k in range(27)])
    labels = pd.DataFrame({"sector": sectors, "industry": sectors})
    claims = sn.chapters.v_measure_claims(pd.get_dummies(sectors, dtype=float), labels)
    assert claims == {"v_measure_9": pytest.approx(1), "v_measure_59": None, "v_measure_169": None}
