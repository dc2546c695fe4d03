"""What a notebook asks for at its start: its parameters, and its part of the data."""

import ast
from collections.abc import MutableMapping
from dataclasses import dataclass
from itertools import pairwise
from typing import Any, Literal

from stocknet_utils.chapters.parameters import SHARED_PARAMETERS, Parameters, refuse_unknown

_MEMORY = "_stocknet_parameters"


@dataclass(frozen=True)
class DataNeed:
    """The keywords of ``Chapter``, which the build reads from a notebook without running it."""

    papers: Literal["asx", "sp500"] = "asx"
    year: int | None = None
    history: bool = False
    raw: bool = False

    @property
    def papers_data(self) -> dict[str, Any]:
        """The options that load the chapter's part of the papers' data."""
        year = None if self.history else self.year
        ends = (f"{year}-01-01", f"{year}-12-31") if year else (None, None)
        return {"data": self.papers, "start": ends[0], "end": ends[1], "frequency": None}

    def options(self, params: Parameters) -> dict[str, Any]:
        """The arguments with which the chapter loads its data."""
        options = params.data_options()
        if not self.history:
            options["start"] = params.network_start or params.start
            options["end"] = params.network_end or params.end
        return options | (self.papers_data if params.data == "papers" else {})


def read_parameters(namespace: MutableMapping[str, Any]) -> Parameters:
    """The parameters among a notebook's variables.

    They are read once, since a later cell may use a name such as ``results`` for something else.
    When the set-up is run again, only a cell of parameters that was run in between changes them.
    """
    cells_run = namespace.get("In", [])
    if _MEMORY in namespace:
        n_seen, values = namespace[_MEMORY]
        names = {name for cell in cells_run[n_seen:] for name in _parameters_set(cell, values)}
    else:
        refuse_unknown(_undeclared(cells_run))
        values, names = {}, set(namespace)
    values = values | {
        name: namespace[name] for name in names & Parameters.model_fields.keys() & namespace.keys()
    }
    params = Parameters.from_values(values)
    namespace[_MEMORY] = len(cells_run), values
    return params


def _parameters_set(cell: str, known: dict[str, Any]) -> set[str]:
    """The names that a cell assigns, if it is the parameters cell or holds only literals."""
    try:
        names = names_in(cell, ast.Store)
        if 2 * len(names & known.keys()) <= len(known):
            for statement in ast.parse(cell).body:
                ast.literal_eval(statement.value)  # type: ignore[attr-defined]
    except (SyntaxError, ValueError, TypeError, AttributeError):
        return set()
    return names


def _undeclared(cells_run: list[str]) -> list[str]:
    """Names that papermill injected and the parameters cell lacks; papermill itself only warns."""
    for before, cell in pairwise(cells_run):
        if cell.startswith("# Parameters\n"):
            injected, declared = names_in(cell, ast.Store), names_in(before, ast.Store)
            return sorted(injected - declared - set(SHARED_PARAMETERS))
    return []


def names_in(code: str, use: type[ast.expr_context]) -> set[str]:
    """The variables that code assigns (``ast.Store``) or reads (``ast.Load``)."""
    names = (node for node in ast.walk(ast.parse(code)) if isinstance(node, ast.Name))
    return {node.id for node in names if isinstance(node.ctx, use)}
