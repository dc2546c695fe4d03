"""What a notebook calls to get its parameters and data, and to show and save its results.

Each output carries ``metadata["stocknet"]["kind"]`` (``source``, ``figure``, ``caption``,
``table``, ``needs``, ``headline``, ``explorer``, ``score``, ``unsolved`` or ``private``), from
which the site and slides are made.
"""

import base64
import re
from collections.abc import Callable, Mapping, MutableMapping
from functools import cached_property
from inspect import cleandoc
from numbers import Integral, Real
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

import matplotlib.pyplot as plt
import networkx as nx
import numpy as np
import pandas as pd
from IPython.display import display
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from stocknet_utils.chapters import scorecard
from stocknet_utils.chapters.answers import hint, is_right
from stocknet_utils.chapters.contents import book_root, chapter_numbers, read_yaml
from stocknet_utils.chapters.factor_choice import FactorChoice, choose_factors
from stocknet_utils.chapters.outputs import as_html, plain, table_html, write_csv
from stocknet_utils.chapters.pictures import page_width, render_figure
from stocknet_utils.chapters.privacy import blur_rows, is_private
from stocknet_utils.chapters.setup import DataNeed, read_parameters
from stocknet_utils.chapters.slide_views import slide_views
from stocknet_utils.common.errors import InputError
from stocknet_utils.common.parallel import use_scheduler
from stocknet_utils.data.panel import DEFAULT_ROWS, History, Panel, load, load_history
from stocknet_utils.networks.graphml import write_graphml
from stocknet_utils.networks.signed import SignedNetwork
from stocknet_utils.plots.style import use_style

if TYPE_CHECKING:
    from stocknet_utils.explorers.page import Explorer


