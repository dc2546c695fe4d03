"""Tables for a paper. They need the LaTeX packages booktabs and graphicx."""

import csv
import re
from collections.abc import Sequence
from pathlib import Path

from bs4 import BeautifulSoup

_MOST_ROWS = 40  # a float cannot break across pages
_NUMBER = re.compile(r"[-−+]?\d[\d,]*(\.\d+)?(e[-+]?\d+)?%?")
_ESCAPES = {
    **{sign: f"\\{sign}" for sign in "&%$#_{}"},
    **{sign: f"{{{sign}}}" for sign in "[]*"},  # the end of the row before would take them
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "−": "$-$",
    "–": "--",
    "≤": r"$\le$",
    "≥": r"$\ge$",
}


def escaped(text: str) -> str:
    r"""Any text, as LaTeX must get it to print it unchanged.

    Examples
    --------
    >>> print(escaped("S&P 5% a_b"))
    S\&P 5\% a\_b
    """
    return " ".join(text.split()).translate(str.maketrans(_ESCAPES))


def from_html(markup: str, name: str) -> str:
    """A table as the report shows it, with its caption but not its number."""
    table = BeautifulSoup(markup, "html.parser")
    rows = [[cell.get_text() for cell in row.select("th, td")] for row in table.select("tr")]
    caption = table.select("caption")[0].get_text().partition(". ")[2]
    return _table(rows, caption, name)


def from_csv(path: Path) -> str:
    """A table that the report only saves, with its decimals cut to three digits."""
    with path.open(encoding="utf-8-sig", newline="") as file:
        rows = [[_rounded(cell) for cell in row] for row in csv.reader(file)]
    caption = f"{path.stem.replace('-', ' ').capitalize()}."
    if len(rows) > _MOST_ROWS + 1:
        caption += f" The first {_MOST_ROWS} of {len(rows) - 1:,} rows."
    return _table(rows[: _MOST_ROWS + 1], caption, path.stem)


def _rounded(cell: str) -> str:
    if re.fullmatch(r"-?\d+\.\d{5,}(e[-+]\d+)?", cell):
        return format(float(cell), ".3g" if abs(float(cell)) < 100 else ".0f")
    return re.sub(r"^'(?=\s*[-=+@])", "", cell)  # the mark that keeps a spreadsheet off it


def _table(rows: Sequence[Sequence[str]], caption: str, name: str) -> str:
    heads, *body = rows
    numeric = [
        all(_NUMBER.fullmatch(row[place]) or row[place] in ("", "–") for row in body)
        for place in range(len(heads))
    ]

    def line(row: Sequence[str]) -> str:
        cells = (
            re.sub("^-", "−", cell) if is_number else cell
            for cell, is_number in zip(row, numeric, strict=True)
        )
        return " & ".join(map(escaped, cells)) + r" \\"

    lines = [
        r"\begin{table}",
        r"\centering",
        rf"\caption{{{escaped(caption)}}}",
        rf"\label{{tab:{re.sub(r'[^A-Za-z0-9]+', '-', name)}}}",
        r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%",
        rf"\begin{{tabular}}{{{''.join('r' if each else 'l' for each in numeric)}}}",
        *(r"\toprule", line(heads), r"\midrule", *map(line, body), r"\bottomrule"),
        r"\end{tabular}}",
        r"\end{table}",
    ]
    return "\n".join(lines) + "\n"
