import hashlib
import subprocess
import sys
import threading
import time
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import numpy as np
import pandas as pd
import pytest

import stocknet_utils as sn
from stocknet_utils.data import catalogue as sources
from stocknet_utils.data.datasets import asx, download, huge, sp500


@contextmanager
def serving(folder):
    """Serve a folder on loopback. The server lists its requests, and can stall, cut or refuse."""

    class Handler(SimpleHTTPRequestHandler):
        def do_GET(self):
            server.requests.append(self.path)
            if server.busy and (wait := server.busy()) is not None:
                self.send_response(429)
                self.send_header("Retry-After", wait)
                return self.end_headers()
            if self.path != server.faulty:
                return super().do_GET()
            self.send_response(200)
            self.send_header("Content-Length", "100000")
            self.end_headers()
            self.wfile.write(b"x" * 50_000)
            server.stalled.set()
            server.release.wait(60)

        def log_message(self, *args):
            pass

    class Server(ThreadingHTTPServer):
        request_queue_size = 64

    server = Server(("127.0.0.1", 0), partial(Handler, directory=folder))
    server.requests, server.faulty, server.busy = [], None, None
    server.stalled, server.release = threading.Event(), threading.Event()
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    with server, pytest.MonkeyPatch.context() as patch:
        patch.setenv("STOCKNET_DATA_URL", f"http://127.0.0.1:{server.server_port}/")
        try:
            yield server
        finally:
            server.release.set()
            server.shutdown()


@pytest.fixture
def mirror(tmp_path, monkeypatch):
    """Three small files behind a server, and an empty cache."""
    monkeypatch.setattr(download, "RETRIES", 0)
    monkeypatch.setenv("STOCKNET_CACHE", str(tmp_path / "cache"))
    folder = tmp_path / "mirror"
    (folder / "o/r/c").mkdir(parents=True)
    with serving(folder) as server:
        server.folder, server.checksums = folder, {}
        for name in "abc":
            (folder / "o/r/c" / name).write_text(name)
            server.checksums[f"o/r/c/{name}"] = hashlib.sha256(name.encode()).hexdigest()
        yield server


def contents(folder):
    return {path.name: path.read_text() for path in folder.rglob("*") if path.is_file()}


def test_files_are_downloaded_once_and_in_silence(mirror, tmp_path, capfd):
    for _ in range(2):
        paths = download.download(mirror.checksums, tmp_path / "to", label="toys")
    assert [path.read_text() for path in paths.values()] == ["a", "b", "c"]
    assert len(mirror.requests) == 3
    assert capfd.readouterr() == ("", "")


def test_progress_goes_to_standard_output(mirror, tmp_path, capfd):
    download.download(mirror.checksums, tmp_path / "to", label="toys", progress=True)
    out, err = capfd.readouterr()
    assert "Downloading toys" in out and "100%" in out and err == ""


@pytest.mark.parametrize(
    ("fault", "cause"), [("missing", "404"), ("corrupt", "checksum"), ("cut short", "failed")]
)
def test_a_bad_download_leaves_nothing_and_the_next_run_resumes(
    mirror, tmp_path, monkeypatch, fault, cause
):
    monkeypatch.setattr(download, "CONNECTIONS", 1)  # so that the bad file is the last to start
    last = mirror.folder / "o/r/c/c"
    if fault == "missing":
        last.unlink()
    elif fault == "corrupt":
        last.write_text("not c")
    else:
        mirror.faulty = "/o/r/c/c"
        mirror.release.set()
    with pytest.raises(sn.InputError, match=f"Cannot get toys.*o/r/c/c.*{cause}"):
        download.download(mirror.checksums, tmp_path / "to", label="toys")
    assert contents(tmp_path / "to") == {"a": "a", "b": "b"}

    last.write_text("c")
    mirror.faulty, mirror.requests = None, []
    download.download(mirror.checksums, tmp_path / "to", label="toys")
    assert mirror.requests == ["/o/r/c/c"]


def test_no_request_starts_while_the_host_has_asked_for_a_pause(mirror, tmp_path, capfd):
    for number in range(40):
        (mirror.folder / f"o/r/c/{number}").write_text("a")
        mirror.checksums[f"o/r/c/{number}"] = mirror.checksums["o/r/c/a"]
    arrivals = []

    def busy():
        arrivals.append(time.monotonic())
        return "2" if arrivals[-1] < arrivals[0] + 2 else None

    mirror.busy = busy
    assert len(download.download(mirror.checksums, tmp_path / "to", label="toys")) == 43
    assert len(arrivals) - 43 <= download.CONNECTIONS  # those that were already on their way
    assert "waiting 2 s" in capfd.readouterr().out


