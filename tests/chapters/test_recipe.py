from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import stocknet_utils as sn
from stocknet_utils.chapters.no_links import NoLinks, beside_no_links
from stocknet_utils.chapters.parameters import Parameters
from stocknet_utils.chapters.recipe import lasso_recipe


def market(n_stocks=20, n_days=80):
    return sn.load(prices=sn.simulate_market(n_stocks, n_days).prices, jumps="keep")


@pytest.fixture(scope="module")
def panel():
    return market()


@pytest.fixture(scope="module")
def asx(panel):
    return replace(panel, source="asx")


def test_other_data_get_returns_and_the_papers_size(panel):
    recipe = lasso_recipe(panel)
    assert recipe.data.equals(panel.returns) and recipe.scaling == "standard"
    assert recipe.network.n_links == 2 * (3 * 20 - 6)
    assert not recipe.is_published and not recipe.is_published_sweep


def test_the_asx_panel_gets_the_published_recipe(asx):
    recipe = lasso_recipe(asx)
    assert recipe.data.equals(asx.prices) and (recipe.scaling, recipe.penalty) == ("paper", 0.189)
    assert recipe.penalties[:3].tolist() == [0, 0.001, 0.002]
    assert recipe.is_published and recipe.is_published_sweep


@pytest.mark.parametrize("change", [{"series": "returns"}, {"scaling": "standard"}])
def test_the_published_penalty_goes_with_its_units(asx, change):
    recipe = lasso_recipe(asx, Parameters(**change))
    assert recipe.scaling == "standard" and recipe.network.n_links == 108
    assert not recipe.is_published


def test_parameters_override_each_choice(asx):
    assert lasso_recipe(asx, Parameters(links=0)).network.n_links == 0
    at_zero = lasso_recipe(asx, Parameters(penalty=0))
    assert at_zero.network.density == 1 and not at_zero.is_published
    own_grid = lasso_recipe(asx, Parameters(penalties=[0.3, 0.1, 0.3]))
    assert own_grid.penalties.tolist() == [0.1, 0.3]
    assert own_grid.is_published and not own_grid.is_published_sweep


@pytest.mark.parametrize("unit", [1e-4, 1, 1e4])
def test_a_derived_grid_is_even_and_follows_the_units(panel, unit):
    scaled = replace(panel, prices=panel.prices * unit)
    recipe = lasso_recipe(scaled, Parameters(series="levels", scaling="paper"))
    steps = np.diff(recipe.penalties)
    assert 100 <= len(steps) <= 251 and np.allclose(steps / steps[0], 1)
    assert recipe.penalties[0] == 0 and recipe.penalties[-1] / recipe.penalty == pytest.approx(
        2, 0.02
    )


@pytest.mark.parametrize("source", ["file", "asx"])
def test_the_grid_avoids_zero_with_more_stocks_than_days(source):
    recipe = lasso_recipe(replace(market(40, 30), source=source))
    assert 0 < recipe.path.penalties.min() < recipe.penalty


def test_a_huge_penalty_leaves_the_grid_and_the_shuffle_alone(panel):
    usual, empty = lasso_recipe(panel), lasso_recipe(panel, Parameters(penalty=50))
    assert empty.network.n_links == 0
    assert np.array_equal(empty.penalties, usual.penalties)
    assert empty.shuffled().network.n_links == usual.network.n_links


def test_shuffling_keeps_each_stocks_returns_and_repeats(panel):
    recipe = lasso_recipe(panel)
    shuffled = recipe.shuffled(seed=3).data
    assert np.allclose(np.sort(shuffled, axis=0), np.sort(panel.returns, axis=0))
    assert shuffled.equals(recipe.shuffled(seed=3).data)
    assert not shuffled.equals(recipe.shuffled(seed=4).data)


def test_a_statistic_beside_no_links_is_the_median_of_the_draws():
    recipe = lasso_recipe(market(40), Parameters(links=5, series="levels", scaling="paper"))
    found = beside_no_links(recipe, "MST overlap")
    assert found.real == sn.mst_overlap(recipe.default_network, recipe.correlations).share
    others = (recipe.shuffled(seed=seed) for seed in range(40))
    shares = [sn.mst_overlap(null.network, null.correlations).share for null in others]
    assert found.shuffled == pytest.approx(np.median(shares), abs=0.04)
    _, lowest, highest = found.table.loc["Market-only"]
    assert lowest < highest and found.hardest >= found.shuffled


@pytest.mark.parametrize(("real", "words"), [(0.6, "typically"), (0.7, "Some"), (0.9, "tops")])
def test_the_verdict_follows_the_medians_and_the_highest_draw(real, words):
    table = pd.DataFrame({"Share": [real, 0.4, 0.6], "Highest": [np.nan, 0.8, 0.65]})
    assert words in NoLinks(table, links=10, draws=20).verdict
