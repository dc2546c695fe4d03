"""Reading a user's factors, with the reader of prices."""

import os
from pathlib import Path

import pandas as pd

from stocknet_utils.common.errors import InputError
from stocknet_utils.common.inputs import refuse
from stocknet_utils.common.wording import listed
from stocknet_utils.data.market import log_returns
from stocknet_utils.data.reading.prices import read_prices

# A regression does not mind the unit, so the first reading that the numbers allow will do.
_READINGS = {"prices": "index levels", "percent": "percents", "returns": "fractions"}


def read_factors(
    path: str | os.PathLike[str],
    *,
    date_order: str | None = None,
    decimal: str | None = None,
    encoding: str | None = None,
) -> pd.DataFrame:
    """Read factors' returns, in percent or as fractions, or the levels of indices.

    Kenneth French's daily and monthly files are read as downloaded, zipped or not.

    Parameters
    ----------
    path
        A file or folder as for :func:`read_prices`, with a factor in place of each stock.
        ``RF`` is the interest on cash, and is left out.
    date_order, decimal, encoding : str, optional
        As for :func:`read_prices`.

    Returns
    -------
    DataFrame
        Log returns by date, for :func:`remove_factors`. ``attrs["notes"]`` says how they were read.
    """
    if not isinstance(path, str | os.PathLike):
        refuse(path, "path", "that of a file or folder")
    errors = {}
    for values, words in _READINGS.items():
        try:
            levels = read_prices(
                path, values=values, date_order=date_order, decimal=decimal, encoding=encoding
            )
        except InputError as error:
            errors[values] = str(error).split(" If ")[0]  # its advice is about --values
            continue
        first, levels.attrs = levels.attrs["notes"][0], {}
        levels = levels.loc[:, [name.strip().upper() != "RF" for name in levels]]
        if levels.columns.empty:
            raise InputError(f"{Path(path).name} holds only RF, which is no factor.")
        returns = log_returns(levels.ffill(limit_area="inside") if values == "prices" else levels)
        form = first.split(":")[0]
        returns.attrs["notes"] = [f"{form}, with {listed(returns.columns)} in {words}."]
        return returns
    raise InputError(
        errors["returns" if "too small for percent" in errors["percent"] else "percent"]
    )
