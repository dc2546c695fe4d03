"""The headings that the user names with ``--column``, and the advice to name one."""

from collections.abc import Mapping
from dataclasses import replace

from stocknet_utils.common.errors import InputError
from stocknet_utils.common.wording import listed
from stocknet_utils.data.reading import names
from stocknet_utils.data.reading.grid import Grid, NoTableError
from stocknet_utils.data.reading.numbers import is_number

ROLES = tuple(dict.fromkeys(names.PRICE_ROLES + names.STOCK_ROLES))


class NoHeadingError(NoTableError):
    """A table lacks a heading that the user named, or has something else under it."""


def checked_columns(columns: Mapping[str, str] | None) -> dict[str, str]:
    """Headings by role, with each role in its own spelling."""
    if not isinstance(columns, Mapping | None):
        raise InputError('columns must give a heading by role, such as {"price": "Close"}.')
    roles = {names.key(role): role for role in ROLES}
    checked = {roles.get(names.key(str(r)), r): str(name) for r, name in (columns or {}).items()}
    if unknown := [role for role in checked if role not in ROLES]:
        raise InputError(f"--column has no role {unknown[0]!r}. Choose from {', '.join(ROLES)}.")
    return checked


def mark_columns(grid: Grid, columns: Mapping[str, str], roles: tuple[str, ...]) -> Grid:
    """Respell the named headings, so that each wins its role wherever names are looked up."""
    for role in (role for role in roles if role in columns):
        cells, heading = {cell for row in grid.head for cell in row}, names.clean(columns[role])
        alike = {cell for cell in cells if names.key(cell) == names.key(heading) != ""}
        if not (found := cells & {heading} or alike):
            raise NoHeadingError(
                f"{grid.name} has no heading {heading!r} for --column {role}. {headings(grid)}"
            )
        head = [[names.given(role, c) if c in found else c for c in row] for row in grid.head]
        grid = replace(grid, head=head)
    return grid


def headings(grid: Grid) -> str:
    """List the row that is likeliest to be the header: the first with most words."""
    words = [[cell for cell in row if cell and not is_number(cell)] for row in grid.head[:20]]
    header = dict.fromkeys(names.written(cell) for cell in max([*words, []], key=len))
    return f"Its headings are {listed(map(repr, header), 20)}." if header else "It has no headings."


def advice(grid: Grid, *roles: str) -> str:
    """List the headings, and show how to name the right ones."""
    options = " and ".join(f"--column {role} HEADING" for role in roles)
    return f"{headings(grid)} Name the right one with {options}."
