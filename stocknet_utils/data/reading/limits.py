"""The largest input that is read."""

from stocknet_utils.common.errors import InputError

MAX_STOCKS = 10_000
MAX_DATES = 40_000  # daily factors go back to 1926
MAX_CELLS = 60_000_000  # stocks times dates: 5,000 stocks on every calendar day of 30 years
MAX_WORKBOOK_BYTES = 200_000_000  # a workbook cannot be streamed
MAX_FRAME_BYTES = 2_000_000_000  # Stata and Feather files are read whole too
MAX_UNZIPPED_BYTES = 10_000_000_000
MAX_TABLE_ROWS = 500_000  # of a list of stocks


def check_size(source: str, *, n_stocks: int = 0, n_dates: int = 0, n_cells: int = 0) -> None:
    """Refuse an input past the limits. Counts that are not yet known are left out."""
    for count, limit, unit in (
        (n_stocks, MAX_STOCKS, "stocks"),
        (n_dates, MAX_DATES, "dates"),
        (max(n_cells, n_stocks * n_dates), MAX_CELLS, "prices (stocks times dates)"),
    ):
        if count > limit:
            raise InputError(
                f"{source} is too large: at least {count:,} {unit}, and the limit is {limit:,}. "
                "Keep fewer stocks or a shorter period, with at most one price a stock and day."
            )