@pytest.mark.parametrize("wait", ["3600", "Fri, 31 Dec 2100 23:59:59 GMT"])
def test_a_long_pause_is_an_error_that_says_how_long(mirror, tmp_path, monkeypatch, wait):
    monkeypatch.setattr(download, "RETRIES", 2)
    mirror.busy = lambda: wait
    with pytest.raises(sn.InputError, match=r"asks us to wait [\d,]+ s"):
        download.download(mirror.checksums, tmp_path / "to", label="toys")
    assert len(mirror.requests) <= 3


def test_a_file_damaged_in_the_cache_is_downloaded_again(mirror, tmp_path):
    download.download(mirror.checksums, tmp_path / "to", label="toys")["o/r/c/a"].write_text("?")
    download.download(mirror.checksums, tmp_path / "to", label="toys")
    assert contents(tmp_path / "to")["a"] == "a"


def toy_tables(files):
    market = sn.simulate_market(4, 20)
    return market.prices.shift(freq="D"), market.stocks


def test_two_fetches_at_once_download_and_clean_once(mirror, monkeypatch):
    cleanings = []
    monkeypatch.setattr(asx, "CHECKSUMS", mirror.checksums)
    monkeypatch.setattr(asx, "clean", lambda files: cleanings.append(1) or toy_tables(files))
    threads = [
        threading.Thread(target=sources.fetch, args=("asx",), kwargs={"progress": False})
        for _ in range(2)
    ]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert sn.load("asx").prices.shape == (20, 4)
    assert (len(cleanings), len(mirror.requests)) == (1, 3)


def test_the_cleaned_copy_is_made_again_if_damaged_or_if_the_sources_change(
    mirror, monkeypatch, tmp_path
):
    cleanings = []
    monkeypatch.setattr(asx, "CHECKSUMS", mirror.checksums)
    monkeypatch.setattr(asx, "clean", lambda files: cleanings.append(1) or toy_tables(files))
    first = sn.load("asx")
    next(tmp_path.rglob("*-prices.parquet")).write_bytes(b"PAR1")
    assert sn.load("asx").prices.equals(first.prices)
    stored = next(tmp_path.rglob("*-prices.parquet"))
    number = first.prices.iloc[5:6, 0].to_numpy().tobytes()
    stored.write_bytes(stored.read_bytes().replace(number, bytes(8)))  # still valid Parquet
    assert sn.load("asx").prices.equals(first.prices)
    del mirror.checksums["o/r/c/c"]
    sn.load("asx")
    assert len(cleanings) == 4


@pytest.mark.slow
def test_a_killed_fetch_corrupts_nothing(mirror, monkeypatch):
    mirror.faulty = "/o/r/c/c"
    script = (
        "from stocknet_utils.data import catalogue as sources;"
        "from stocknet_utils.data.datasets import asx;"
        f"asx.CHECKSUMS = {mirror.checksums}; sources.fetch('asx', progress=False)"
    )
    with subprocess.Popen([sys.executable, "-c", script]) as process:
        assert mirror.stalled.wait(60)
        process.kill()
    mirror.faulty = None
    read = {}
    monkeypatch.setattr(asx, "CHECKSUMS", mirror.checksums)
    monkeypatch.setattr(asx, "clean", lambda files: read.update(files) or toy_tables(files))
    assert sn.load("asx").prices.shape == (20, 4)
    assert [path.read_text() for path in read.values()] == ["a", "b", "c"]


def test_wrong_names_say_what_to_use():
    with pytest.raises(sn.InputError, match=r"'asx'.*'sp500'"):
        sn.load("papers")
    with pytest.raises(sn.InputError, match="simulated, asx, sp500, huge"):
        sources.fetch("nasdaq")


def test_the_r_file_is_read_as_r_writes_it(tmp_path, monkeypatch):
    rdata = pytest.importorskip("rdata")
    rows = pd.DataFrame(
        {
            "symbol": pd.array(["A", "BRK-B", None, "GOOGL"], dtype="string[python]"),
            "date": [15707.0, 15708.0, np.nan, 15709.0],
            "adjusted": [1.5, 2.25, np.nan, 1e-3],
        }
    )
    workspace = rdata.conversion.convert_python_to_r_data({"SP500": rows}, file_type="rda")
    columns = workspace.object.value[0].value
    columns[1].info.object = columns[1].info.attributes = True  # as R marks a Date
    columns[1].attributes = rdata.conversion.convert_python_to_r_object(None)
    rdata.unparser.unparse_file(tmp_path / "a.rda", workspace, file_type="rda", compression="xz")
    monkeypatch.setattr(sp500, "_ROWS", 4)
    read = sp500._read_workspace(tmp_path / "a.rda").dropna()
    assert read.to_numpy().tolist() == [
        [b"A", 15707, 1.5],
        [b"BRK-B", 15708, 2.25],
        [b"GOOGL", 15709, 1e-3],
    ]


