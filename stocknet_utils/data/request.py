"""The options that say which data to load, spelt out once."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import wraps
from inspect import signature
from pathlib import Path
from typing import ParamSpec, TypeVar

from stocknet_utils.common.errors import InputError
from stocknet_utils.data.catalogue import Source, named_source
from stocknet_utils.data.frequency import Day
from stocknet_utils.data.user_source import Table, own_source

Options = ParamSpec("Options")
Loaded = TypeVar("Loaded")
_READING = ("values", "date_order", "decimal", "columns", "encoding", "members_only")


@dataclass(frozen=True, eq=False)
class Request:
    """The arguments of ``load``, which documents them."""

    data: str | None = None
    prices: Table | None = None
    stocks: Table | None = None
    start: Day = None
    end: Day = None
    values: str = "prices"
    date_order: str | None = None
    decimal: str | None = None
    jumps: str | Path | None = None
    last_rows: int | None = None
    columns: Mapping[str, str] | None = None
    encoding: str | None = None
    frequency: str | None = None
    members_only: bool = False
    title: str | None = None

    @property
    def rows_from_end(self) -> int | None:
        """``last_rows``, which applies only where no date is given."""
        return self.last_rows if self.start is None and self.end is None else None

    def source(self) -> Source:
        """Read the named data set or the user's own."""
        if self.data is not None and not isinstance(self.data, str):
            raise InputError("`data` names a data set. Pass your own file or table as prices=...")
        if not isinstance(self.title, str | None):
            raise InputError(f"title must be text, such as 'Nordic banks', not {self.title!r}.")
        reading = {name: getattr(self, name) for name in _READING}
        if self.prices is not None:
            if self.data is not None:
                raise InputError("Give `data` or `prices`, not both.")
            return own_source(self.prices, self.stocks, **reading)
        if self.stocks is not None or any(
            v and v != getattr(Request, k) for k, v in reading.items()
        ):
            raise InputError(f"stocks, {', '.join(reading)} describe `prices`; give it too.")
        return named_source(self.data or "simulated")


def takes(
    options: Callable[Options, Request],
) -> Callable[[Callable[[Request], Loaded]], Callable[Options, Loaded]]:
    """Give a function of one request the request's own arguments."""

    def decorate(function: Callable[[Request], Loaded]) -> Callable[Options, Loaded]:
        @wraps(function)
        def with_options(*args: Options.args, **kwargs: Options.kwargs) -> Loaded:
            return function(options(*args, **kwargs))

        result = signature(function).return_annotation
        with_options.__signature__ = signature(options).replace(return_annotation=result)  # type: ignore[attr-defined]
        return with_options

    return decorate
