import base64
import dataclasses
import io
import json

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
from bs4 import BeautifulSoup
from explored_market import HOSTILE, history, market
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from stocknet_utils.chapters.chapter import Chapter
from stocknet_utils.common.errors import InputError
from stocknet_utils.embedding.vectors import Embedding
from stocknet_utils.explorers import packing, through_time
from stocknet_utils.explorers.penalty_slider import explore_network
from stocknet_utils.explorers.stock_map import explore_embedding
from stocknet_utils.networks.lasso import lasso_path
from stocknet_utils.plots.positions import layout
from stocknet_utils.studies.rolling import rolling_networks

RETURNS, SECTORS, NAMES = market()


def unpack(packed):
    return np.frombuffer(base64.b64decode(packed["bytes"]), packed["type"])


def decode(codes):
    exponent, digits = np.divmod(np.abs(codes.astype(int)) - 1, 900)
    return np.sign(codes) * (digits + 100) * 10.0 ** (exponent - 20)


def matrices(data):
    """Each stop's coefficients as a dense array."""
    n = len(data["stocks"]["tickers"])
    incoming, sources, codes = (
        unpack(data["networks"][k]) for k in ("incoming", "sources", "codes")
    )
    dense = np.zeros((len(incoming), n))
    dense[np.repeat(np.arange(len(incoming)), incoming.clip(0)), sources] = decode(codes)
    return dense.reshape(-1, n, n)


@pytest.fixture(scope="module")
def path():
    return lasso_path(RETURNS, [0])


@pytest.fixture(scope="module")
def explorer(path):
    return explore_network(path, SECTORS, names=NAMES, penalty=0.0712345)


@pytest.fixture(scope="module")
def rolling():
    return rolling_networks(history(), span=60, step=20)


@given(st.floats(1e-17, 1e17), st.sampled_from([1, -1]))
def test_a_code_keeps_the_sign_and_three_digits(size, sign):
    decoded = decode(packing.three_digits(np.array([sign * size])))[0]
    assert abs(decoded - sign * size) <= 0.5001 * 10 ** (np.floor(np.log10(size)) - 2)


def test_extreme_coefficients_keep_their_sign():
    assert np.sign(packing.three_digits(np.array([1e-300, -1e300]))).tolist() == [1, -1]


def test_every_stop_holds_the_library_network(path, explorer):
    stops = explorer.data["penalties"]
    assert (stops[0], stops[explorer.data["start"]]) == (0, 0.0712345)
    assert path.network(stops[-1]).n_links == 0
    for stop, label, matrix in zip(
        stops, explorer.data["labels"], matrices(explorer.data), strict=True
    ):
        np.testing.assert_allclose(matrix, path.network(stop).coefficients, rtol=0.0051)
        assert path.network(float(label.removeprefix("λ = "))).n_links == np.count_nonzero(matrix)


def test_stocks_stand_where_the_printed_figure_has_them(path, explorer):
    printed = layout(path.network(0.0712345).to_networkx(), SECTORS)
    angles = unpack(explorer.data["angles"])
    np.testing.assert_allclose(
        np.column_stack([np.sin(angles), np.cos(angles)]), printed, atol=1e-6
    )


def test_every_window_holds_the_library_network_and_its_own_stocks(rolling):
    data = through_time.explore_through_time(rolling).data
    tickers = pd.Index(data["stocks"]["tickers"])
    present = unpack(data["networks"]["incoming"]).reshape(-1, len(tickers)) != packing.ABSENT
    assert not present.all()
    for snapshot, matrix, held in zip(rolling.snapshots, matrices(data), present, strict=True):
        assert set(tickers[held]) == set(snapshot.network.tickers)
        expected = snapshot.network.coefficients.reindex(tickers, columns=tickers, fill_value=0)
        np.testing.assert_allclose(matrix, expected, rtol=0.0051)


def test_a_network_may_list_its_stocks_in_another_order(path):
    network, tickers = path.network(0.1), path.tickers[::-1]
    data = {"stocks": {"tickers": tickers}, "networks": packing.pack_networks([network], tickers)}
    np.testing.assert_allclose(
        matrices(data)[0], network.coefficients.loc[tickers, tickers], rtol=0.0051
    )


