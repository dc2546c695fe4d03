from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from typer.testing import CliRunner

import stocknet_utils as sn
from stocknet_utils.chapters import Chapter, Parameters
from stocknet_utils.cli import app
from stocknet_utils.publishing.plan import checked_values, plan
from stocknet_utils.publishing.preflight import check_data
from stocknet_utils.publishing.sources import find_sources

PRICES = sn.simulate_market(20, 120).prices
INDEX = PRICES.mean(axis=1).rename("^IDX")
SOURCES = find_sources(Path(__file__).parents[2])


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    PRICES.join(INDEX).to_csv("prices.csv")
    (100 * INDEX.pct_change().dropna()).to_frame("Mkt-RF").assign(RF=0.01).to_csv("factors.csv")
    INDEX[:-9].to_csv("short.csv")


@pytest.mark.parametrize(
    ("given", "factors"),
    [("Market", "market"), ("2", 2), (2, 2)]
    + [(name, np.log(INDEX).diff()[1:]) for name in ("index", "factors.csv")],
)
def test_a_chapter_gets_the_residuals_and_says_so(given, factors, capsys):
    values = {"prices": "prices.csv", "factors": given}
    panel = Chapter("test", dict(values)).panel
    assert "Factors removed" in capsys.readouterr().out
    expected = sn.remove_factors(sn.log_returns(PRICES), factors)
    np.testing.assert_allclose(
        (panel.returns - panel.returns.mean())[PRICES.columns], expected, atol=1e-9
    )
    np.testing.assert_allclose(panel.prices[PRICES.columns].iloc[[0, -1]], PRICES.iloc[[0, -1]])
    raw = Chapter("test", dict(values), raw=True)
    np.testing.assert_allclose(
        sn.remove_factors(raw.panel, raw.factors.value)[PRICES.columns], expected, atol=1e-9
    )
    assert "Factors removed" not in capsys.readouterr().out


@pytest.mark.parametrize("given", [0, "0", "-1", 1.5, "1.5", True])
def test_a_bad_number_of_components_is_refused(given):
    with pytest.raises(sn.InputError, match="parameter factors"):
        Parameters.from_values({"factors": given})


def test_the_check_reads_the_factors_and_stops_where_they_end():
    good, short = (
        CliRunner().invoke(app, ["check", "prices.csv", "--factors", name])
        for name in ("factors.csv", "short.csv")
    )
    assert good.exit_code == 0 and "Removing Mkt-RF from factors.csv takes out" in good.stdout
    assert short.exit_code == 1 and "an earlier end" in short.stdout


def test_the_file_reaches_the_chapters_that_the_guide_names_and_is_hashed():
    def tasks(name):
        return plan(SOURCES, checked_values(SOURCES, {"prices": "prices.csv", "factors": name}))

    before = tasks("factors.csv")
    pd.read_csv("factors.csv").assign(RF=0.02).to_csv("factors.csv", index=False)
    pairs = zip(before, tasks("factors.csv"), strict=True)
    changed = [old.notebook.number for old, new in pairs if old.key != new.key]
    assert changed == [*range(2, 14), 17, 18]
    assert not any("factors" in task.inputs for task in tasks("3") + tasks("market"))
    with pytest.raises(sn.InputError, match="an earlier end"):
        check_data(tasks("short.csv"))
