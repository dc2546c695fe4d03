"""Each statistical test as one run from prices to p-values, for the tests and the benchmark."""

import networkx as nx
import numpy as np
import pandas as pd
from null_markets import crises, null_market, sectors_of

import stocknet_utils as sn
from stocknet_utils.structure.frustration import Links

DRAWS = 39  # the fewest with which a two-sided test can reach 5%


def p_values(trial, kind, n_markets, *, first_seed=0, **market):
    """A row for each market, and a column for each p-value of ``trial(prices, seed)``."""
    seeds = range(first_seed, first_seed + n_markets)
    # The trial's seed differs from the market's, so that no null draw repeats the market.
    return pd.DataFrame([trial(null_market(kind, seed=s, **market), s + 10**6) for s in seeds])


def null_statistics(prices, seed, *, null, draws=DRAWS):
    test = sn.null_test(prices, sectors=sectors_of(prices), nulls=[null], draws=draws, seed=seed)
    return test.summary["p_value"].droplevel("null")


def cointegrated_links(prices, seed, *, null, draws=DRAWS):
    return sn.cointegration_test(prices, nulls=[null], draws=draws, seed=seed).summary["p_value"]


def named_pairs(prices, _):
    pairs = nx.DiGraph(list(zip(prices.columns[::2], prices.columns[1::2], strict=True)))
    return sn.engle_granger(prices, pairs)["p_value"]


def chosen_pairs(prices, _):
    return sn.engle_granger(prices, sn.lasso_network(prices, scaling="paper"))["p_value"]


def balance(prices, seed, *, signs):
    """The network of levels, with its "fitted" signs, "random" ones, or those of two "camps"."""
    rng = np.random.default_rng(seed)
    matrix = sn.lasso_network(prices, scaling="paper").signs
    if signs == "random":
        links = Links.of(matrix).shuffled(rng)
        matrix = links.matrix(links.sign)
    elif signs == "camps":
        camps = rng.choice([-1, 1], matrix.shape[0])
        noise = np.triu(np.where(rng.random(matrix.shape) < 0.1, -1, 1))
        matrix = abs(matrix).toarray() * np.outer(camps, camps) * (noise + noise.T)
    return sn.balance_test(matrix, draws=19, seed=seed + 1).p_values


def crisis(prices, _, *, named=False, span=None):
    """Each test's smallest p-value over the three measures, for which it claims to allow."""
    history = sn.load_history(prices=prices, jumps="keep")
    around = prices.index[len(prices) // 2] if named else None
    verdicts = sn.crisis_test(history, around=around, span=span).verdicts
    return verdicts[["p", "p_correlation"]].groupby("series").min().stack()


def one_crisis(n_days, span):
    """A crisis around the date that `crisis` names."""
    return crises(slice((n_days - span) // 2, (n_days + span) // 2))


def many_crises(n_days, span):
    """Six crises at uneven gaps, since a circular shift cannot tell even ones apart."""
    starts = (n_days * np.array([0.03, 0.12, 0.36, 0.5, 0.81, 0.87])).astype(int)
    return crises(*(slice(start, start + span) for start in starts))
