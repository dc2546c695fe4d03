"""The robustness study, on markets whose links are known."""

import numpy as np
import pandas as pd
import pytest

import stocknet_utils as sn

OTHER = "Another window"


def market(seed, n_days=300):
    return sn.simulate_market(40, n_days + 1, factors=False, seed=seed)


@pytest.fixture(scope="module")
def halves():
    returns = market(0, 800).returns
    return returns[:400], returns[400:]


def test_true_links_hold_under_every_variation(halves):
    found = sn.robustness(*halves)
    links = found.summary.xs("links", level="finding")
    assert links.loc["As reported", "share"] == 1
    assert len(links) == 7 and (links["verdict"] != "gone").all()
    assert found.significant["As reported"] == len(sn.significant_links(halves[0]).links)
    assert "sectors" not in found.summary.index.unique("finding")


def test_the_shares_are_those_of_the_public_functions(halves):
    labels = pd.Series(np.arange(40) // 10, halves[0].columns).map(str)
    found = sn.robustness(*halves, labels=labels).summary["share"]
    first, later = map(sn.significant_links, halves)

    def signed(links):
        return set(
            zip(links["source"], links["target"], links["partial_correlation"] > 0, strict=True)
        )

    again = signed(first.links) & signed(later.pairs.head(len(first.links)))
    assert found[OTHER, "links"] == pytest.approx(len(again) / len(first.links))
    assert found["As reported", "sectors"] == pytest.approx(sn.sector_purity(first.network, labels))
    tops = [set(sn.hub_ranks(half, draws=20).summary.index[:4]) for half in halves]
    assert found[OTHER, "hubs"] == len(tops[0] & tops[1]) / 4


def test_an_unrelated_window_seldom_passes_and_a_related_one_does():
    def verdicts(seed, related):
        returns = market(seed, 400).returns
        order = (
            returns.columns if related else np.random.default_rng(seed).permutation(returns.columns)
        )
        other = returns[200:].set_axis(order, axis=1)
        return sn.robustness(returns[:200], other, draws=39).summary.loc[OTHER, "verdict"]

    assert (pd.concat(verdicts(seed, False) for seed in range(10)) != "gone").mean() <= 0.15
    assert all(verdicts(seed, True)["links"] != "gone" for seed in range(3))


def test_a_table_of_factors_is_cut_and_summed_with_the_returns(halves):
    returns = halves[0]
    factor = pd.DataFrame({"F": np.random.default_rng(1).normal(0, 0.05, 400)}, returns.index)
    clean, loaded = (
        sn.robustness(returns.add(beta * factor["F"], axis=0), factors=factor) for beta in (0, 3)
    )
    same = ["First half", "Second half", "Returns over 5 rows"]
    pd.testing.assert_frame_equal(clean.summary.loc[same], loaded.summary.loc[same])
    assert "The market alone" in loaded.significant


def test_what_the_data_cannot_bear_is_skipped_with_its_reason(halves):
    found = sn.robustness(halves[0][:50], fdr=0.9)
    assert set(found.skipped) == {"First half", "Second half", "Returns over 2 rows"}
    assert "30 rows" in found.skipped["First half"]


def test_with_no_link_there_is_nothing_to_vary():
    with pytest.raises(sn.InputError, match="No link is significant"):
        sn.robustness(np.random.default_rng(0).normal(0, 0.01, (100, 10)), fdr=1e-6)
