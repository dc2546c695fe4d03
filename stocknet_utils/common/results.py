"""What every result offers."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import pandas as pd

if TYPE_CHECKING:
    from matplotlib.axes import Axes


class Result:
    """A result has a short repr, its main table as ``summary``, and a picture."""

    def plot(self, ax: Axes | None = None, **options: Any) -> Axes:
        """Draw the result in one panel.

        Parameters
        ----------
        ax : matplotlib.axes.Axes, optional
            Where to draw. By default, in a new figure.
        **options
            Those of the function that the gallery of plots names for this result.

        Returns
        -------
        matplotlib.axes.Axes
        """
        # The one import that points down the layers; it spares other calls matplotlib's start-up.
        from stocknet_utils.plots.results import draw

        return draw(self, ax, **options)


def counts_table(counts: Mapping[str, int]) -> pd.DataFrame:
    """The ``summary`` of a result that is a few counts."""
    return pd.DataFrame({"count": counts}).rename(index=lambda kind: kind.replace("_", " "))
