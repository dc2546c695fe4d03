"""The ``stocknet`` command. Heavy imports wait inside the commands, so that help is quick."""

import io
import signal
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import wraps
from inspect import Signature, signature
from pathlib import Path
from typing import Annotated, Any

import typer
from typer.core import TyperCommand

from stocknet_utils.common.errors import BuildError, InputError
from stocknet_utils.common.wording import counted

app = typer.Typer(
    help="Build the Stock Networks book on a simulated market, the papers' data or your prices.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)


def _option(metavar: str, help: str, *names: str, **settings: Any) -> Any:
    return typer.Option(*names, metavar=metavar, help=help, show_default=False, **settings)


# Values stay text here: chapters/parameters.py alone says what is valid.
_DATA_OPTIONS = {
    "stocks": ("FILE", "A table of tickers, names and sectors."),
    "start": ("DATE", "First date, such as 2021-01-01, or a month or a year."),
    "end": ("DATE", "Last date, or a month or a year."),
    "network_start": ("DATE", "In place of --start, for the chapters that build one network."),
    "network_end": ("DATE", "In place of --end, for the chapters that build one network."),
    "values": ("KIND", "What the file holds: prices, returns, percent or log-returns."),
    "date_order": ("ORDER", "day-first or month-first, for dates that read both ways."),
    "decimal": ("MARK", "'.' or ',', for numbers that read both ways."),
    "jumps": ("RULE|FILE", "For extreme moves: keep, splice, drop or a file of answers."),
    "factors": ("FILE", "Factors to remove: a file, market, index or a number of components."),
    "columns": (
        "ROLE HEADING",
        "Name the date, ticker, price or a label; may be repeated.",
        "--column",
    ),
    "encoding": ("NAME", "The encoding of your text files, such as cp1250."),
    "frequency": ("ROWS", "daily, weekly or monthly."),
    "members_only": ("", "Leave out the stocks that --stocks does not list.", "--members-only"),
}
_KINDS = {"columns": list[str], "members_only": bool}
_PAIRED = ("-p", "--parameter", "--column", "--over")
Data = Annotated[
    str | None, _option("NAME", "simulated (the default), papers, asx, sp500 or huge.")
]
Prices = Annotated[str | None, _option("PATH", "Your own price file or folder.")]
Pairs = Annotated[
    list[str] | None,
    _option("NAME VALUE", "Set a notebook parameter; may be repeated.", "-p", "--parameter"),
]
Config = Annotated[
    Path | None, _option("FILE.yml", "Parameters as YAML; the command line overrides them.")
]
Title = Annotated[str | None, _option("TEXT", "What to call the market, such as 'the Nikkei 225'.")]
Jobs = Annotated[int | None, _option("N", "Cores to use. Default: all.", min=1)]
Scheduler = Annotated[str | None, _option("ADDRESS", "A Dask scheduler that does the resampling.")]
Source = Annotated[
    Path | None,
    _option("DIR", "The book's sources. Default: those you are in, else the installed ones."),
]


class _PairedCommand(TyperCommand):
    """Reads ``-p NAME VALUE`` as ``-p NAME=VALUE``: Typer cannot repeat an option of two words."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        joined: list[str] = []
        for word in args:
            if len(joined) > 1 and joined[-2] in _PAIRED and "=" not in joined[-1]:
                joined[-1] += f"={word}"
            else:
                joined.append(word)
        return super().parse_args(ctx, joined)


def _with_data_options(command: Callable[..., None]) -> Callable[..., None]:
    """Offer the data options in place of a command's ``data_options``, which receives them."""

    @wraps(command)
    def gathering(**given: Any) -> None:
        if given["columns"]:
            with _plain_errors():
                given["columns"] = _pairs("--column", given["columns"], {})
        command(data_options=_given(**{name: given.pop(name) for name in _DATA_OPTIONS}), **given)

    parameters = list(signature(command).parameters.values())
    place = [parameter.name for parameter in parameters].index("data_options")
    parameters[place : place + 1] = [
        parameters[place].replace(
            name=name,
            default=None,
            annotation=Annotated[_KINDS.get(name, str) | None, _option(*about)],
        )
        for name, about in _DATA_OPTIONS.items()
    ]
    gathering.__signature__ = Signature(parameters)  # type: ignore[attr-defined]
    gathering.__annotations__ = {each.name: each.annotation for each in parameters}
    return gathering


@app.command(cls=_PairedCommand)
@_with_data_options
def build(
    data: Data = None,
    prices: Prices = None,
    *,
    data_options: dict[str, Any],
    title: Title = None,
    parameter: Pairs = None,
    config: Config = None,
    only: Annotated[
        list[str] | None,
        _option("NOTEBOOK", "Run this notebook, by name or number; may be repeated."),
    ] = None,
    jobs: Jobs = None,
    scheduler: Scheduler = None,
    out: Annotated[Path, _option("DIR", "Where the book goes. Default: _build.")] = Path("_build"),
    pdf: Annotated[
        bool, typer.Option("--pdf", help="Also print the book, with and without solutions.")
    ] = False,
    repository: Annotated[
        str | None, _option("URL", "The book's repository, for launch buttons and installing.")
    ] = None,
    source: Source = None,
) -> None:
    """Run the notebooks and build the book."""
    with _plain_errors():
        from stocknet_utils.publishing.build import build_book
        from stocknet_utils.publishing.sources import find_sources

        options = data_options | _given(data=data, prices=prices, title=title, scheduler=scheduler)
        front_page = build_book(
            find_sources(source),
            _values(options, parameter, config),
            out=out,
            only=only or (),
            jobs=jobs,
            pdf=pdf,
            repository=repository,
        )
    typer.echo(f"The book is at {front_page.as_uri()}")


@app.command(cls=_PairedCommand)
@_with_data_options
def report(
    data: Data = None,
    prices: Prices = None,
    *,
    data_options: dict[str, Any],
    event: Annotated[
        str | None, _option("DATE", "Compare the network before and after this date.")
    ] = None,
    title: Title = None,
    parameter: Pairs = None,
    config: Config = None,
    jobs: Jobs = None,
    scheduler: Scheduler = None,
    out: Annotated[Path, _option("DIR", "Where the report goes. Default: _build/report.")] = Path(
        "_build/report"
    ),
    pdf: Annotated[bool, typer.Option("--pdf", help="Also print it.")] = False,
    source: Source = None,
) -> None:
    """Write a short report on one market, with its tables and figures."""
    with _plain_errors():
        from stocknet_utils.publishing.reporting import build_report
        from stocknet_utils.publishing.sources import find_sources

        options = _given(data=data, prices=prices) | data_options
        options |= _given(event=event, title=title, scheduler=scheduler)
        values = _values(options, parameter, config)
        page = build_report(find_sources(source), values, out=out, jobs=jobs, pdf=pdf)
    typer.echo(f"The report is at {page.as_uri()}")


@app.command(cls=_PairedCommand)
@_with_data_options
def sweep(
    notebook: Annotated[str, typer.Argument(help="A chapter's name or number, or report.")],
    over: Annotated[
        list[str] | None,
        _option("NAME V1,V2", "A parameter, or year, and its values; may be repeated."),
    ] = None,
    data: Data = None,
    prices: Prices = None,
    *,
    data_options: dict[str, Any],
    parameter: Pairs = None,
    config: Config = None,
    jobs: Jobs = None,
    scheduler: Scheduler = None,
    out: Annotated[Path, _option("DIR", "Where the results go. Default: _build/sweep.")] = Path(
        "_build/sweep"
    ),
    source: Source = None,
) -> None:
    """Run a notebook at every combination of some parameters.

    Gathers its main figures in one table and one plot. Exits with status 1 if any run failed.
    """
    with _plain_errors():
        from stocknet_utils.publishing.sources import find_sources
        from stocknet_utils.publishing.sweep import run_sweep

        swept = _pairs("--over", over or [], {})
        options = data_options | _given(data=data, prices=prices, scheduler=scheduler)
        values = _values(options, parameter, config, swept)
        table = run_sweep(find_sources(source), notebook, swept, values, out=out, jobs=jobs)
    typer.echo(f"The figures are in {table}")


@app.command(cls=_PairedCommand)
@_with_data_options
def check(
    prices: Annotated[str, typer.Argument(help="A price file, or a folder with a file a stock.")],
    *,
    data_options: dict[str, Any],
    draft: Annotated[
        Path, _option("FILE", "Where to draft answers for extreme moves. Default: jumps.csv.")
    ] = Path("jumps.csv"),
) -> None:
    """Say how your files are read and what is wrong with them.

    Exits with status 1 if a build would stop.
    """
    with _plain_errors():
        from stocknet_utils.chapters.factor_choice import choose_factors
        from stocknet_utils.chapters.parameters import DATA_PARAMETERS, Parameters
        from stocknet_utils.data.check import check_prices
        from stocknet_utils.data.panel import Panel

        params = Parameters.from_values(data_options | {"prices": prices})

        def on_factors(panel: Panel) -> str:
            return choose_factors(params, panel).findings(panel) if params.factors else ""

        options = params.model_dump(include=set(DATA_PARAMETERS))
        result = check_prices(**options, draft=draft, also=on_factors)
    typer.echo(result.text)
    raise typer.Exit(0 if result.ready else 1)


@app.command(cls=_PairedCommand)
@_with_data_options
def new(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="A new or empty folder.")],
    student: Annotated[
        bool, typer.Option("--student", help="Leave out the solutions and keep the self-checks.")
    ] = False,
    data: Data = None,
    prices: Prices = None,
    *,
    data_options: dict[str, Any],
    title: Title = None,
    config: Config = None,
    source: Source = None,
) -> None:
    """Make an editable copy of the book, whose notebooks start on the data that you name."""
    with _plain_errors():
        from stocknet_utils.publishing.copies import new_copy
        from stocknet_utils.publishing.sources import find_sources

        options = data_options | _given(data=data, prices=prices, title=title)
        new_copy(find_sources(source), folder, _values(options, None, config), student=student)
    typer.echo(f"Copied to {folder}. Its README.md says how to start.")
    if (folder / "data").exists():
        typer.echo(f"Your files are in {folder / 'data'}. Hand them on only if their terms allow.")


