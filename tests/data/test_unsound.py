"""Prices that read correctly, and would give a wrong network if they were taken as they are."""

import numpy as np
import pandas as pd
import pytest

import stocknet_utils as sn
from stocknet_utils.data.check import check_prices
from stocknet_utils.data.non_stocks import _medians


@pytest.fixture
def clean():
    prices = sn.simulate_market(12, 300, seed=2).prices
    return prices.set_axis([f"S{number:02}" for number in range(12)], axis="columns")


def assert_same(ours, theirs):
    assert list(ours.index) == list(theirs.index) and list(ours) == list(theirs)
    np.testing.assert_allclose(ours, theirs, atol=1e-12)


def test_the_return_across_a_hole_is_left_out(clean):
    holed = clean.drop(clean.index[120:200])
    holed.iloc[120:, 0] /= 2  # no question either
    panel = sn.load(prices=holed)
    assert_same(panel.returns, sn.log_returns(clean).drop(clean.index[120:201]))
    assert "gap in the dates from 2018-06-15 to 2018-10-08" in str(panel.report)
    assert_same(sn.load(prices=holed, end="2018-06").prices, clean[:120])


def test_a_halt_does_not_carry_the_hole_s_return(clean):
    holed = clean.drop(clean.index[120:200])
    holed.iloc[118:123, 0] = np.nan
    returns = sn.load(prices=holed).returns["S00"]
    assert returns[clean.index[118] : clean.index[203]].abs().max() < 1e-12
    np.testing.assert_allclose(returns.iloc[-96:], sn.log_returns(clean)["S00"].iloc[-96:])


@pytest.mark.parametrize(("rule", "word"), [("BME", "monthly"), ("W-FRI", "weekly")])
def test_a_change_of_spacing_is_refused_until_an_option_settles_it(clean, rule, word):
    coarse = clean.resample(rule).last().loc[: clean.index[-1]]
    mixed = pd.concat([coarse[:"2018-08-30"], clean["2018-08-31":]])
    with pytest.raises(sn.InputError, match=f"--start 2018-08-31, or --frequency {word}"):
        sn.load(prices=mixed)
    daily = sn.load(prices=mixed, start="2018-08-31")
    assert_same(daily.prices, clean["2018-08-31":])
    assert daily.rows_per_year == pytest.approx(261, abs=3)
    for prices in (mixed, clean):
        panel = sn.load(prices=prices, frequency=word)
        assert_same(panel.prices[: len(coarse)], coarse)
        assert panel.period == word[:-2] and panel.report.bridged.empty


def test_frequency_thins_after_the_moves_are_answered(clean):
    split = clean.copy()
    split.iloc[:102, 0] *= 1.5
    history = sn.load_history(prices=split[:-3], frequency="weekly", jumps="splice")
    assert_same(history.prices, clean[4:-5:5])  # two days make no week
    assert history.jumps["date"].tolist() == [clean.index[102]] and history.rows_per_year == 52
    with pytest.raises(sn.InputError, match="a week apart, so they cannot be made daily"):
        sn.load(prices=history.prices, frequency="daily")
    with pytest.raises(sn.InputError, match="'daily', 'weekly', 'monthly'"):
        sn.load(frequency="hourly")


def test_filled_weekends_are_dropped_and_counted(clean):
    filled = clean.asfreq("D").ffill()
    panel = sn.load(prices=filled)
    assert_same(panel.returns, sn.log_returns(clean))
    assert "Skipped 118 dates on which no price moves" in str(panel.report)
    coin = np.random.default_rng(0).normal(0, 0.02, len(filled)).cumsum()
    assert sn.load(prices=filled.assign(COIN=np.exp(coin))).prices.index.equals(panel.prices.index)


@pytest.mark.parametrize(("n_days", "run"), [(300, 90), (1500, 100)])
def test_a_frozen_price_is_a_halt(n_days, run):
    prices = sn.simulate_market(12, n_days).prices
    prices.iloc[100 : 100 + run, 0] = prices.iloc[99, 0]
    history = sn.load_history(prices=prices, jumps="keep")
    assert (~history.traded).sum().tolist() == [run] + [0] * 11
    assert history.window().report.left_out.index.tolist() == [prices.columns[0]]
    assert history.window(last_rows=100).report.left_out.empty


def index_of(prices):
    return 3000 * np.exp(np.log(prices).diff().mean(axis="columns").fillna(0).cumsum())


@pytest.mark.parametrize("heading", ["^INDEX", "SPY", "Gesamt"])
def test_an_index_is_set_aside_unless_the_table_names_it(clean, heading):
    prices = clean.assign(**{heading: index_of(clean)})
    history = sn.load_history(prices=prices)
    panel = history.window(last_rows=100)
    assert_same(history.prices, clean)
    assert_same(panel.set_aside, prices[[heading]][-100:])
    assert panel.report.left_out[heading].startswith("an index")
    listed = sn.load(prices=prices, stocks=pd.DataFrame({"ticker": ["S00", heading]}))
    assert heading in listed.prices and listed.set_aside.empty


@pytest.mark.parametrize("heading", ["Volume", "Obrót"])
def test_a_volume_is_no_stock(clean, heading):
    volume = np.random.default_rng(0).lognormal(14, 0.3, 300).round()
    panel = sn.load(prices=clean.assign(**{heading: volume}))
    assert_same(panel.prices, clean)
    assert "volume" in panel.report.left_out[heading] and panel.set_aside.empty


