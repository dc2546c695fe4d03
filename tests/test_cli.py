import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import typer.main
from typer.testing import CliRunner

from stocknet_utils.cli import app
from stocknet_utils.publishing import build


def stocknet(*words):
    return CliRunner().invoke(app, list(words))


@pytest.fixture(autouse=True)
def elsewhere(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def write_prices(split=1.0):
    steps = np.random.default_rng(0).normal(0, 0.01, (80, 12))
    days = pd.bdate_range("2021-01-04", periods=80, name="date")
    prices = pd.DataFrame(50 * np.exp(steps.cumsum(axis=0)), days, [f"T{n}" for n in range(12)])
    prices.iloc[40:, 7] /= split
    prices.to_csv("prices.csv")


def test_help_imports_nothing_heavy():
    code = "import sys, stocknet_utils.cli; print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"numpy", "pandas", "pydantic", "nbformat"} & set(modules)


def test_the_guide_names_every_option():
    guide = (Path(__file__).parents[1] / "book/guide/building.md").read_text(encoding="utf-8")
    commands = typer.main.get_command(app).commands.values()
    options = {p.opts[0] for command in commands for p in command.params if p.opts[0][0] == "-"}
    assert {option for option in options if f"`{option}" not in guide} == set()


def test_the_command_line_overrides_the_config_file(monkeypatch, tmp_path):
    seen = {}
    monkeypatch.setattr(
        build, "build_book", lambda _, values, **__: seen.update(values) or tmp_path
    )
    monkeypatch.setattr("stocknet_utils.publishing.sources.find_sources", lambda folder: None)
    Path("run.yml").write_text("start: 2020\nseed: 1\ndim: 8")
    words = [
        "build",
        "--config",
        "run.yml",
        "--start",
        "2021",
        "-p",
        "seed",
        "-2",
        "-p",
        "query=005930",
        "-p",
        "grid",
        "a=b",
    ]
    assert stocknet(*words).exit_code == 0
    assert seen == {"start": "2021", "seed": "-2", "dim": "8", "query": "005930", "grid": "a=b"}


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("build -p penalty", "needs a value"),
        ("build --start 2020 -p start 2021", "given twice"),
        ("build --source nowhere", "nowhere"),
        ("check absent.csv --column price", "needs a value"),
        ("check absent.csv --column price A --column price B", "given twice"),
        ("check absent.csv", "absent.csv"),
        ("check absent.csv --start yesterday", "not a date"),
    ],
)
def test_bad_input_gets_a_message_and_no_traceback(words, message):
    result = stocknet(*words.split())
    assert isinstance(result.exception, SystemExit) and result.exit_code == 1
    assert message in result.stderr


def test_check_passes_a_clean_file():
    write_prices()
    result = stocknet("check", "prices.csv")
    assert result.exit_code == 0 and "12 stocks" in result.stdout
    assert not Path("jumps.csv").exists()


def test_check_fails_on_an_unanswered_move_and_drafts_the_answers():
    write_prices(split=2)
    result = stocknet("check", "prices.csv")
    assert result.exit_code == 1 and "T7" in result.stdout
    assert "T7" in Path("jumps.csv").read_text()
    assert stocknet("check", "prices.csv", "--jumps", "splice").exit_code == 0


def test_check_takes_columns_members_frequency_and_a_window():
    write_prices()
    table = pd.read_csv("prices.csv").melt("date", var_name="Stkcd", value_name="Clsprc")
    table.assign(Other=1.5).to_csv("prices.csv", index=False)
    Path("members.csv").write_text("ticker\nT1\nT2\nT3\n")
    words = "--column ticker Stkcd --column price Clsprc --stocks members.csv --members-only"
    words += " --frequency weekly --encoding cp1250 --network-start 2021-03"
    result = stocknet("check", "prices.csv", *words.split())
    assert result.exit_code == 0 and "3 stocks over 16 weeks" in result.stdout
    assert "The window holds 3 stocks over 8 weeks" in result.stdout


def test_check_writes_any_ticker_to_a_windows_code_page():
    write_prices(split=2)
    pd.read_csv("prices.csv").rename(columns={"T7": "삼성"}).to_csv("prices.csv", index=False)
    code = "from stocknet_utils.cli import app; app(['check', 'prices.csv', '--jumps', 'keep'])"
    windows = os.environ | {"PYTHONIOENCODING": "cp1252"}
    assert rb"\uc0bc\uc131" in subprocess.check_output([sys.executable, "-c", code], env=windows)