@app.command()
def link(
    url: Annotated[str, typer.Argument(metavar="URL", help="https://github.com/OWNER/NAME")],
    source: Annotated[
        Path | None, _option("DIR", "The clone or copy. Default: the working folder.")
    ] = None,
) -> None:
    """Write the repository's address into the notebooks, so that they can run on Colab."""
    with _plain_errors():
        from stocknet_utils.publishing import repository
        from stocknet_utils.publishing.sources import find_sources

        repository.link(find_sources(source or Path.cwd()), url)
    typer.echo("Wrote the address into _config.yml and the notebooks. Commit and push them.")


@app.command()
def upgrade(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="A copy from `stocknet new`.")],
) -> None:
    """Bring a copy that an earlier release made up to date, with your edits."""
    with _plain_errors():
        from stocknet_utils.publishing.sources import find_sources
        from stocknet_utils.publishing.upgrade import upgrade_copy

        changed, originals = upgrade_copy(find_sources(folder))
    typer.echo(
        f"Rewrote {counted(len(changed), 'file')}. The originals are in {originals}."
        if changed
        else f"{folder} is up to date."
    )


def _values(
    options: dict[str, Any], pairs: list[str] | None, config: Path | None, swept: Iterable[str] = ()
) -> dict[str, Any]:
    """The parameters in a file, less those that are swept, with the command line's over them."""
    from stocknet_utils.publishing.plan import read_config

    options = _pairs("-p", pairs or [], options)
    configured = read_config(config) if config else {}
    for name in swept:
        for each in ("start", "end") if name == "year" else (name, name.replace("-", "_")):
            configured.pop(each, None)
    if all(isinstance(each.get("columns"), dict) for each in (configured, options)):
        options["columns"] = configured["columns"] | options["columns"]
    return configured | options


def _pairs(option: str, pairs: list[str], given: dict[str, Any]) -> dict[str, Any]:
    """Add the words NAME=VALUE to what is given already."""
    for name, paired, value in (pair.partition("=") for pair in pairs):
        if not paired:
            raise InputError(f"{option} {name} needs a value")
        if given.setdefault(name, value) != value:
            raise InputError(f"{name} is given twice, as {given[name]} and as {value}")
    return given


def _given(**options: Any) -> dict[str, Any]:
    return {name: value for name, value in options.items() if value is not None}


@contextmanager
def _plain_errors() -> Iterator[None]:
    """What the user can mend gets a message and no traceback."""
    if isinstance(sys.stdout, io.TextIOWrapper):  # a Windows code page lacks most letters
        sys.stdout.reconfigure(errors="backslashreplace")
    # A request to terminate counts as Ctrl-C, so that the kernels end too.
    handler = signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        yield
    except (InputError, BuildError, OSError) as error:
        typer.echo(f"Error: {error}", err=True)
        raise typer.Exit(1) from None
    except KeyboardInterrupt:
        typer.echo("Interrupted.", err=True)
        raise typer.Exit(130) from None
    finally:
        signal.signal(signal.SIGTERM, handler)