def test_a_panel_of_funds_or_indices_is_left_alone(clean):
    funds = pd.DataFrame(
        {f"F{n}": index_of(clean.sample(6, axis=1, random_state=n)) for n in range(8)}
    )
    for prices in (funds.assign(SPY=index_of(clean)), clean.add_prefix("^")):
        assert sn.load(prices=prices).report.left_out.empty


def test_members_only(clean):
    stocks = pd.DataFrame({"ticker": ["S01", "S02", "S03", "GONE"]})
    prices = clean.assign(S05=clean["S05"] * np.repeat([1, 4], 150), SPY=index_of(clean))
    panel = sn.load(prices=prices, stocks=stocks, members_only=True)
    assert_same(panel.prices, clean[["S01", "S02", "S03"]])
    assert "not being in the table: 9 stocks" in str(panel.report) and "SPY" in panel.set_aside


def test_a_five_for_three_split_is_asked_about_and_a_five_for_four_listed(clean):
    later = np.arange(300) >= 200
    split = clean.assign(S00=clean["S00"] * np.where(later, 0.6, 1))
    with pytest.raises(sn.InputError, match="5-for-3 split, or a real fall of 39%"):
        sn.load(prices=split)
    assert_same(sn.load(prices=split, jumps="splice").returns, sn.log_returns(clean))
    small = clean.assign(S00=clean["S00"] * np.where(later, 0.8, 1))
    check = check_prices(small, draft=None)
    assert check.ready and "a small split looks the same: S00 on 2018-10-08" in check.text
    assert sn.load(prices=small).report.lesser_falls["ticker"].tolist() == ["S00"]


def test_a_collapse_is_not_called_a_split(clean):
    clean.iloc[200:, 0] /= 3
    with pytest.raises(sn.InputError, match=r"3-for-1 split, or a real fall of 6.%"):
        sn.load(prices=clean)


@pytest.mark.parametrize("factor", [3, 0.01, 1.5, 0.37])
def test_a_spike_is_one_question(clean, tmp_path, factor):
    spiked = clean.copy()
    spiked.iloc[200, 0] *= factor
    for start in (None, clean.index[200]):
        with pytest.raises(sn.InputError, match=r"(?s)1 suspicious move:.*bad print"):
            sn.load(prices=spiked, start=start)
    # A file may answer the way there alone, or the way back too.
    for days in (["08"], ["08", "09"]):
        rows = "".join(f"S00,2018-10-{day},3,a split,splice\n" for day in days)
        (tmp_path / "a.csv").write_text(f"ticker,date,price times,likely cause,action\n{rows}")
        mended = sn.load(prices=spiked, jumps=tmp_path / "a.csv").prices
        assert_same(mended.drop(clean.index[200]), clean.drop(clean.index[200]))
        assert mended.iloc[200, 0] == pytest.approx(clean.iloc[200, 0], rel=0.05)


def test_gross_returns_are_no_prices(clean):
    with pytest.raises(sn.InputError, match=r"gross returns.*Subtract 1"):
        sn.load(prices=(clean / clean.shift())[1:])


def test_a_stock_that_lacks_the_last_few_rows_stays_in(clean):
    clean.iloc[-3:, 0] = clean.iloc[-10:, 1] = np.nan
    report = sn.load(prices=clean).report
    assert report.bridged.to_dict() == {"S00": 3} and report.left_out.index.tolist() == ["S01"]


@pytest.mark.parametrize("n_early", [5, 20, 35])
def test_markets_that_close_at_different_hours(n_early):
    rng = np.random.default_rng(0)
    news = rng.normal(0, 0.006, (501, 3))  # in each third of a day
    early, late = news[1:, 0] + news[:-1, 1:].sum(axis=1), news[1:].sum(axis=1)
    returns = np.where(np.arange(40) < n_early, early[:, None], late[:, None])
    returns = returns + rng.normal(0, 0.012, (500, 40))
    tickers = [f"{'EARLY' if n < n_early else 'LATE'}{n:02}" for n in range(40)]
    prices = pd.DataFrame(
        50 * np.exp(returns.cumsum(0)), pd.bdate_range("2020", periods=500), tickers
    )
    with pytest.raises(sn.InputError, match=r"^EARLY.* day before of LATE.*--frequency weekly"):
        sn.load(prices=prices)
    assert len(sn.load(prices=prices, frequency="daily").prices) == 500
    assert sn.load(prices=prices, frequency="weekly").period == "week"


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.parametrize("step", [1, 5, 21])
def test_a_clean_market_raises_nothing(seed, step):
    market = sn.simulate_market([8, 30, 100][seed % 3], 800, seed=seed, factors=seed < 4)
    prices = market.prices.round(2)[::step]
    history = sn.load_history(prices=prices, jumps="keep")
    assert_same(history.prices, prices.sort_index(axis="columns"))
    assert len(history.notes) == 1 and history.traded.all(axis=None)
    assert not history.jumps["cause"].str.contains("5-for-3|bad print").any()


@pytest.mark.parametrize("n_rows", [1, 2, 7, 8])
def test_medians_by_sorting_are_those_of_pandas(n_rows):
    rng = np.random.default_rng(n_rows)
    table = pd.DataFrame(rng.random((n_rows, 40))).mask(rng.random((n_rows, 40)) < 0.4)
    np.testing.assert_array_equal(_medians(table.to_numpy()), table.median())
