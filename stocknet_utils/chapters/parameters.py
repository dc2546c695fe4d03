"""The one definition of what notebooks, the command line and a YAML file may set."""

import difflib
import math
import re
from collections.abc import Iterable, Mapping
from itertools import pairwise
from pathlib import Path
from typing import Annotated, Any, Literal, Self, get_args, get_origin

import yaml
from pydantic import (
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    ValidationError,
    ValidationInfo,
    field_validator,
    model_validator,
)

from stocknet_utils.common.errors import InputError
from stocknet_utils.data.frequency import as_period
from stocknet_utils.data.jump_answers import ACTIONS
from stocknet_utils.data.reading.columns import checked_columns
from stocknet_utils.data.reading.limits import MAX_DATES, MAX_STOCKS


def _as_typed(value: Any) -> Any:
    if isinstance(value, Path):
        return str(value)
    if not isinstance(value, str):
        raise ValueError(
            f"arrived as {value!r}, not as text, and its spelling may be lost; "
            "give it to papermill with -r in place of -p, or in quotes with -y"
        )
    return value


def _as_collection(value: Any) -> Any:
    """Read "[a, b]", "a,b" or "{a: [1]}", with every item left as text."""
    if isinstance(value, str):
        bracketed = value if value.lstrip().startswith(("[", "{")) else f"[{value}]"
        try:
            return yaml.load(bracketed, Loader=yaml.BaseLoader)
        except yaml.YAMLError:
            raise ValueError("is not a list such as [a, b]") from None
    return [value] if isinstance(value, int | float) else value


def _choice(value: Any) -> Any:
    """One of a few words, in any case: "Day first" is day-first."""
    return "-".join(value.lower().replace("_", " ").split()) if isinstance(value, str) else value


Text = Annotated[str, BeforeValidator(_as_typed)]
Listed = BeforeValidator(_as_collection)
Penalty = Annotated[float, Field(ge=0)]
Hyperparameter = Literal["walk_length", "walks_per_node", "p", "q", "window", "dim"]
Choices = Annotated[list[Annotated[int | float, Field(gt=0)]], Listed, Field(min_length=1)]

NETWORK_WINDOW = ("network_start", "network_end")
DATA_PARAMETERS = (
    *("data", "prices", "stocks", "start", "end", *NETWORK_WINDOW),
    *("values", "date_order", "decimal", "jumps"),
    *("columns", "encoding", "frequency", "members_only"),
)
_FACTOR_WORDS = ("market", "index")
SHARED_PARAMETERS = (*DATA_PARAMETERS, "title")
"""These reach every chapter, whether it declares them or not."""
_MOST_POINTS, _MOST_STEPS = 2000, 1_000_000  # of a grid; of the walks from one stock


