"""One statistic of Part I beside markets with no links: a few draws, as a warning and no test."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from stocknet_utils.chapters.recipe import Recipe
from stocknet_utils.studies.nulls import null_test

_NULLS = {"shuffled": "Shuffled", "market": "Market-only"}
_MOST_DRAWS = 20
_STOCKS_IN_ALL_DRAWS = 4000  # a large market is dear to fit, and varies less between draws


@dataclass(frozen=True, eq=False)
class NoLinks:
    """A share in the real network, and in networks of its size from markets with no links.

    Attributes
    ----------
    table : DataFrame
        A row for the real market and for each null, with its median, lowest and highest draw.
    links, draws : int
        The size of every network, and the number of markets from each null.
    """

    table: pd.DataFrame
    links: int
    draws: int

    @property
    def real(self) -> float:
        """The share in the real market."""
        return float(self.table["Share"].iloc[0])

    @property
    def shuffled(self) -> float:
        """The median of the shuffled markets."""
        return float(self.table["Share"].iloc[1])

    @property
    def hardest(self) -> float:
        """The higher of the two nulls' medians."""
        return float(self.table["Share"].iloc[1:].max())

    @property
    def caption(self) -> str:
        """What the table's numbers are."""
        return (
            f"Every network has {self.links:,} links. For each kind of market with no links, "
            f"the share is the median of {self.draws} draws."
        )

    @property
    def verdict(self) -> str:
        """Where the real market stands, in a sentence."""
        if self.real <= self.hardest:
            return "Stocks with no links typically do at least as well as the real ones."
        if self.real <= self.table["Highest"].max():
            return "Some markets with no links do at least as well as the real one."
        return "The real market tops every draw, but only the gap can come from links."


def beside_no_links(recipe: Recipe, statistic: str, *, seed: int = 0) -> NoLinks:
    """Set a statistic of the default network beside shuffled and market-only markets.

    ``statistic`` is one of those of :func:`~stocknet_utils.null_test`, such as "MST overlap".
    """
    links = recipe.default_network.n_links
    draws = int(np.clip(_STOCKS_IN_ALL_DRAWS // recipe.data.shape[1], 2, _MOST_DRAWS))
    scalings = {str(recipe.series): recipe.scaling}
    test = null_test(
        recipe.prices, links=links, scalings=scalings, nulls=list(_NULLS), draws=draws, seed=seed
    )
    drawn = test.draws[statistic].groupby("null", sort=False)
    nulls = drawn.agg(Share="median", Lowest="min", Highest="max").rename(_NULLS)
    real = pd.DataFrame({"Share": test.observed[statistic].to_numpy()}, ["Real"])
    return NoLinks(pd.concat([real, nulls]).rename_axis("Market"), links, draws)
