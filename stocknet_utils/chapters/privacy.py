"""What a site must not hold: anything from which the returns could be solved for.

A few series with a value on every date, such as portfolios' wealth, are enough to solve for a small
market's returns once the weights are known. A line in a PDF gives its values as well as a table.
"""

import numpy as np
import pandas as pd
from matplotlib.collections import PathCollection, PolyCollection
from matplotlib.dates import date2num
from matplotlib.figure import Figure
from matplotlib.lines import Line2D


def is_private(table: pd.DataFrame, dates: pd.Index) -> bool:
    """Whether a table follows the data row by row, or follows single stocks through time."""
    parts = [table.index.get_level_values(k) for k in range(table.index.nlevels)]
    parts += [table.columns, *(pd.Index(column) for _, column in table.items())]
    times = [date2num(part) for part in parts if isinstance(part, pd.DatetimeIndex)]
    by_stock = table.index.nlevels > 1 and "ticker" in table.index.names
    return any(by_stock or _row_by_row(days, date2num(dates)) for days in times)


def blur_rows(figure: Figure, dates: pd.Index) -> None:
    """Have whatever shows a point for each row saved as a picture, and not as coordinates."""
    days = date2num(dates)
    for artist in figure.findobj(lambda a: isinstance(a, Line2D | PathCollection | PolyCollection)):
        if isinstance(artist, Line2D):
            points = np.asarray(artist.get_xydata())
        elif isinstance(artist, PathCollection):
            points = np.asarray(artist.get_offsets())
        else:
            paths = artist.get_paths()  # type: ignore[attr-defined]
            points = np.asarray(paths[0].vertices) if len(paths) == 1 else np.empty((0, 2))
        if len(days) - 2 <= len(points) <= len(days) or _row_by_row(points[:, 0], days):
            artist.set_rasterized(True)


def _row_by_row(times: np.ndarray, days: np.ndarray) -> bool:
    """Whether the times take in most of the rows that they span, and more than a few."""
    rows = np.flatnonzero(np.isin(days, times))
    return len(rows) >= 10 and 2 * len(rows) > rows[-1] - rows[0] + 1
