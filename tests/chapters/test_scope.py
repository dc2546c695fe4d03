import pytest

from stocknet_utils.chapters.parameters import Parameters
from stocknet_utils.chapters.scope import resampling_scope, sample_stocks
from stocknet_utils.data.panel import load


@pytest.fixture(scope="module")
def panel():
    return load(last_rows=100)


def test_small_market_is_kept_whole(panel):
    scope = resampling_scope(panel, Parameters())
    assert (scope.panel, scope.links, scope.notes) == (panel, None, ())


def test_large_market_is_sampled_by_the_seed_and_says_so(panel):
    first, again, other = (
        resampling_scope(panel, Parameters(most_stocks=40, seed=seed)) for seed in (1, 1, 2)
    )
    tickers = first.panel.returns.columns
    assert tickers.equals(again.panel.stocks.index)
    assert not tickers.equals(other.panel.stocks.index)
    assert "40 of the 300 stocks" in first.notes[0]


@pytest.mark.parametrize(("penalty", "words"), [(50, "no link"), (0, "too many")])
def test_unusable_size_gives_way_and_says_so(panel, penalty, words):
    scope = resampling_scope(panel, Parameters(penalty=penalty, most_stocks=40))
    assert scope.links is None
    assert words in scope.notes[1]


def test_stocks_are_sampled_only_where_there_are_too_many(panel):
    returns = panel.returns
    assert sample_stocks(returns, 300) is returns
    first, again, other = (sample_stocks(returns, 40, seed=seed) for seed in (1, 1, 2))
    assert first.columns.nunique() == 40 and first.equals(again) and not first.equals(other)
