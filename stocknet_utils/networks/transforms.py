"""Ways to prepare returns before a network is fitted to them."""

from numbers import Integral
from typing import Literal, TypeAlias

import numpy as np
import pandas as pd
from scipy import linalg
from scipy.special import ndtri

from stocknet_utils.common.errors import InputError
from stocknet_utils.common.inputs import Data, as_returns, checked_count, refuse, standardise
from stocknet_utils.common.wording import counted, listed
from stocknet_utils.networks.factor_dates import join_factors

Factors: TypeAlias = Literal["market"] | int | pd.Series | Data | None


def normal_scores(returns: Data) -> pd.DataFrame:
    """Replace each stock's returns by the normal quantiles of their ranks.

    One wild day then counts no more than any other largest day.

    Parameters
    ----------
    returns : Panel, DataFrame or array of shape (n_days, n_stocks)

    Returns
    -------
    DataFrame of shape (n_days, n_stocks)

    Examples
    --------
    >>> normal_scores(pd.DataFrame({"A": [0.01, -0.02, 0.9]}))["A"].round(2).tolist()
    [0.0, -0.67, 0.67]
    """
    returns = as_returns(returns)
    return ndtri(returns.rank() / (len(returns) + 1))


def remove_factors(returns: Data, factors: Factors = "market") -> pd.DataFrame:
    """What is left of each stock's returns after a regression on a constant and the factors.

    The market and the principal components are mixtures of these same stocks. Each one removed
    makes the residuals linearly dependent, and leans their correlations to the negative side: by
    about 1/N for the market, and by more among the few stocks that make up a later component.

    Parameters
    ----------
    returns : Panel, DataFrame or array of shape (n_days, n_stocks)
    factors : "market", int, DataFrame, Series or None
        ``"market"`` is the mean of the standardised returns, so that no volatile stock dominates
        it. A number takes so many principal components of them. A table holds the returns of
        your own factors, in any unit; a column ``RF`` is the interest on cash, and is left out.
        It is joined by date: daily factors are summed for weekly or monthly returns, and monthly
        ones are matched by month. Without dates, it needs a row for each row of ``returns``.
        None or 0 removes only each stock's mean.

    Returns
    -------
    DataFrame of shape (n_days, n_stocks)
        In the unit of ``returns``. Every function that takes returns takes it.

    Examples
    --------
    >>> index = pd.Series([0.01, -0.02, 0.0, 0.01])
    >>> returns = pd.DataFrame({"A": 2 * index + [0.01, 0, 0, -0.01], "B": index + [0, 0, 0, 0.01]})
    >>> (100 * remove_factors(returns, index)["A"]).round().astype(int).tolist()
    [1, 0, 0, -1]
    """
    returns = as_returns(returns)
    standardised, deviations = standardise(returns)
    series = _series(returns, standardised, factors).to_numpy()
    if series.shape[1]:
        standardised -= series @ np.linalg.lstsq(series, standardised)[0]
    return pd.DataFrame(standardised * deviations, returns.index, returns.columns, copy=False)


def remove_market(returns: Data) -> pd.DataFrame:
    """The same as ``remove_factors(returns, "market")``.

    Parameters
    ----------
    returns : Panel, DataFrame or array of shape (n_days, n_stocks)

    Returns
    -------
    DataFrame of shape (n_days, n_stocks)
    """
    return remove_factors(returns, "market")


def factor_returns(returns: Data, factors: Factors = "market") -> pd.DataFrame:
    """The series that :func:`remove_factors` regresses on, each less its mean.

    Parameters
    ----------
    returns, factors
        As for :func:`remove_factors`.

    Returns
    -------
    DataFrame of shape (n_days, n_factors)
        A principal component has a variance of 1, and most stocks load on it positively.
    """
    returns = as_returns(returns)
    return _series(returns, standardise(returns)[0], factors)


def damp_factors(returns: Data, n_factors: int = 4) -> pd.DataFrame:
    """Standardise the returns and turn their strongest principal components down.

    Each of the first ``n_factors`` singular values moves halfway, on a log scale, to the next
    one. Broad themes then stop drowning the small groups, yet keep their order. At most a
    quarter of the components are touched.

    Parameters
    ----------
    returns : Panel, DataFrame or array of shape (n_days, n_stocks)
    n_factors : int

    Returns
    -------
    DataFrame of shape (n_days, n_stocks)
    """
    returns = as_returns(returns)
    values = standardise(returns)[0]
    n_factors = min(checked_count("n_factors", n_factors, least=0), min(values.shape) // 4)
    squares, series = leading_series(values, n_factors + 1)
    squares = squares.clip(min=np.finfo(float).tiny)
    values -= series * (1 - (squares[-1] / squares) ** 0.25) @ (series.T @ values)
    return pd.DataFrame(values, returns.index, returns.columns)


def _series(returns: pd.DataFrame, standardised: np.ndarray, factors: Factors) -> pd.DataFrame:
    if isinstance(factors, str):
        if factors != "market":
            refuse(factors, "factors", '"market", a number of principal components, or a DataFrame')
        return pd.DataFrame({"market": standardised.mean(axis=1)}, returns.index)
    if factors is None or isinstance(factors, Integral | float):
        most = max(0, min(returns.shape[1] - 1, len(returns) - 2))
        count = 0 if factors is None else checked_count("factors", factors, least=0, most=most)
        names = [f"component {number + 1}" for number in range(count)]
        return pd.DataFrame(_components(standardised, count), returns.index, names)
    table = as_returns(factors, "factors")
    table = table.loc[:, [str(name).strip().upper() != "RF" for name in table]]
    if not 0 < table.shape[1] <= len(returns) - 2:
        raise InputError(
            f"{counted(len(returns), 'row')} of returns cannot be regressed on "
            f"{counted(table.shape[1], 'factor')}."
        )
    table = join_factors(table, returns.index)
    if (gaps := ~np.isfinite(table.to_numpy())).any():
        row, column = np.argwhere(gaps)[0]
        raise InputError(f"The factor {table.columns[column]} has no value at {table.index[row]}.")
    if (still := np.ptp(table.to_numpy(), axis=0) == 0).any():
        raise InputError(f"The factor {listed(table.columns[still])} never moves on these dates.")
    return table - table.mean()


def _components(standardised: np.ndarray, count: int) -> np.ndarray:
    """The leading components, each with a variance of 1 and the sign of most stocks."""
    if not count:
        return standardised[:, :0]
    series = leading_series(standardised, count)[1]
    signs = np.where(np.sign(series.T @ standardised).sum(axis=1) < 0, -1, 1)
    return series * signs / series.std(axis=0)


def leading_series(values: np.ndarray, n: int) -> tuple[np.ndarray, np.ndarray]:
    """The ``n`` largest squared singular values and their left vectors, largest first."""
    wide = len(values) <= values.shape[1]
    gram = values @ values.T if wide else values.T @ values
    squares, vectors = linalg.eigh(gram, subset_by_index=[len(gram) - n, len(gram) - 1])
    vectors = vectors[:, ::-1]
    return squares[::-1], vectors if wide else np.linalg.qr(values @ vectors)[0]
