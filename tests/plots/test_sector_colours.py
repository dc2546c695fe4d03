from itertools import combinations

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from matplotlib.colors import to_hex, to_rgb
from matplotlib.path import Path
from matplotlib.transforms import Affine2D
from scipy.spatial.distance import pdist

import stocknet_utils as sn
from stocknet_utils.chapters.figures.panel import plot_sectors
from stocknet_utils.explorers.packing import pack_stocks
from stocknet_utils.plots import plot_embedding, plot_network, style

SIZES = {
    **{"Banks": 24, "Chemicals": 9, "Construction and Materials": 3, "Insurance": 2, "Media": 2},
    **{"Automobiles and Parts": 3, "Basic Resources": 12, "Financial Services": 5, "Energy": 8},
    **{"Food, Beverage and Tobacco": 4, "Health Care": 10, "Industrial Goods and Services": 20},
    **{"Personal Care, Drug and Grocery Stores": 2, "Real Estate": 3, "Retail": 1, "Utilities": 3},
    **{"Technology": 4, "Telecommunications": 3, "Travel and Leisure": 2},
}


@pytest.fixture(scope="module")
def history():
    """Nineteen sectors, of which the first two by name are listed late."""
    prices = sn.simulate_market(sum(SIZES.values()), 80).prices.copy()
    stocks = pd.DataFrame({"sector": np.repeat(list(SIZES), list(SIZES.values()))}, prices.columns)
    prices.loc[: prices.index[39], stocks["sector"] <= "Banks"] = np.nan
    return sn.load_history(prices=prices, stocks=stocks, jumps="keep")


def in_legend(figure):
    return {
        line.get_label(): to_hex(line.get_color()).upper()
        for legend in figure.legends
        for line in legend.get_lines()
    }


def test_a_sector_keeps_its_colour_in_every_part_of_its_market(history):
    whole = style.by_sector(history.stocks.index, history.sectors)
    assert whole["colour"].nunique() == 19 and style.FAINT not in set(whole["colour"])
    early = history.window(end=history.prices.index[30])
    assert early.sectors.nunique() == 17
    few = early.sectors[early.sectors.isin(["Chemicals", "Media"])]
    for labels in (early.sectors, few, sn.lasso_network(early).stocks["sector"]):
        assert style.by_sector(labels.index, labels).equals(whole.loc[labels.index])

    colours = dict(whole.to_numpy())
    vectors = early.returns[few.index].T
    assert in_legend(plot_embedding(vectors, few)) == {name: colours[name] for name in set(few)}
    packed = pack_stocks(few.index, few, None)
    assert packed["colours"] == [colours["Chemicals"], colours["Media"]]
    other = pd.Series(["Art", "Books"])
    bars = plot_sectors({"Another": other, "Ours": few}).axes[1].patches
    assert [to_hex(bar.get_facecolor()).upper() for bar in bars] == packed["colours"]


def test_a_gics_sector_has_one_colour_in_all_markets():
    one = style.sector_colours(pd.Series(["Art", "Energy", "Utilities"]))
    other = style.sector_colours(pd.Series(["Utilities", "Zinc"]))
    assert one["Utilities"] == other["Utilities"] and len(set(one.values())) == 4


def test_labels_that_a_user_has_renamed_get_colours_of_their_own(history):
    renamed = history.sectors.str.upper()
    assert style.by_sector(renamed.index, renamed)["colour"].nunique() == 19


def test_no_two_colours_are_alike_and_only_the_smallest_sectors_go_without():
    assert pdist([to_rgb(colour) for colour in [*style.SECTORS, style.FAINT]]).min() > 0.19
    colours = style.sector_colours(pd.Series([*range(30), *range(6, 30)]))
    grey = [name for name, colour in colours.items() if colour == style.FAINT]
    assert grey == [*range(6), style.UNLABELLED]


def outline(text):
    """The corners of a slanted text."""
    angle, anchor = text.get_rotation(), text.axes.transData.transform(text.get_position())
    text.set_rotation(0)
    corners = text.get_window_extent().corners()[[0, 1, 3, 2, 0]]
    return Path(Affine2D().rotate_deg_around(*anchor, angle).transform(corners))


@pytest.mark.parametrize("seed", range(2))
def test_the_ring_names_every_sector_once_and_no_names_touch(history, seed):
    graph = nx.gnm_random_graph(len(history.stocks), 200, seed=seed)
    figure = plot_network(nx.relabel_nodes(graph, dict(enumerate(history.stocks.index))), history)
    figure.draw_without_rendering()
    names = [text for text in figure.axes[0].texts if text.get_fontweight() == "bold"]
    written = [" ".join(text.get_text().split()) for text in names]
    assert len(written) >= 8
    everywhere = [style.literal(name, width=26) for name in [*written, *in_legend(figure)]]
    assert sorted(everywhere) == sorted(style.literal(name, width=26) for name in SIZES)
    assert not any(a.intersects_path(b) for a, b in combinations(map(outline, names), 2))


def test_a_name_moves_along_its_arc_to_clear_a_long_neighbour():
    sizes = {"Materials": 183, "Telecommunication Services": 6, "Utilities": 5}
    labels = pd.Series(np.repeat(list(sizes), list(sizes.values())))
    figure = plot_network(nx.cycle_graph(len(labels)), labels)
    figure.draw_without_rendering()
    names = [text for text in figure.axes[0].texts if text.get_gid()]
    assert {text.get_gid() for text in names} == set(sizes)
    assert not any(a.intersects_path(b) for a, b in combinations(map(outline, names), 2))


def test_a_legend_has_the_colours_of_the_stocks_drawn_and_no_others():
    labels = pd.Series(np.repeat(list(SIZES), list(SIZES.values())))  # of no market
    colours = {style.literal(name, width=26): c for name, c in style.sector_colours(labels).items()}
    unnamed = in_legend(plot_network(nx.cycle_graph(len(labels)), labels))
    assert unnamed and unnamed.items() < colours.items()
    vectors = pd.DataFrame(np.eye(3), [0, 24, "no label"])
    expected = {name: colours[name] for name in ("Banks", "Chemicals")}
    expected["Other or unlabelled"] = style.FAINT.upper()
    assert in_legend(plot_embedding(vectors, labels)) == expected


def test_a_long_legend_stays_inside_its_figure():
    labels = pd.Series(range(30)).astype(str)
    figure = plot_embedding(pd.DataFrame(np.random.default_rng(0).normal(size=(30, 4))), labels)
    figure.draw_without_rendering()
    assert figure.legends[0].get_window_extent().height < figure.bbox.height