class Parameters(BaseModel):
    """Every parameter of every notebook. ``None`` means: chosen from the data."""

    model_config = ConfigDict(
        frozen=True, extra="forbid", allow_inf_nan=False, use_attribute_docstrings=True
    )

    data: Literal["simulated", "papers", "asx", "sp500", "huge"] | None = None
    """A named data set; with neither this nor `prices`, the simulated market."""
    prices: Text | None = None
    """Your own price file, or a folder with a file a stock."""
    stocks: Text | None = None
    """A table of tickers with their names and sectors."""
    start: str | None = None
    """First date, such as 2021-01-01, or a month or a year."""
    end: str | None = None
    """Last date, or a month or a year."""
    network_start: str | None = None
    """In place of `start`, for the chapters that build one network."""
    network_end: str | None = None
    """In place of `end`, for the chapters that build one network."""
    values: Literal["prices", "returns", "percent", "log-returns"] = "prices"
    """What the numbers in the file are."""
    date_order: Literal["day-first", "month-first"] | None = None
    """Settles dates that read both ways."""
    decimal: Literal[".", ","] | None = None
    """Settles numbers that read both ways."""
    jumps: Text | None = None
    """What to do with extreme moves: keep, splice, drop, or a file of answers."""
    columns: Annotated[dict[str, Text], Listed] | None = None
    """Headings by role, such as {date: Trddt, price: Clsprc}."""
    encoding: Text | None = None
    """The encoding of your text files, such as cp1250."""
    frequency: Literal["daily", "weekly", "monthly"] | None = None
    """Thins the rows; daily accepts markets that close at different hours."""
    members_only: bool = False
    """Leaves out the stocks that the table of stocks does not list."""
    factors: int | str | None = None
    """What to remove from the returns: market, index, a number of components, or a file."""

    title: Text | None = Field(None, max_length=120)
    """What to call the market, such as "the Nikkei 225"."""
    seed: int = Field(0, ge=0, lt=2**31)
    """Seed of every random draw."""
    jobs: int = Field(1, ge=1, le=4096)
    """Processes for the resampling inside one notebook."""
    scheduler: Text | None = None
    """Address of a Dask scheduler that does the resampling."""
    results: Text | None = None
    """Folder that receives tables, networks and figures."""

    series: Literal["levels", "returns"] | None = None
    """What the LASSO is fitted to: levels on the ASX panel, else returns."""
    scaling: Literal["paper", "standard"] | None = None
    """Paper 1's scaling on the ASX panel, else standard."""
    penalty: Penalty | None = None
    """The LASSO penalty."""
    links: int | None = Field(None, ge=0, le=MAX_STOCKS**2)
    """The number of directed links wanted, in place of a penalty."""
    penalties: (
        Annotated[list[Penalty], Listed, Field(min_length=2, max_length=_MOST_POINTS)] | None
    ) = None
    """The penalties of a sweep."""

    engine: Literal["counts", "gensim"] = "counts"
    """What trains the vectors."""
    walk_length: int = Field(100, ge=2, le=10_000)
    """Stocks in a walk (l)."""
    walks_per_node: int = Field(50, ge=1, le=10_000)
    """Walks from each stock (r)."""
    p: float = Field(2.0, ge=0.001, le=1000)
    """A step back has weight 1/p."""
    q: float = Field(0.5, ge=0.001, le=1000)
    """A step onward has weight 1/q."""
    window: int = Field(5, ge=1, le=1000)
    """Word2Vec's window (w)."""
    dim: int = Field(16, ge=2, le=1024)
    """Length of a vector."""
    grid: Annotated[dict[Hyperparameter, Choices], Listed] | None = None
    """The values to scan, such as {dim: [8, 16], q: [0.5, 2]}."""
    seeds: int = Field(3, ge=1, le=100)
    """Seeds to average over."""
    query: Text | None = None
    """The stock to look at closely."""
    analogy: Annotated[list[Text], Listed, Field(min_length=3, max_length=3)] | None = None
    """Three tickers: a is to b as c is to what?"""
    odd_one_out: Annotated[list[Text], Listed, Field(min_length=3)] | None = None
    """Tickers, of which one does not belong."""

    draws: int = Field(200, ge=2, le=100_000)
    """Draws of each null model and bootstrap."""
    block: int | None = Field(None, ge=1, le=MAX_DATES)
    """Rows in a bootstrap block."""
    fdr: float = Field(0.1, gt=0, lt=1)
    """The share of false links accepted among those that pass a test."""
    most_stocks: int = Field(500, ge=2)
    """Null models and bootstraps of a larger market study a random sample of this many stocks."""
    measure: Literal["pearson", "rank", "partial", "information"] = "pearson"
    """The similarity that the rival networks filter."""
    span: int | None = Field(None, ge=10, le=MAX_DATES)
    """Rows in a rolling window."""
    step: int | None = Field(None, ge=1, le=MAX_DATES)
    """Rows from one window, or one rebalancing, to the next."""
    event: str | None = None
    """The middle of a crisis, such as 2020-03-16; else the data set's, or the wildest spell.
    The report compares the network before and after it."""
    lags: int = Field(4, ge=1, le=50)
    """Earlier rows in each regression of a spillover table."""
    horizon: int = Field(10, ge=1, le=1000)
    """Rows ahead of the forecast whose error a spillover table shares out."""
    holdings: int | None = Field(None, ge=2, le=MAX_STOCKS)
    """Stocks in a portfolio."""
    cost: float = Field(10.0, ge=0, le=1000)
    """Cost of trading, in basis points of the amount traded."""

    @field_validator("*", mode="before")
    @classmethod
    def _respelt(cls, value: Any, info: ValidationInfo) -> Any:
        kind = cls.model_fields[str(info.field_name)].annotation
        if isinstance(value, bool) and kind is not bool:  # a number field would take True for 1
            return _as_typed(value)
        is_choice = Literal in map(get_origin, (kind, *get_args(kind)))
        return (
            _choice(value)
            if is_choice or (info.field_name == "jumps" and _choice(value) in ACTIONS)
            else value
        )

    @field_validator("start", "end", *NETWORK_WINDOW, mode="before")
    @classmethod
    def _iso_date(cls, value: Any, info: ValidationInfo) -> str | None:
        if value is None:
            return None
        period = as_period(value, "it")
        return str(period.asfreq("D", "start" if "start" in str(info.field_name) else "end"))

    @field_validator("event", mode="before")
    @classmethod
    def _middle_day(cls, value: Any) -> str | None:
        if value is None:
            return None
        period = as_period(value, "it")
        return f"{period.start_time + (period.end_time - period.start_time) / 2:%Y-%m-%d}"

    @field_validator("factors", mode="before")
    @classmethod
    def _factors(cls, value: Any) -> Any:
        if value is None or names_factor_file(value):
            return value and _as_typed(value)
        word = _choice(str(value))
        if word in _FACTOR_WORDS:
            return word
        if not word.isdecimal() or not int(word):
            raise ValueError("must be market, index, a file, or a number of components from 1")
        return int(word)

    @field_validator("columns")
    @classmethod
    def _known_roles(cls, columns: dict[str, str] | None) -> dict[str, str] | None:
        return checked_columns(columns) or None

    @field_validator("grid")
    @classmethod
    def _bounded(cls, grid: dict[str, list[float]] | None) -> dict[str, list[float]] | None:
        if grid:
            if (n_points := math.prod(map(len, grid.values()))) > _MOST_POINTS:
                raise ValueError(f"has {n_points:,} points, and the limit is {_MOST_POINTS:,}")
            cls.from_values({name: max(choices) for name, choices in grid.items()})
        return grid

    @model_validator(mode="after")
    def _agree(self) -> Self:
        if self.data and self.prices:
            raise ValueError("give data or prices, not both")
        if self.stocks and not self.prices:
            raise ValueError("stocks labels your own prices, so give prices too")
        if self.penalty is not None and self.links is not None:
            raise ValueError("give penalty or links, not both")
        if self.walk_length * self.walks_per_node > _MOST_STEPS:
            raise ValueError(f"walk_length times walks_per_node must be at most {_MOST_STEPS:,}")
        dates = [(n, day) for n in ("start", *NETWORK_WINDOW, "end") if (day := getattr(self, n))]
        for (name, day), (later, limit) in pairwise(dates):
            if day > limit:
                raise ValueError(f"{name} ({day}) is after {later} ({limit})")
        if self.data == "papers" and (dates or self.frequency):
            raise ValueError("the papers fix their dates; for others use data asx or sp500")
        return self

    @classmethod
    def from_values(cls, values: Mapping[str, Any]) -> Self:
        """Check values as papermill, a shell or a YAML file delivers them.

        Examples
        --------
        >>> Parameters.from_values({"start": 20200101, "penalties": "[0.1,0.2]"}).start
        '2020-01-01'
        """
        refuse_unknown(values)
        unset = ("None", "null", "Null", "~", "")
        given = {
            name: value
            for name, value in values.items()
            if not (value is None or (isinstance(value, str) and value in unset))
        }
        try:
            return cls(**given)
        except ValidationError as error:
            faults = (
                f"parameter {fault['loc'][0]}: {fault['msg']}" if fault["loc"] else fault["msg"]
                for fault in error.errors()
            )
            raise InputError("; ".join(faults).replace("Value error, ", "")) from None

    def data_options(self) -> dict[str, Any]:
        """The arguments of :func:`stocknet_utils.load`."""
        names = (name for name in SHARED_PARAMETERS if name not in NETWORK_WINDOW)
        return {name: getattr(self, name) for name in names}


