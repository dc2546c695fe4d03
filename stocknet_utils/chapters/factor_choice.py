"""What the parameter ``factors`` names, and a panel with those factors removed."""

from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pandas as pd

from stocknet_utils.chapters.parameters import Parameters
from stocknet_utils.common.errors import InputError
from stocknet_utils.common.wording import listed
from stocknet_utils.data.market import log_returns
from stocknet_utils.data.panel import History, Panel
from stocknet_utils.data.reading.factor_file import read_factors
from stocknet_utils.networks.transforms import Factors, remove_factors


@dataclass(frozen=True, eq=False)
class FactorChoice:
    """The ``value`` for ``factors=``, the same in ``words``, and ``notes`` on reading a file."""

    value: Factors
    words: str
    notes: tuple[str, ...] = ()

    def removed_from(self, panel: Panel) -> Panel:
        """The panel with prices rebuilt from the residuals. Each first and last price stays."""
        moves = remove_factors(panel, self.value) + panel.returns.mean()
        growth = np.vstack([np.zeros(moves.shape[1]), moves.cumsum()])
        levels = panel.prices.to_numpy()[0] * np.exp(growth)
        return replace(panel, prices=pd.DataFrame(levels, panel.prices.index, panel.prices.columns))

    def findings(self, panel: Panel) -> str:
        """What ``stocknet check`` says of the factors. It raises if they do not fit the panel."""
        left = (remove_factors(panel, self.value).var() / panel.returns.var()).median()
        share = f"Removing {self.words} takes out {1 - left:.0%} of the median stock's variance."
        return "\n".join([*self.notes, share])


def choose_factors(params: Parameters, data: Panel | History) -> FactorChoice:
    """The factors that the parameters name for these data; by default, the market."""
    choice = params.factors
    if choice is None or choice == "market":
        return FactorChoice("market", "the market")
    if isinstance(choice, int):
        several = f"the first {choice} principal components"
        return FactorChoice(choice, several if choice > 1 else "the first principal component")
    if choice == "index":
        if data.set_aside.empty:
            raise InputError(
                "factors is index, but no column of the prices was set aside as an index. Give "
                "market, or a file that holds the index."
            )
        return FactorChoice(log_returns(data.set_aside), f"the index {listed(data.set_aside)}")
    try:
        table = read_factors(choice)
    except InputError:  # the options describe the prices, so they only settle what is left open
        table = read_factors(
            choice, **params.model_dump(include={"date_order", "decimal", "encoding"})
        )
    notes, table.attrs = tuple(table.attrs["notes"]), {}
    return FactorChoice(table, f"{listed(table.columns)} from {Path(choice).name}", notes)
