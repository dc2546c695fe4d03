"""Whether the LASSO's arrows point the way that influence runs, in models where it is known."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from stocknet_utils.common.errors import InputError
from stocknet_utils.common.inputs import check_choice, checked_count
from stocknet_utils.common.parallel import map_seeded
from stocknet_utils.networks.lasso import Scaling, lasso_network
from stocknet_utils.networks.signed import SignedNetwork

SHAPES = ("leaders", "baskets", "chains", "random")
OUTCOMES = ("right", "reversed", "both", "missed")
_GROUP = 5  # stocks in a star or a chain


def simulate_directed(
    shape: str = "random",
    n_stocks: int = 100,
    n_days: int = 1000,
    *,
    seed: int | np.random.Generator = 0,
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Draw returns in which some stocks move others on the same day.

    A stock's return is its own normal shock plus 0.3 to 0.6 times the return of each of its
    causes, with a quarter of these effects negative. Each stock is then given a volatility at
    random, so that size says nothing about the order of causes.

    Parameters
    ----------
    shape : {"leaders", "baskets", "chains", "random"}
        In each group of five stocks, one moves the other four (leaders), four move the fifth
        (baskets), or each moves the next (chains). "random" has as many arrows as these, between
        any stocks, with no loop.
    n_stocks, n_days : int
    seed : int or numpy.random.Generator

    Returns
    -------
    returns : DataFrame of shape (n_days, n_stocks)
    effects : DataFrame of shape (n_stocks, n_stocks)
        ``[i, j]`` is the true effect of j on i, in the units of the returns.

    Examples
    --------
    >>> returns, effects = simulate_directed("leaders", n_stocks=5)
    >>> (effects != 0).sum().tolist()
    [4, 0, 0, 0, 0]
    """
    check_choice("shape", shape, SHAPES)
    if n_stocks < _GROUP or n_days < 2:
        raise InputError(
            f"The model needs {_GROUP} stocks and 2 days, not {n_stocks} and {n_days}."
        )
    rng = np.random.default_rng(seed)
    targets, sources = _true_arrows(shape, n_stocks, rng)
    effects = np.zeros((n_stocks, n_stocks))
    signs = np.where(rng.random(len(targets)) < 0.25, -1, 1)
    effects[targets, sources] = signs * rng.uniform(0.3, 0.6, len(targets))
    spread = np.linalg.inv(np.eye(n_stocks) - effects)
    units = 0.015 * rng.lognormal(0, 0.3, n_stocks) / np.linalg.norm(spread, axis=1)
    returns = rng.standard_normal((n_days, n_stocks)) @ spread.T * units
    tickers = pd.Index([f"S{number + 1}" for number in range(n_stocks)], name="ticker")
    return (
        pd.DataFrame(returns, columns=tickers),
        pd.DataFrame(effects * units[:, None] / units, tickers, tickers),
    )


def score_arrows(network: SignedNetwork, effects: pd.DataFrame) -> dict[str, int]:
    """Count the true arrows that are found the ``right`` way only, ``reversed`` only, ``both``
    ways, or ``missed``. ``effects[i, j]`` is the true effect of j on i.

    Examples
    --------
    >>> returns, effects = simulate_directed("chains", n_stocks=5)
    >>> score_arrows(lasso_network(returns, 0.15), effects)
    {'right': 0, 'reversed': 0, 'both': 4, 'missed': 0}
    """
    true = effects.loc[network.tickers, network.tickers].to_numpy() != 0
    found = network.matrix.toarray() != 0
    forward, backward = found[true], found.T[true]
    cases = forward & ~backward, ~forward & backward, forward & backward, ~forward & ~backward
    return {name: int(case.sum()) for name, case in zip(OUTCOMES, cases, strict=True)}


def direction_study(
    *,
    n_stocks: int = 100,
    n_days: int = 1000,
    repeats: int = 20,
    scaling: Scaling = "standard",
    seed: int = 0,
    jobs: int = 1,
) -> pd.DataFrame:
    """Fit networks to each shape of :func:`simulate_directed`, and score their arrows.

    Each network has as many arrows as the truth, so a perfect method would find every one, and
    the right way only.

    Parameters
    ----------
    n_stocks, n_days : int
        The size of each market.
    repeats : int
        Markets of each shape.
    scaling : {"standard", "paper"}
    seed, jobs : int
        The number of jobs never changes the result.

    Returns
    -------
    DataFrame
        By shape, summed over the repeats: the counts of :func:`score_arrows`; of the one-way
        finds, those that point at the more volatile stock of the two (``to_volatile``), and at
        the one with fewer or more true links (``to_fewer``, ``to_more``); and ``accuracy``, the
        share of one-way finds that are right. A coin scores 0.5.

    Examples
    --------
    >>> direction_study(n_stocks=20, n_days=200, repeats=2).index.tolist()
    ['leaders', 'baskets', 'chains', 'random']
    """
    checked_count("repeats", repeats)
    tasks = [shape for shape in SHAPES for _ in range(repeats)]
    shared = n_stocks, n_days, scaling
    rows = map_seeded(_one_market, shared, tasks, seed=seed, jobs=jobs, label="Directions")
    table = pd.DataFrame(rows, pd.Index(tasks, name="shape")).groupby("shape", sort=False).sum()
    return table.assign(accuracy=table["right"] / (table["right"] + table["reversed"]))


def _true_arrows(shape: str, n_stocks: int, rng: np.random.Generator) -> tuple[NDArray, NDArray]:
    """The targets and the sources of the arrows."""
    others = np.flatnonzero(np.arange(n_stocks) % _GROUP)
    heads = others - others % _GROUP
    if shape == "random":
        later, earlier = np.tril_indices(n_stocks, -1)
        chosen = rng.choice(len(later), len(others), replace=False)
        return later[chosen], earlier[chosen]
    ends = {"leaders": (others, heads), "baskets": (heads, others), "chains": (others, others - 1)}
    return ends[shape]


def _one_market(
    shared: tuple[int, int, Scaling], shape: str, rng: np.random.Generator
) -> dict[str, int]:
    n_stocks, n_days, scaling = shared
    returns, effects = simulate_directed(shape, n_stocks, n_days, seed=rng)
    true = effects.to_numpy() != 0
    network = lasso_network(returns, links=int(true.sum()), scaling=scaling, threads=1)
    found = network.matrix.toarray() != 0
    targets, sources = np.nonzero(found & ~found.T & (true | true.T))
    volatility, degree = returns.to_numpy().std(axis=0), (true | true.T).sum(axis=0)
    return score_arrows(network, effects) | {
        "to_volatile": int(np.sum(volatility[targets] > volatility[sources])),
        "to_fewer": int(np.sum(degree[targets] < degree[sources])),
        "to_more": int(np.sum(degree[targets] > degree[sources])),
    }