def names_factor_file(value: object) -> bool:
    """Whether a value of ``factors`` is a path, and neither a word nor a number."""
    if not isinstance(value, str):
        return isinstance(value, Path)
    return _choice(value) not in _FACTOR_WORDS and not re.fullmatch(r"\s*-?\d+(\.\d*)?\s*", value)


def refuse_unknown(names: Iterable[str]) -> None:
    """Raise for a name that is no parameter, and suggest the nearest one."""
    for name in names:
        if name not in Parameters.model_fields:
            nearest = difflib.get_close_matches(name, Parameters.model_fields, n=1)
            hint = f"; did you mean {nearest[0]!r}?" if nearest else ""
            raise InputError(f"unknown parameter {name!r}{hint}")


def read_values(path: str | Path) -> dict[str, Any]:
    """Read a YAML file of parameters. Values stay text until checked, so 005930 keeps its zeros."""
    try:
        values = yaml.load(Path(path).read_bytes(), Loader=yaml.BaseLoader) or {}
    except (OSError, yaml.YAMLError) as error:
        raise InputError(f"{path}: {error}") from None
    if not isinstance(values, dict):
        raise InputError(f"{path}: expected lines of the form 'name: value'")
    # Names may be spelt as their options are. A notebook's own names stay as they are.
    spelt = {}
    for name, value in values.items():
        usual = _choice(name).lstrip("-").replace("-", "_")
        name = usual if usual in Parameters.model_fields else name
        if name in spelt:
            raise InputError(f"{path}: {name} is given twice")
        spelt[name] = _choice(value) if name == "jumps" and _choice(value) in ACTIONS else value
    return spelt