class Chapter:
    """One run of one notebook.

    Parameters
    ----------
    name : str
        The notebook's name without its number. ``_toc.yml`` gives the number of that name.
    namespace : mapping
        The notebook's ``globals()``, which hold its parameters.
    papers : {"asx", "sp500"}
        The market that the chapter takes from the papers' data.
    year : int, optional
        The one year of that market that :attr:`panel` holds.
    history : bool
        Whether it works on :attr:`history`, and not on :attr:`panel`.
    raw : bool
        Whether :attr:`panel` keeps the factors that the parameter ``factors`` names, because the
        chapter passes :attr:`factors` on itself. A history always keeps them.

    Attributes
    ----------
    params : Parameters
        The checked parameters, by name.
    on_papers_data : bool
        Whether the data are those on which the chapter's paper was written.
    """

    def __init__(
        self,
        name: str,
        namespace: MutableMapping[str, Any],
        *,
        papers: Literal["asx", "sp500"] = "asx",
        year: int | None = None,
        history: bool = False,
        raw: bool = False,
    ) -> None:
        self.name = name
        self.params = read_parameters(namespace)
        need = DataNeed(papers, year, history)
        self._options = need.options(self.params)
        self._window = DataNeed(papers, year).options(self.params)
        self._removes_factors = self.params.factors is not None and not (raw or history)
        same_data = need.papers_data.items() <= self._options.items()
        self.on_papers_data = same_data and not self._removes_factors
        self._number = chapter_numbers(read_yaml(book_root() / "_toc.yml")).get(name)
        self._numbered: dict[str, list[str]] = {"Figure": [], "Table": [], "Explorer": []}
        self._scores: dict[str, pd.DataFrame] = {}
        self._recorded: dict[str, float | None] = {}
        use_style()
        use_scheduler(self.params.scheduler)
        self._data = self.history if history else self.panel
        self._say_source(self._data)

    @cached_property
    def panel(self) -> Panel:
        """The checked window that a chapter with one network analyses."""
        return self._prepared(load(**self._window, last_rows=DEFAULT_ROWS))

    @cached_property
    def factors(self) -> FactorChoice:
        """What the parameter ``factors`` names; by default, the market."""
        return choose_factors(self.params, self._data)

    @cached_property
    def history(self) -> History:
        """All the rows between ``start`` and ``end``, with stocks that enter and leave."""
        return load_history(**self._options)

    def following(self) -> Panel | None:
        """The period after :attr:`panel`; where there is none, the one before; else ``None``."""
        dates = self.panel.prices.index
        day = pd.Timedelta(days=1)
        span = dates[-1] - dates[0] + 3 * day
        for first in (dates[-1] + day, dates[0] - day - span):
            period: dict[str, Any] = {"start": first, "end": first + span}
            try:
                other = self._prepared(load(**self._options | period))
            except InputError:
                continue  # no rows or factors there, or moves that lack an answer
            if len(other.prices) >= len(dates) / 2:
                return other
        return None

    def say(self, markdown: str) -> None:
        """Show computed prose. Wrap each ticker, name and label in :func:`plain`."""
        if re.search(r"\n {4}", markdown) and not re.search(r"\n {0,3}\S", markdown):
            markdown = cleandoc(
                markdown
            )  # indented with its code, which Markdown would take it for
        display({"text/markdown": markdown}, raw=True)

    def needs(self, markdown: str) -> None:
        """Say in one line what a section lacks on this data."""
        _show("needs", {"text/markdown": f"*Not computed on this data.* {markdown}"})

    def headline(self, markdown: str) -> None:
        """Record the chapter's finding for the front page."""
        _show("headline", {"text/html": ""}, text=markdown)

    def record(self, named: Mapping[str, Any] | None = None, /, **figures: Any) -> None:
        """Save the main figures as ``figures.csv``, which ``stocknet sweep`` collects.

        Give numbers, or ``None`` or NaN where the data lack one, under names that are true at any
        parameters. Yes and no count as 1 and 0. A second call adds to the first. A sweep draws
        ``"NAME, by chance"`` in the panel of ``"NAME"``.
        """
        for name, value in (dict({} if named is None else named) | figures).items():
            self._recorded[str(name)] = _number(name, value)
        values = pd.Series(self._recorded, dtype=object)  # so that counts stay whole
        self.save(values.rename_axis("figure").to_frame("value"), "figures")

    def figure(
        self,
        figure: Figure,
        name: str,
        *,
        caption: str,
        alt: str,
        slide: Callable[[Axes], Any] | None = None,
    ) -> None:
        """Show a figure with its number and caption, and save it as PDF.

        Where its labels cannot fit a slide, ``slide(ax)`` draws a simpler figure for the deck.
        """
        blur_rows(figure, self._data.prices.index)
        png = render_figure(figure, self._result(f"{name}.pdf"))
        plt.close(figure)
        label = self._label("Figure", name)
        width = page_width(figure)
        # This may draw it again, which only a chapter that is being built has any use for.
        slides = slide_views(figure, slide) if self._number and self.params.results else None
        display(
            {"image/png": base64.b64encode(png).decode(), "text/plain": alt},
            metadata={
                "image/png": {"width": width, "alt": alt},
                "stocknet": {
                    "kind": "figure",
                    "name": name,
                    "file": f"{name}.pdf",
                    "label": label,
                    "caption": caption,
                    "alt": alt,
                    "slides": slides,
                },
            },
            raw=True,
        )
        _show("caption", {"text/html": f"<p><b>{label}.</b> {as_html(caption)}</p>"})

    def explorer(self, explorer: "Explorer", name: str, *, caption: str) -> None:
        """Show an interactive view with its number and caption, and save it as a page.

        The PDF and the slides show its still picture, so the caption must suit both.
        """
        if path := self._result(f"{name}.html"):
            explorer.save(path)
        label = self._label("Explorer", name)
        figure = (
            f'<figure class="chapter-figure" style="margin-inline: 0">{explorer.to_html()}'
            f'<figcaption><p><b class="caption-number">{label}.</b> {as_html(caption)}</p>'
            "</figcaption></figure>"
        )
        bundle = {"text/html": figure, "text/plain": explorer.alt}
        _show("explorer", bundle, name=name, file=f"{name}.html", label=label, caption=caption)

    def table(
        self,
        frame: pd.DataFrame,
        name: str,
        *,
        caption: str,
        formats: Mapping[Any, str] | str = "",
        rows: int = 15,
    ) -> None:
        """Show the first ``rows`` of a table with its number and caption, and save it all."""
        self.save(frame, name)
        if len(frame) > rows:
            caption += f" The first {rows} of {len(frame):,} rows."
        self._show_table(frame.head(rows), name, caption, formats, file=f"{name}.csv")

    def save(self, result: pd.DataFrame | nx.Graph | SignedNetwork, name: str) -> None:
        """Save a table as CSV or a graph as GraphML, where ``results`` names a folder.

        A table that could give the prices away is left out of the site's downloads.
        """
        if isinstance(result, nx.Graph | SignedNetwork):
            if path := self._result(f"{name}.graphml"):
                write_graphml(result, path, self._data)
        elif path := self._result(f"{name}.csv"):
            write_csv(result, path)
            if is_private(result, self._data.prices.index):
                _show("private", {"text/html": ""}, name=path.name)

    def score(self, ours: Mapping[str, float | None], *, comparable: bool = True) -> None:
        """Show published figures beside ours, and record them for the scorecard.

        That needs the paper's data and, by ``comparable``, its recipe. On anything else our
        figures mean something different, so one line stands in their place.
        """
        if not (comparable and self.on_papers_data):
            self.needs(
                "The paper's figures hold for its own market and settings, so none is set beside "
                "ours. `--data papers` with no other parameter makes the comparison."
            )
            return
        rows = scorecard.compare(ours)
        name = next(iter(ours))
        self._scores[name] = rows
        self.save(pd.concat(self._scores.values(), ignore_index=True), "scorecard")
        caption = "The paper's figures beside ours."
        self._show_table(scorecard.for_reading(rows), name, caption, "", file="scorecard.csv")
        _show("score", {"text/html": ""}, claims=" ".join(ours))

    def check(self, answer: Any, expected: Any, *, tolerance: float = 0.005) -> None:
        """Say whether an exercise's answer is right; numbers may be off by ``tolerance``.

        A wrong answer gets a hint, and stops no run. A build refuses one only if it is the
        notebook's own solution.
        """
        if answer is Ellipsis:
            _show("unsolved", {"text/markdown": "No answer yet: replace the `...` above."})
        elif not is_right(answer, expected, tolerance):
            _show("unsolved", {"text/markdown": f"✗ Not yet. {hint(answer, expected, tolerance)}"})
        else:
            self.say("✓ Right.")

    def _prepared(self, panel: Panel) -> Panel:
        if not self._removes_factors:
            return panel
        return choose_factors(self.params, panel).removed_from(panel)

    def _say_source(self, data: Panel | History) -> None:
        dates, n_stocks = data.prices.index, data.prices.notna().any().sum()
        text = f"**Data on this page:** {plain(data.title)}; {n_stocks:,} stocks"
        text += f" over {len(dates):,} {data.period}s"
        if data.dated:
            text += f", {dates[0]:%Y-%m-%d} to {dates[-1]:%Y-%m-%d}"
        text += "."
        whole = self._options["start"] is None and self._options["end"] is None
        cut = isinstance(data, Panel) and len(dates) == DEFAULT_ROWS and data.source != "asx"
        if whole and cut:
            text += f" These are the last {DEFAULT_ROWS} rows; `start` and `end` choose others."
        if data.source == "simulated":
            text += " No real company is in it: `stocknet build --data papers` uses real prices."
        if self._removes_factors:
            text += f" **Factors removed:** {plain(self.factors.words)}. The returns on this page"
            text += " are what is left, and the prices are rebuilt from those returns."
        elif self.params.factors is not None:
            text += f" **Factors:** {plain(self.factors.words)}."
        _show("source", {"text/markdown": text})

    def _show_table(
        self,
        frame: pd.DataFrame,
        name: str,
        caption: str,
        formats: Mapping[Any, str] | str,
        *,
        file: str,
    ) -> None:
        label = self._label("Table", name)
        heading = f"{label}. {caption}"
        text = f"{heading}\n{frame.to_string()}"
        bundle = {"text/html": table_html(frame, heading, formats), "text/plain": text}
        _show("table", bundle, name=name, file=file, label=label, caption=caption)

    def _label(self, kind: str, name: str) -> str:
        """Such as "Figure 3.2"; a cell that is run again keeps its number."""
        names = self._numbered[kind]
        if name not in names:
            names.append(name)
        prefix = f"{self._number}." if self._number else ""
        return f"{kind} {prefix}{names.index(name) + 1}"

    def _result(self, file_name: str) -> Path | None:
        if self.params.results is None:
            return None
        folder = Path(self.params.results, self.name)
        folder.mkdir(parents=True, exist_ok=True)
        return folder / file_name


def _show(kind: str, bundle: dict[str, str], **details: str) -> None:
    display(bundle, metadata={"stocknet": {"kind": kind, **details}}, raw=True)


def _number(name: str, value: Any) -> float | None:
    if isinstance(value, Integral | np.bool_):
        return int(value)
    if value is None or value is pd.NA:
        return None
    if not isinstance(value, Real):
        raise InputError(f"the figure {name!r} must be a number, not {type(value).__name__}")
    return float(value) if np.isfinite(float(value)) else None