@pytest.fixture(scope="module")
def reference(shared, tmp_path_factory):
    """Reads a reference table. The papers' data are fetched afresh from a loopback mirror."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("STOCKNET_CACHE", str(tmp_path_factory.mktemp("papers")))
        with serving(shared / "upstream"):
            sources.fetch("papers", progress=False)
            yield lambda name: pd.read_csv(
                shared / "data" / name, index_col=0, keep_default_na=False, na_values=""
            )


def assert_same(ours, theirs, rtol=0):
    assert ours.columns.tolist() == theirs.columns.tolist()
    assert ours.index.astype(str).tolist() == theirs.index.tolist()
    if rtol:
        np.testing.assert_allclose(ours, theirs, rtol=rtol)
    else:
        assert ours.to_numpy().tolist() == theirs.to_numpy().tolist()


def test_asx_equals_the_reference(reference):
    panel = sn.load("asx", last_rows=253)
    assert_same(panel.prices, reference("asx/prices.csv"))
    assert_same(panel.stocks, reference("asx/stocks.csv"))
    assert (panel.report.bridged.sum(), len(panel.report.bridged)) == (105, 40)


def test_the_four_markets_come_with_the_papers_and_equal_the_reference(reference):
    theirs, ours = reference("dy2012/log_variances.csv"), sn.data.four_markets()
    assert list(ours.index.strftime("%Y-%m-%d")) == list(theirs.index)
    np.testing.assert_allclose(ours, theirs[["SP500", "R_10Y", "DJUBSCOM", "USDX"]], rtol=1e-7)


def test_sp500_equals_the_reference(reference):
    history = sn.load_history("sp500")
    assert_same(history.prices, reference("sp500/prices.csv.gz"), rtol=5.1e-6)
    assert_same(history.stocks.drop(columns="joined"), reference("sp500/stocks.csv"))
    assert history.members["TSLA"].idxmax() == pd.Timestamp("2020-12-21")
    year = history.window(2021, 2021)
    assert year.prices.shape == (252, 499)
    assert year.report.left_out.index.tolist() == ["CEG", "GEHC", "KVUE", "VLTO"]
    assert "unchanged" in history.window(2016, 2016).report.left_out["AMCR"]
    assert (year.rows_per_year, year.crisis, history.crisis[0].year) == (252, None, 2020)


def test_adjusted_prices_raise_few_questions_and_planted_splits_are_caught(reference):
    history = sn.load_history("sp500")
    assert 7 <= len(history.jumps) <= 12
    prices = history.prices.dropna(axis="columns")
    rows = np.random.default_rng(1).integers(1, len(prices), prices.shape[1])
    planted = set(zip(prices.columns, prices.index[rows], strict=True))
    for ratio, share in [(1.5, 0.9), (2, 0.99)]:
        split = prices / np.where(np.arange(len(prices))[:, None] >= rows, ratio, 1)
        found = sn.load_history(prices=split, jumps="keep").jumps
        caught = planted & set(zip(found["ticker"], found["date"], strict=True))
        assert len(caught) > share * len(planted)


def test_long_asx_file_with_listings_halts_and_a_consolidation(shared):
    path = shared / "data/asx/prices_long.csv"
    with pytest.raises(sn.InputError, match=r"LYC on 2017-12-11.*1-for-10 reverse split"):
        sn.load(prices=path, start=2017, end=2017)
    history = sn.load_history(prices=path, jumps="splice")
    assert history.prices["A2M"].first_valid_index() == pd.Timestamp("2015-03-31")
    assert "A2M" in history.window(2015, 2015).report.left_out
    assert "A2M" in history.window(2016, 2016).prices


@pytest.mark.skipif(not huge.find_spec("pyhuge"), reason="needs the optional package pyhuge")
def test_huge_has_its_splits_spliced_on_their_true_dates():
    panel = sn.load("huge")
    assert panel.prices.shape == (1258, 452) and panel.levels == ["sector"] and not panel.dated
    assert "pyhuge" not in sys.modules
    jumps = panel.report.jumps.set_index(["ticker", "date"])["action"]
    for ticker, day in [("AAPL", "2005-02-28"), ("MSFT", "2003-02-18"), ("BBY", "2005-08-04")]:
        assert jumps[ticker, day] == "splice"
        assert abs(panel.returns.at[day, ticker]) < 0.05
    assert all(jumps[move] == "keep" for move in huge.CRASHES)


def test_huge_says_how_to_get_it(monkeypatch):
    monkeypatch.setattr(huge, "find_spec", lambda name: None)
    with pytest.raises(sn.InputError, match="pip install pyhuge"):
        sn.load("huge")