def test_windows_are_thinned_to_fit_and_keep_the_wildest(rolling, monkeypatch):
    monkeypatch.setattr(through_time, "byte_budget", lambda n: 3500)
    data = through_time.explore_through_time(rolling).data
    assert 2 < len(data["labels"]) < data["windows"] == len(rolling.snapshots)
    assert sum(len(array["bytes"]) for array in data["networks"].values()) <= 3500 + 12
    wanted = [*rolling.dates[[0, -1]], rolling.measures["volatility"].idxmax()]
    assert {f"{date:%Y-%m-%d}" for date in wanted} <= set(data["labels"])
    monkeypatch.setattr(through_time, "byte_budget", lambda n: 10)
    with pytest.raises(packing.TooLargeError, match="larger penalty"):
        through_time.explore_through_time(rolling)


def test_a_dense_path_of_500_stocks_stays_under_3_mb():
    returns, sectors, names = market(n_stocks=500)
    path = lasso_path(returns, [0.01])
    explorer = explore_network(path, sectors, names=names)
    assert len(explorer.to_html().encode()) < 3_000_000
    assert 30 < len(explorer.data["labels"]) < 60


def test_text_cannot_leave_the_data(explorer):
    page = BeautifulSoup(dataclasses.replace(explorer, alt=HOSTILE).to_html(), "html.parser")
    data, code = page.select("script")
    assert json.loads(data.text)["stocks"]["names"][0] == page.img["alt"] == HOSTILE
    assert "<" not in data.text
    assert "<!--" not in code.text
    assert not page.get_text().strip()  # so JupyterLab finds nothing to typeset


def test_the_still_is_a_picture_and_leaves_no_figure_open(path):
    before = plt.get_fignums()
    still = Image.open(io.BytesIO(explore_network(path, SECTORS).still))
    assert np.asarray(still).std() > 10
    assert plt.get_fignums() == before


def test_a_large_embedding_goes_in_single_precision():
    vectors = pd.DataFrame(np.random.default_rng(0).normal(size=(500, 450))).rename(index=str)
    large, small = (explore_embedding(Embedding(v)) for v in (vectors, vectors.iloc[:, :8]))
    assert len(large.to_html()) < 3_000_000
    assert (unpack(small.data["vectors"]) == vectors.iloc[:, :8].to_numpy().ravel()).all()


def test_an_analogy_may_be_a_slice_of_the_tickers():
    assert explore_embedding(RETURNS.T, analogy=RETURNS.columns[2:5]).data["analogy"] == [2, 3, 4]


def test_an_empty_analogy_gives_the_default():
    empty, default = (explore_embedding(RETURNS.T, analogy=given) for given in ([], None))
    assert empty.data["analogy"] == default.data["analogy"]


def test_bad_requests_name_their_cause(path):
    embedding = Embedding(RETURNS.T)
    with pytest.raises(InputError, match="XYZ is not among"):
        explore_network(path, query="XYZ")
    with pytest.raises(InputError, match="outside this path"):
        explore_network(path, penalty=-1)
    with pytest.raises(InputError, match="three tickers"):
        explore_embedding(embedding, analogy=["A", "a"])
    with pytest.raises(InputError, match="finite"):
        explore_embedding(Embedding(RETURNS.T * np.nan))


def test_a_chapter_numbers_saves_and_marks_an_explorer(explorer, tmp_path, monkeypatch):
    shown = []
    monkeypatch.setattr(
        "stocknet_utils.chapters.chapter.display",
        lambda bundle, metadata, raw: shown.append((bundle, metadata["stocknet"]["kind"])),
    )
    Chapter("lasso-model", {"results": str(tmp_path)}).explorer(explorer, "path", caption=HOSTILE)
    bundle, kind = shown[-1]
    figure = BeautifulSoup(bundle["text/html"], "html.parser").select_one("figure.chapter-figure")
    assert kind == "explorer"
    assert figure.figcaption.text == f"Explorer 3.1. {HOSTILE}"
    assert explorer.to_html() in (tmp_path / "lasso-model/path.html").read_text(encoding="utf-8")
