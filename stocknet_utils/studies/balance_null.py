"""Compare a network's balance with that of the same links under shuffled signs."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from stocknet_utils.common.inputs import checked_count
from stocknet_utils.common.parallel import map_seeded
from stocknet_utils.common.results import Result
from stocknet_utils.common.threads import one_thread
from stocknet_utils.structure.balance import frustration_index, log_walks, walk_share
from stocknet_utils.structure.cliques import triangles_of
from stocknet_utils.structure.frustration import Frustration, Links, bound_frustration
from stocknet_utils.structure.signs import Signs, sign_matrix
from stocknet_utils.studies.nulls import p_value


@dataclass(frozen=True, eq=False)
class BalanceTest(Result):
    """Three measures of balance, as observed and under shuffled signs.

    Attributes
    ----------
    observed : Series
        ``triangles``, ``walks``, ``frustration_lower`` and ``frustration_upper``.
    draws : DataFrame
        The same, with a row for each shuffle.
    frustration : Frustration
        The observed bounds, with the best split into camps.
    """

    observed: pd.Series
    draws: pd.DataFrame
    frustration: Frustration

    def __repr__(self) -> str:
        return f"BalanceTest({len(self.draws)} shuffles)"

    @property
    def summary(self) -> pd.DataFrame:
        """By measure: ``observed``, the shuffles' ``median`` and the ``p_value``.

        Frustration is that of the best split into camps that was found.
        """
        columns = {"observed": self.observed, "median": self.draws.median()}
        table = (
            pd.DataFrame(columns)
            .drop("frustration_lower")
            .rename({"frustration_upper": "frustration"})
        )
        return table.assign(p_value=self.p_values)

    @property
    def p_values(self) -> pd.Series:
        """For each measure, how often shuffled signs are at least as balanced.

        Frustration sets the network's upper bound against each shuffle's lower bound, so a gap
        between bounds can only make its p-value too large.
        """
        observed, draws = self.observed, self.draws
        values = {
            name: p_value(observed[name], draws[name], side="high")
            for name in ("triangles", "walks")
        }
        values["frustration"] = p_value(
            observed["frustration_upper"], draws["frustration_lower"], side="low"
        )
        return pd.Series(values, name="p_value")


def balance_test(signs: Signs, *, draws: int = 200, seed: int = 0, jobs: int = 1) -> BalanceTest:
    """Ask whether the negative links lie where they keep the network balanced.

    This tests the signs, and not whether stocks are linked. Signs that come from correlations are
    balanced by geometry, so the network of unrelated stocks beats its shuffled signs too. For
    evidence about a market, use the balanced triangles of :func:`null_test`.

    Parameters
    ----------
    signs : SignedNetwork, networkx.Graph or array of shape (n_stocks, n_stocks)
        An array is symmetric, such as ``network.signs``.
    draws : int
        Shuffles. Each keeps the links and the number of each sign.
    seed, jobs : int
        The number of jobs never changes the result.

    Returns
    -------
    BalanceTest

    Examples
    --------
    >>> camps = np.repeat([1, -1], 5)
    >>> balance_test(np.outer(camps, camps) - np.eye(10), draws=19).p_values.tolist()
    [0.05, 0.05, 0.05]
    """
    checked_count("draws", draws, least=2)
    matrix = sign_matrix(signs)
    frustration = frustration_index(matrix, seed=seed)
    with one_thread():
        shared = Links.of(matrix), log_walks(abs(matrix))
        observed = _measures(*shared, frustration)
    shuffles = map_seeded(_one_shuffle, shared, draws, seed=seed, jobs=jobs, label="Shuffled signs")
    return BalanceTest(pd.Series(observed), pd.DataFrame(shuffles).rename_axis("draw"), frustration)


def _measures(links: Links, unsigned_walks: float, frustration: Frustration) -> dict[str, float]:
    signs = links.matrix(links.sign)
    return {
        "triangles": triangles_of(signs).balanced_share,
        "walks": walk_share(signs, unsigned_walks),
        "frustration_lower": frustration.lower,
        "frustration_upper": frustration.upper,
    }


def _one_shuffle(shared: tuple[Links, float], _: int, rng: np.random.Generator) -> dict[str, float]:
    links, unsigned_walks = shared
    shuffled = links.shuffled(rng)
    return _measures(shuffled, unsigned_walks, bound_frustration(shuffled, refine=False, rng=rng))
