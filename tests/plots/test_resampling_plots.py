import matplotlib.pyplot as plt
import numpy as np
import pytest

from stocknet_utils.data.market import log_returns
from stocknet_utils.data.simulated import simulate_market
from stocknet_utils.plots.nulls import plot_balance_tests, plot_null_test, plot_split
from stocknet_utils.plots.recovery import plot_directions
from stocknet_utils.plots.stability import plot_frequencies
from stocknet_utils.studies.balance_null import balance_test
from stocknet_utils.studies.directions import direction_study
from stocknet_utils.studies.nulls import null_test
from stocknet_utils.studies.price_units import pretend_split
from stocknet_utils.studies.stability import link_stability

# What an earlier test left open may be collected during one of these.
pytestmark = pytest.mark.filterwarnings("error", "ignore::ResourceWarning")
PRICES = simulate_market(12, 60).prices


@pytest.fixture(autouse=True)
def draw_and_close():
    yield
    plt.gcf().draw_without_rendering()
    plt.close("all")


def test_null_panels_show_the_observed_value_and_every_draw():
    test = null_test(PRICES, draws=4)
    panel = plot_null_test(test, "levels").axes[1]
    assert panel.lines[0].get_xdata()[0] == test.observed.loc["levels", "negative links"]
    dots = np.concatenate([strip.get_offsets()[:, 0] for strip in panel.collections])
    assert dots.tolist() == test.draws.xs("levels")["negative links"].tolist()


def test_null_panel_of_an_empty_network_says_so():
    panel = plot_null_test(null_test(PRICES, links=0, draws=2), "returns").axes[1]
    assert panel.texts[0].get_text() == "Nothing to test"


def test_balance_without_triangles():
    figure = plot_balance_tests({"empty": balance_test(np.zeros((3, 3)), draws=2)})
    assert figure.axes[1].lines[0].get_xdata()[0] == 1


def test_ticker_stays_text():
    prices = PRICES.rename(columns={PRICES.columns[0]: "$^$"})
    assert plot_split(pretend_split(prices, "$^$")).axes[0].get_title("left").endswith(r"\$^\$")


@pytest.mark.parametrize("links", [0, 30])
def test_frequency_curve_ends_at_the_number_of_links(links):
    result = link_stability(log_returns(PRICES), links=links, draws=5)
    assert plot_frequencies({"data": result}).axes[0].lines[0].get_ydata()[-1] == links


def test_bars_of_each_shape_fill_the_axis():
    table = direction_study(n_stocks=10, n_days=50, repeats=1)
    bars = plot_directions({"study": table}).axes[0].patches
    assert sum(bar.get_width() for bar in bars) == pytest.approx(len(table))
