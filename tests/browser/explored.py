"""The explorers that the browser tests drive, and ways to read what one shows."""

import functools
import io

import numpy as np
import pandas as pd
from explored_market import history, market

from stocknet_utils.embedding.vectors import Embedding
from stocknet_utils.explorers.penalty_slider import explore_network
from stocknet_utils.explorers.rate_slider import explore_links
from stocknet_utils.explorers.stock_map import explore_embedding
from stocknet_utils.explorers.through_time import explore_through_time
from stocknet_utils.networks.lasso import lasso_path
from stocknet_utils.networks.significance import significant_links
from stocknet_utils.studies.rolling import rolling_networks

KINDS = ["network", "tested", "time", "map"]
RETURNS, SECTORS, NAMES = market()
EMBEDDING = Embedding(RETURNS.T.iloc[:, :12])
NEXT_FRAMES = "new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)))"
AT_THE_TOP = "view => Math.abs(view.getBoundingClientRect().top - 60) < 70"


@functools.cache
def result(kind):
    return {
        "network": lambda: lasso_path(RETURNS, [0]),
        "tested": lambda: significant_links(RETURNS, 0.5),
        "time": lambda: rolling_networks(history(), span=60, step=20),
    }[kind]()


@functools.cache
def explorer(kind):
    return {
        "network": lambda: explore_network(result(kind), SECTORS, names=NAMES, penalty=0.05),
        "tested": lambda: explore_links(result(kind), SECTORS, names=NAMES),
        "time": lambda: explore_through_time(result(kind), SECTORS, names=NAMES),
        "map": lambda: explore_embedding(
            EMBEDDING, SECTORS, names=NAMES, analogy=["a", "A", "$A$"]
        ),
    }[kind]()


def map_of(names, sectors=None):
    """An explorer of stocks that have these names, by ticker."""
    names = pd.Series(names)
    vectors = pd.DataFrame(np.random.default_rng(0).normal(size=(len(names), 3)), names.index)
    return explore_embedding(vectors, sectors, names=names)


def listed(tab, title):
    """The tickers and figures of the readout's list whose title starts so."""
    rows = tab.locator(".list").evaluate_all(
        """(lists, title) => lists.filter(list => list.textContent.startsWith(title))
            .flatMap(list => [...list.querySelectorAll('button')])
            .map(row => ['b', '.figure'].map(part => row.querySelector(part).textContent))""",
        title,
    )
    return {ticker: figure.replace("−", "-") for ticker, figure in rows}


def partners(links, ticker):
    own = links[(links["source"] == ticker) | (links["target"] == ticker)]
    return {*own["source"], *own["target"]} - {ticker}


def picture(scope):
    canvas = scope.locator("canvas")
    canvas.evaluate(f"() => {NEXT_FRAMES}")
    return canvas.evaluate("canvas => canvas.toDataURL()")


def saved(tab, button):
    """The name and the contents of the file that a button gives."""
    with tab.expect_download() as started:
        tab.get_by_role("button", name=button).click()
    return started.value.suggested_filename, io.BytesIO(started.value.path().read_bytes())


def note_writing(tab):
    """From now on, `written` lists each text that a canvas gets, with its colour and corners."""
    tab.evaluate("""() => {
        const pen = CanvasRenderingContext2D.prototype, write = pen.fillText;
        window.written = [];
        pen.fillText = function (text, x, y, room = Infinity) {
            const size = this.measureText(text), width = Math.min(size.width, room);
            const left = x - width * ({center: 0.5, right: 1}[this.textAlign] ?? 0);
            const top = y - size.actualBoundingBoxAscent, foot = y + size.actualBoundingBoxDescent;
            const corners = [[left, top], [left + width, top], [left + width, foot], [left, foot]]
                .map(([x, y]) => this.getTransform().transformPoint({x, y})).map(p => [p.x, p.y]);
            written.push({text, colour: this.fillStyle, corners, saved: !this.canvas.isConnected});
            write.apply(this, arguments);
        };
    }""")
