"""Diebold and Yilmaz's table: whose shocks make up the error of each series' forecast."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from stocknet_utils.common.errors import InputError
from stocknet_utils.common.inputs import Data, Labels, as_sectors, checked_count
from stocknet_utils.common.results import Result
from stocknet_utils.common.threads import one_thread
from stocknet_utils.common.wording import listed
from stocknet_utils.networks.lagged import (
    LaggedNetwork,
    Penalty,
    by_lag,
    is_stable,
    lagged_network,
    regress,
)

MEASURES = ["given", "received", "net"]


@dataclass(frozen=True, eq=False, repr=False)
class Spillovers(Result):
    """The shares of each series' forecast error that go with the shocks of each series.

    Attributes
    ----------
    table : DataFrame
        In percent. A row receives, and sums to 100; a column gives.
    horizon : int
    network : LaggedNetwork
        The VAR behind the table, with its ``penalty``.
    sectors : Series or None
        After :meth:`by_sector`, the row of the table that each series belongs to.
    """

    table: pd.DataFrame
    horizon: int
    network: LaggedNetwork
    sectors: pd.Series | None = None

    def __repr__(self) -> str:
        size = f"{len(self.table):,} {'series' if self.sectors is None else 'sectors'}"
        return f"Spillovers({size}, horizon {self.horizon}, total {self.total:.2f}%)"

    @property
    def total(self) -> float:
        """The mean share, in percent, that a series receives from the others."""
        return float(np.average(self.received, weights=self.sizes))

    @property
    def given(self) -> pd.Series:
        """Each column's sum without the diagonal. It can pass 100."""
        return self.summary["given"]

    @property
    def received(self) -> pd.Series:
        """Each row's sum without the diagonal."""
        return self.summary["received"]

    @property
    def net(self) -> pd.Series:
        """Given less received."""
        return self.summary["net"]

    @property
    def summary(self) -> pd.DataFrame:
        """By series: ``given``, ``received`` and ``net``."""
        return pd.DataFrame(flows(self.table.to_numpy(), self.sizes), self.table.index, MEASURES)

    @cached_property
    def sizes(self) -> np.ndarray:
        """The number of series behind each row of the table."""
        return self._members.sum(axis=1)

    def by_sector(self, labels: Labels | None = None) -> "Spillovers":
        """The same shares, gathered by sector.

        A row is the mean of its stocks' rows, and a column the sum of their columns. Shares within
        a sector join the diagonal. ``given``, ``received`` and ``net`` are those of a sector's mean
        stock, so size alone makes no sector a giver.

        Parameters
        ----------
        labels : Panel, DataFrame or Series, optional
            By default, those of the panel that was fitted. Stocks with none are "Unlabelled".

        Returns
        -------
        Spillovers
        """
        if self.sectors is not None:
            raise InputError("This table is by sector already.")
        tickers = self.network.tickers
        sectors = as_sectors(self.network.stocks if labels is None else labels, tickers)
        if sectors is None:
            raise InputError("The series have no sectors; give labels.")
        sectors = sectors.reindex(tickers).astype(object).fillna("Unlabelled").map(str)
        grouped, names = replace(self, sectors=sectors), pd.Index(sorted(set(sectors)))
        table = pd.DataFrame(grouped.gather(self.table.to_numpy()), names, names)
        return replace(grouped, table=table)

    def gather(self, shares: np.ndarray) -> np.ndarray:
        """Another table of the same series, with rows and columns gathered as this one's are."""
        if self.sectors is None:
            return shares
        return self._members @ shares @ self._members.T / self.sizes[:, None]

    @cached_property
    def _members(self) -> np.ndarray:
        if self.sectors is None:
            return np.eye(len(self.table))
        return pd.get_dummies(self.sectors, dtype=float).to_numpy().T


def spillovers(series: Data, lags: int = 4, horizon: int = 10, penalty: Penalty = 0) -> Spillovers:
    """The connectedness of Diebold and Yilmaz (2012).

    It fits a VAR, and splits the variance of each series' forecast error by the generalised
    decomposition of Pesaran and Shin (1998), which does not depend on the order of the series.
    That decomposition counts a correlation on the same day as a spillover both ways. Use
    :func:`spillover_nulls` to see how much of the table is left without any lead.

    Parameters
    ----------
    series : Panel, DataFrame or array of shape (n_rows, n_series)
        For volatility, give :func:`log_variances`. A panel gives its log returns.
    lags : int
    horizon : int
        How many rows ahead the forecast is. At 1, the table holds same-day correlation alone.
    penalty : float or "cv"
        Zero is least squares, for a few series. For many, use "cv"; see :func:`lagged_network`.

    Returns
    -------
    Spillovers

    Raises
    ------
    InputError
        If the VAR is unstable, or, as ``ShortHistoryError``, if there are too few rows.

    Examples
    --------
    >>> moves = pd.DataFrame(np.random.default_rng(0).normal(size=(2000, 2)), columns=list("AB"))
    >>> moves["B"] += 0.5 * moves["A"].shift(fill_value=0)
    >>> spillovers(moves, lags=1).net.round(-1).to_dict()
    {'A': 20.0, 'B': -20.0}
    """
    checked_count("horizon", horizon, most=10_000)
    network = lagged_network(series, lags, penalty)
    errors = network.residuals.to_numpy()
    if (exact := errors.std(axis=0) < 1e-8 * network.series.std().to_numpy()).any():
        raise InputError(
            f"{listed(network.tickers[exact], 5)}: known exactly from earlier rows, so there is "
            "no forecast error to share out. Leave out a trend or a delayed copy."
        )
    with one_thread():
        if not is_stable(network.matrices):
            raise InputError(
                "The fitted VAR is unstable: a shock never dies away. Give returns or log "
                "variances, not levels that trend; or use more rows, fewer lags or penalty='cv'."
            )
        shares = decompose(network.matrices, errors, horizon)
    return Spillovers(pd.DataFrame(shares, network.tickers, network.tickers), horizon, network)


def decompose(matrices: np.ndarray, residuals: np.ndarray, horizon: int) -> np.ndarray:
    """The generalised variance decomposition, with rows scaled to 100."""
    covariance = residuals.T @ residuals
    responses, squares = [covariance], covariance**2  # the newest response first
    for _ in range(1, horizon):
        response = sum(map(np.matmul, matrices, responses))
        responses = [response, *responses[: len(matrices) - 1]]
        squares += response**2
    squares /= covariance.diagonal()
    return 100 * squares / squares.sum(axis=1, keepdims=True)


def shares_of(past: np.ndarray, present: np.ndarray, horizon: int, penalty: Penalty) -> np.ndarray:
    """The table of bare arrays, for studies that fit many. All NaN where there is none."""
    nothing = np.full((present.shape[1],) * 2, np.nan)
    try:
        fit = regress(past, present, penalty)
    except InputError:  # a series stands still in these rows, or copies another
        return nothing
    matrices, residuals = by_lag(fit.slopes), present - fit.predict(past)
    sound = residuals.any(axis=0).all() and is_stable(matrices)
    return decompose(matrices, residuals, horizon) if sound else nothing


def flows(shares: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    """The ``MEASURES`` of a table, as columns."""
    others = shares - np.diag(shares.diagonal())
    given, received = sizes @ others / sizes, others.sum(axis=1)
    return np.column_stack([given, received, given - received])
