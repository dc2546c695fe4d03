"""The kinds of link in a signed network, and how they change along the LASSO path."""

from collections.abc import Iterable
from dataclasses import asdict, dataclass

import numpy as np
import pandas as pd

from stocknet_utils.common.errors import InputError
from stocknet_utils.common.inputs import expect
from stocknet_utils.common.results import Result, counts_table
from stocknet_utils.networks.lasso import LassoPath
from stocknet_utils.networks.signed import Network, SignedNetwork, as_signed

SINGULAR_CASES = (
    "positive_to_negative",
    "negative_to_positive",
    "zero_to_positive",
    "zero_to_negative",
)


@dataclass(frozen=True)
class LinkCounts(Result):
    """Numbers of directed links. A pair that is linked both ways counts as two links.

    Attributes
    ----------
    links, positive, negative : int
        All links, and those of each sign.
    homogeneous, heterogeneous, unilateral : int
        Links whose reverse has the same sign, has the opposite sign, or is absent.
    """

    links: int
    positive: int
    negative: int
    homogeneous: int
    heterogeneous: int
    unilateral: int

    @property
    def summary(self) -> pd.DataFrame:
        """The ``count`` of each kind of link."""
        return counts_table(asdict(self))

    @property
    def bilateral_pairs(self) -> int:
        """Pairs of stocks that are linked in both directions."""
        return (self.homogeneous + self.heterogeneous) // 2


def count_links(network: Network) -> LinkCounts:
    """Count a network's links by sign and by what runs in the opposite direction.

    Parameters
    ----------
    network : SignedNetwork or networkx.Graph
        A link with no direction counts as an arrow each way.

    Returns
    -------
    LinkCounts

    Examples
    --------
    >>> from stocknet_utils.chapters.toys import toy_network
    >>> counts = count_links(toy_network())
    >>> counts.links, counts.negative, counts.bilateral_pairs
    (11, 4, 4)
    """
    signs = as_signed(network).matrix.sign()
    products = signs.multiply(signs.T).data
    positive, negative = int((signs.data > 0).sum()), int((signs.data < 0).sum())
    homogeneous, heterogeneous = int((products > 0).sum()), int((products < 0).sum())
    links = positive + negative
    unilateral = links - homogeneous - heterogeneous
    return LinkCounts(links, positive, negative, homogeneous, heterogeneous, unilateral)


def singular_links(before: Network, after: Network) -> dict[str, int]:
    """Count the links that flip sign or appear from one network to another.

    Parameters
    ----------
    before, after : SignedNetwork or networkx.Graph
        Networks of the same stocks, usually at a penalty and at the next larger one.

    Returns
    -------
    dict
        The count for each of ``SINGULAR_CASES``.
    """
    before, after = as_signed(before), as_signed(after)
    if list(before.tickers) != list(after.tickers):
        raise InputError("The two networks must hold the same stocks in the same order.")
    # Each pair of an old and a new sign gives a different number.
    codes = (3 * after.matrix.sign() + before.matrix.sign()).data
    return {
        case: int((codes == code).sum())
        for case, code in zip(SINGULAR_CASES, (-2, 2, 3, -3), strict=True)
    }


def link_sweep(path: LassoPath, penalties: Iterable[float] | None = None) -> pd.DataFrame:
    """Count every kind of link at each penalty, holding two sparse networks at a time.

    Parameters
    ----------
    path : LassoPath
        The solved path.
    penalties : iterable of float, optional
        The grid; by default the path's own.

    Returns
    -------
    DataFrame
        One row a penalty, in rising order: ``density``, the fields of `LinkCounts`, the four
        ``SINGULAR_CASES`` and their sum ``singular``. Singular links are counted against the
        row above, so they depend on the grid and are zero in the first row.

    Examples
    --------
    >>> import stocknet_utils as sn
    >>> returns = sn.log_returns(sn.simulate_market(n_stocks=12, n_days=100).prices)
    >>> link_sweep(sn.lasso_path(returns, [0, 1]))["links"].tolist()
    [132, 0]
    """
    rows, before = {}, None
    for penalty in rising_penalties(path, penalties):
        network = path.network(penalty)
        singular = singular_links(network if before is None else before, network)
        counts = asdict(count_links(network))
        rows[penalty] = {"density": network.density, **counts, **singular}
        before = network
    sweep = pd.DataFrame.from_dict(rows, orient="index").rename_axis("penalty")
    return sweep.assign(singular=sweep[list(SINGULAR_CASES)].sum(axis=1))


def rising_penalties(path: LassoPath, penalties: Iterable[float] | None) -> list[float]:
    """The distinct penalties of a sweep, smallest first; by default the path's own."""
    expect(path, LassoPath, "path", "lasso_path")
    grid = np.unique(np.fromiter(path.penalties if penalties is None else penalties, float))
    if not len(grid):
        raise InputError("A sweep needs at least one penalty.")
    return grid.tolist()


def last_penalty(counts: pd.Series, *, at_least: int = 1) -> float | None:
    """The largest penalty at which a column of a sweep reaches `at_least`, if there is one."""
    reached = counts.index[counts >= at_least]
    return float(reached.max()) if len(reached) else None


def stock_degrees(network: SignedNetwork) -> pd.DataFrame:
    """Count the arrows into and out of each stock.

    Returns
    -------
    DataFrame
        By ticker: ``incoming`` (stocks in its regression) and ``outgoing`` (regressions that
        it appears in).
    """
    return network.summary[["incoming", "outgoing"]]


def coefficient_paths(path: LassoPath, ticker: str, penalties: Iterable[float]) -> pd.DataFrame:
    """One stock's regression at each penalty: a column for each stock that ever enters it."""
    row = path.tickers.get_loc(ticker)
    grid = pd.Index(rising_penalties(path, penalties), name="penalty")
    rows = [path.network(penalty).matrix[[row]].toarray()[0] for penalty in grid]
    table = pd.DataFrame(np.array(rows), grid, path.tickers)
    return table.loc[:, table.any()]


def negative_share(network: SignedNetwork) -> float:
    """The share of the arrows that are negative; NaN where there is none."""
    return float(np.mean(network.matrix.data < 0)) if network.n_links else np.nan
