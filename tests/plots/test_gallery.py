"""The gallery shows every plot and every result, so its calls stand for them all."""

import ast
import functools
import inspect
import subprocess
import sys
from pathlib import Path

import matplotlib as mpl
import matplotlib.pyplot as plt
import nbformat
import numpy as np
import pytest

import stocknet_utils as sn
from stocknet_utils.common.results import Result
from stocknet_utils.plots import style

GALLERY = nbformat.read(Path(__file__).parents[2] / "notebooks/gallery.ipynb", 4)
_INSTALL, SET_UP, *CELLS = (cell for cell in GALLERY.cells if cell.cell_type == "code")
PLOTS = [name for name in sn.plots.__all__ if name.startswith("plot_")]
RESULTS = [
    "Journey",
    *(
        name
        for name in sn.__all__
        if name != "Journey" and inspect.isclass(kind := getattr(sn, name)) and Result in kind.mro()
    ),
]
each_plot = pytest.mark.parametrize("name", PLOTS)


@pytest.fixture(scope="module")
def shown():
    """By name, each result that the gallery draws, and its first plain call of each function."""
    found = {}

    def record_call(function, *args, **options):
        if "ax" not in options:
            found.setdefault(function.__name__, functools.partial(function, *args, **options))
        return plt.gcf()

    def record_result(result, *_, **options):
        found[type(result).__name__] = result

    with pytest.MonkeyPatch.context() as patch:
        for name in PLOTS:
            patch.setattr(sn.plots, name, functools.partial(record_call, getattr(sn.plots, name)))
        patch.setattr(Result, "plot", record_result)
        exec("\n".join(cell.source for cell in CELLS), {"sn": sn, "plt": plt})
    plt.close("all")
    return found


def settings():
    return {key: mpl.rcParams[key] for key in mpl.rcParams if key != "backend"}


def pixels(figure):
    assert figure.get_constrained_layout()
    figure.set_layout_engine("none")  # half the work, and alike for panels that are alike
    figure.canvas.draw()
    return np.array(figure.canvas.buffer_rgba())


def test_the_gallery_shows_every_plot_and_every_result(shown):
    assert set(shown) == {*PLOTS, *RESULTS}


def test_the_gallery_has_alt_text_and_no_outputs_or_parameters():
    assert all(len(cell.metadata.mystnb.image.alt) > 20 for cell in CELLS)
    for cell in (SET_UP, *CELLS):
        assert not cell.outputs and "parameters" not in cell.metadata.get("tags", [])


@each_plot
def test_a_plot_has_the_books_look_and_changes_no_setting(shown, name):
    before = settings()
    alone = pixels(shown[name]())
    assert settings() == before
    style.use_style()
    np.testing.assert_array_equal(alone, pixels(shown[name]()))


@each_plot
def test_a_plot_stays_in_the_space_of_its_ax(shown, name):
    figure, (other, ax) = plt.subplots(1, 2, figsize=(14, 7))
    space = ax.get_position().padded(1e-9)
    assert shown[name](ax=ax) is figure
    assert plt.get_fignums() == [figure.number]
    assert not figure.legends and not figure.texts
    assert not other.has_data() and other.axison
    panels = [axes for axes in figure.axes if axes is not other]
    assert any(axes.has_data() for axes in panels)
    for axes in panels:
        assert all(space.contains(*corner) for corner in axes.get_position().corners())


@pytest.mark.parametrize("name", RESULTS)
def test_a_result_draws_one_labelled_panel(shown, name):
    before = settings()
    figure, ax = plt.subplots()
    assert shown[name].plot(ax) is ax
    assert figure.axes == [ax] and plt.get_fignums() == [figure.number]
    assert ax.has_data() and not figure.legends
    assert name == "SignedNetwork" or (ax.get_xlabel() and ax.get_ylabel())
    own = shown[name].plot()
    assert own.figure is not figure and own.figure.axes == [own]
    assert settings() == before


@each_plot
@pytest.mark.parametrize("junk", [None, "text", 3, object(), {}, [], {"a": 3}], ids=type)
def test_junk_is_refused_before_a_figure_opens(shown, name, junk):
    call, before = shown[name], settings()
    with pytest.raises(sn.InputError):
        call.func(junk, *call.args[1:], **call.keywords)
    assert not plt.get_fignums() and settings() == before


@pytest.mark.parametrize("junk", [None, "text", 3, object()], ids=type)
@pytest.mark.parametrize(
    "explore", [sn.explore_network, sn.explore_links, sn.explore_embedding, sn.explore_through_time]
)
def test_explorers_refuse_junk(explore, junk):
    with pytest.raises(sn.InputError):
        explore(junk)


