import zipfile

import numpy as np
import pandas as pd
import pytest

import stocknet_utils as sn

NAMES = ["Mkt-RF", "SMB", "HML"]


def percents(dates, names=NAMES):
    return pd.DataFrame(
        np.random.default_rng(0).normal(size=(len(dates), len(names))), dates, names
    ).round(2)


def french(table, spelling, below=""):
    """Invented numbers in the layout of Kenneth French's library."""
    rows = "".join(
        f"{date:{spelling}}," + ",".join(f"{value:8.2f}" for value in row) + "\r\n"
        for date, row in zip(table.index, table.to_numpy(), strict=True)
    )
    above = (
        "This file was made up.\r\nThe bill's return is the rate that, over a month,\r\nis paid."
    )
    return f"{above}\r\n\r\n,{','.join(table)}\r\n{rows}{below}\r\nCopyright 2024 No One\r\n"


def same(found, table):
    assert found.index.tolist() == table.index.tolist()
    assert sorted(found) == sorted(table)
    np.testing.assert_allclose(found[table.columns], np.log1p(table / 100), atol=1e-9)


def test_a_century_of_daily_factors_is_read_from_its_zip(tmp_path):
    table = percents(pd.bdate_range("1926-07-01", "2025-12-31"))
    with zipfile.ZipFile(tmp_path / "daily_CSV.zip", "w") as archive:
        archive.writestr("F-F_Factors_daily.CSV", french(table.assign(RF=0.01), "%Y%m%d"))
    same(sn.read_factors(tmp_path / "daily_CSV.zip"), table)


def test_monthly_factors_are_read_without_the_yearly_ones_below(tmp_path):
    table = percents(pd.date_range("1926-07-31", "2025-12-31", freq="ME"))
    years = "".join(f"  {year},  9.47,  -2.46,  3.75,  3.12\r\n" for year in range(1927, 2026))
    below = f"\r\n Annual Factors: January-December \r\n,Mkt-RF,SMB,HML,RF\r\n{years}"
    (tmp_path / "monthly.CSV").write_text(french(table.assign(RF=0.2), "%Y%m", below), newline="")
    same(sn.read_factors(tmp_path / "monthly.CSV"), table)


def test_a_folder_joins_files(tmp_path):
    table = percents(pd.bdate_range("2020", periods=99), [*NAMES, "Mom"])
    (tmp_path / "three.csv").write_text(french(table[NAMES].assign(RF=0), "%Y%m%d"), newline="")
    (tmp_path / "momentum.csv").write_text(french(table[["Mom"]].add_suffix("   "), "%Y%m%d"))
    same(sn.read_factors(tmp_path), table)


def test_percents_fractions_and_levels_give_the_same_returns(tmp_path):
    table = percents(pd.bdate_range("2020", periods=99))
    for numbers, rows in [(table, 0), (table / 100, 0), ((1 + table / 100).cumprod() * 50, 1)]:
        numbers.to_csv(tmp_path / "factors.csv")
        same(sn.read_factors(tmp_path / "factors.csv"), table[rows:])


def test_a_word_among_the_numbers_is_named(tmp_path):
    table = percents(pd.bdate_range("2020", periods=99)).astype(object)
    table.iat[40, 1] = "oops"
    table.to_csv(tmp_path / "factors.csv")
    with pytest.raises(sn.InputError, match="oops"):
        sn.read_factors(tmp_path / "factors.csv")