def test_explorers_find_sectors_and_names_and_change_no_setting(shown):
    before, history = settings(), shown["History"]
    for explorer in (
        sn.explore_network(shown["LassoPath"]),
        sn.explore_links(shown["SignificantLinks"]),
        sn.explore_embedding(shown["Embedding"]),
        sn.explore_embedding(shown["Embedding"].vectors, history.stocks),
        sn.explore_through_time(shown["RollingNetworks"], history),
    ):
        stocks = explorer.data["stocks"]
        assert stocks["names"] == history.stocks["name"][stocks["tickers"]].tolist()
        sectors = [stocks["sectors"][group] for group in stocks["groups"]]
        assert sectors == history.sectors[stocks["tickers"]].tolist()
    assert settings() == before and not plt.get_fignums()


def test_a_network_and_its_sectors_come_in_any_form(shown):
    network, panel = shown["SignedNetwork"], shown["Panel"]
    expected = pixels(sn.plots.plot_network(network))
    for sectors in (panel, panel.stocks, panel.sectors, panel.sectors.to_dict()):
        found = sn.plots.plot_network(network.to_networkx(), sectors)
        np.testing.assert_array_equal(pixels(found), expected)
    assert not np.array_equal(pixels(sn.plots.plot_network(network.to_networkx())), expected)


def test_the_lines_of_a_path_add_up_to_its_links(shown):
    positive, negative = shown["LassoPath"].plot().lines
    links = shown["LassoPath"].link_counts(positive.get_xdata()[:-1])
    assert np.add(positive.get_ydata(), negative.get_ydata()).tolist() == [*links, 0]
    assert negative.get_ydata()[0] == sn.count_links(shown["LassoPath"].network(0.02)).negative


def test_a_sectors_line_is_its_geometric_mean(shown):
    panel = shown["Panel"]
    line = next(line for line in panel.plot().lines if line.get_label() == "Energy")
    growth = (panel.prices / panel.prices.iloc[0]).loc[:, panel.sectors == "Energy"]
    np.testing.assert_allclose(line.get_ydata(), 100 * growth.prod(axis=1) ** (1 / growth.shape[1]))


def test_bars_are_the_counts_and_a_ledger_grows_like_its_backtest(shown):
    counts = shown["LinkCounts"]
    assert [bar.get_width() for bar in counts.plot().patches] == counts.summary["count"].tolist()
    line = shown["Backtest"].ledger.plot().lines[0]
    np.testing.assert_allclose(line.get_ydata(), shown["Backtest"].wealth[line.get_label()])


def test_survival_is_counted_in_the_rows_of_its_history(shown):
    axes = sn.plots.plot_survival(shown["RollingNetworks"]).axes[0]
    assert axes.get_xlabel().startswith("Trading days between")


def test_bad_options_are_named(shown):
    for call, cause in (
        (lambda: shown["NullTest"].plot(only="links"), "one of .*'negative links'"),
        (lambda: shown["SignedNetwork"].plot(highlight="ZZZ"), "ZZZ is not among"),
        (lambda: shown["SignedNetwork"].plot(sectors=3), "labels must be"),
        (lambda: shown["Backtest"].plot(benchmark="Cash"), "benchmark must be one of"),
        (lambda: shown["Panel"].plot(plt.subplots(2)[1]), "one matplotlib Axes"),
        (lambda: shown["plot_effects"](ax=plt.figure().add_axes((0, 0, 1, 1))), "subplots"),
    ):
        with pytest.raises(sn.InputError, match=cause):
            call()


def test_each_of_the_books_own_figures_restores_the_settings():
    for path in (Path(sn.chapters.__file__).parent / "figures").glob("*.py"):
        for node in ast.parse(path.read_text(encoding="utf-8")).body:
            if getattr(node, "name", "").startswith("plot_"):
                assert list(map(ast.unparse, node.decorator_list)) == ["style.styled()"], node.name


def test_no_power_of_ten_hides_under_a_title():
    _, axes = style.subplots(ax=plt.subplots()[1])
    axes.plot([5e6, 5e6 + 1])
    axes.figure.draw_without_rendering()
    assert not axes.yaxis.get_offset_text().get_text()


def test_a_setting_made_while_drawing_outlasts_the_style():
    with style.styled():
        mpl.rcParams["path.simplify"] = False  # as Jupyter sets "interactive" on first use
    assert not mpl.rcParams["path.simplify"]


def test_drawing_a_network_imports_no_slow_library():
    code = (
        "import sys, networkx, stocknet_utils as sn\n"
        "sn.networks.signed.as_signed(networkx.path_graph(3)).plot()\n"
        "assert not {'skfolio', 'sklearn', 'gensim', 'numba'} & set(sys.modules)"
    )
    subprocess.run(
        [sys.executable, "-c", f"import stocknet_utils.networks.signed\n{code}"], check=True
    )
