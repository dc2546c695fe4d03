"""Dates in any usual spelling, with the order of day and month decided once for all of them."""

import calendar
import re
from collections.abc import Callable, Sequence
from datetime import date, datetime, timedelta
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from stocknet_utils.common.errors import InputError
from stocknet_utils.data.reading.names import fold

DATE_ORDERS = ("day-first", "month-first")
_MONTH_NAMES = """jan january januar jän janv janvier ene enero gen
    feb february februar févr fév février febrero fev
    mar march mär märz mrz mars marzo mrt
    apr april avr avril abr abril
    may mai mayo mag mei
    jun june juni juin junio giu
    jul july juli juil juillet julio lug
    aug august août ago agosto
    sep sept september septembre septiembre set
    oct october okt oktober octobre octubre ott out
    nov november novembre noviembre
    dec december dez dezember déc décembre dic diciembre"""
_MONTHS = {
    name: month for month, line in enumerate(_MONTH_NAMES.splitlines(), 1) for name in line.split()
}
_DECORATION = re.compile(
    r"[t ,_]+\d{1,2}:\d\d.*$"  # time and zone: the date counts as written
    r"|^(mon|tue|wed|thu|fri|sat|sun)[a-z]*|(?<=\d)(st|nd|rd|th)\b|\bde\b|^[x'](?=\d{4})"
)
_NUMBER = re.compile(r"[-+]?\d*([.,]\d*)?")
_LATE_IN_UTC = re.compile(r"[T ]([12]\d:(?:00|15|30))(?::00[.0]*)? ?(?:Z|UTC|GMT|\+00:?0*)$")
_IN_NAME = re.compile(
    r"(?<!\d)(\d{8}|\d{6}|\d{2,4}([-_.])\d\d\2\d{2,4}|\d\d[-_ ]?[A-Za-z]{3}[-_ ]?\d{2,4})(?!\d)"
)
_FIRST_SERIAL, _LAST_SERIAL = 25_569, 60_000  # from 1970; below lie R's and Stata's day counts


class _Spelt(NamedTuple):
    """A date's parts. If `either_way`, day and month are as written and may be the other way."""

    year: int
    month: int
    day: int  # -1 for a whole month
    either_way: bool = False
    note: str = ""
    short_year: bool = False


def _year(digits: str) -> int:
    return int(digits) + (0 if len(digits) == 4 else 2000 if int(digits) < 50 else 1900)


def _unix_time(text: str) -> datetime | None:
    """Seconds since 1970, or their thousandths, millionths or billionths."""
    found = re.fullmatch(r"(\d{9,10})(?:\d{3}){0,3}", text)
    return datetime(1970, 1, 1) + timedelta(seconds=int(found[1])) if found else None


def _from_number(text: str) -> _Spelt | None:
    if found := re.fullmatch(r"((?:19|20)\d\d)(0[1-9]|1[0-2])([0-3]\d)?(?:[.,]0+)?", text):
        return _Spelt(int(found[1]), int(found[2]), int(found[3] or -1))
    whole = re.split("[.,]", text)[0]
    if len(whole) == 5 and _FIRST_SERIAL <= int(whole) <= _LAST_SERIAL:
        day = date(1899, 12, 30) + timedelta(int(whole))
        return _Spelt(day.year, day.month, day.day, note="Dates are spreadsheet serial numbers.")
    if moment := _unix_time(whole):
        return _Spelt(*moment.timetuple()[:3], note="Dates are Unix times, taken in UTC.")
    return None


@lru_cache(maxsize=1 << 15)
def _spelt(text: str) -> _Spelt | None:
    text = _DECORATION.sub("", fold(text)).strip(" ,")
    if _NUMBER.fullmatch(text):
        return _from_number(text)
    text = re.sub(r"[年月日년월일]|(?<=^\d{4})m(?=\d)", "-", text)
    parts = re.findall(r"\d+|[^\W\d_]+", text)
    shape = "".join(
        "M" if part in _MONTHS else {1: "n", 2: "n", 4: "Y"}.get(len(part) * part.isdecimal(), "?")
        for part in parts
    )
    if shape == "Mn" and "-" in text:  # Mar-23, as a spreadsheet shows a month
        return _Spelt(_year(parts[1]), _MONTHS[parts[0]], -1)
    orders = {"Ynn": "ymd", "YMn": "ymd", "Yn": "ym", "YM": "ym", "nY": "my", "MY": "my"}
    orders |= {"nMY": "dmy", "nMn": "dmy", "MnY": "mdy", "Mnn": "mdy", "nnY": "dmy", "nnn": "dmy"}
    if shape not in orders or (
        len(shape) == 2 and "M" not in shape and not re.search("[-/]", text)
    ):
        return None
    part = dict(zip(orders[shape], parts, strict=True))
    month = _MONTHS.get(part["m"]) or int(part["m"])
    if ":" in text or (len(shape) == 2 and month > 12):
        return None
    day, either_way = int(part.get("d", -1)), shape in ("nnY", "nnn")
    return _Spelt(_year(part["y"]), month, day, either_way, short_year=shape == "nnn")


def is_date(cell: str, *, bare_numbers: bool = False) -> bool:
    """Whether a cell is spelt like a date. Serial numbers and 202303 count only if asked for."""
    if _NUMBER.fullmatch(cell) and not bare_numbers and not (len(cell) == 8 and cell.isdigit()):
        return False
    return len(cell) < 60 and _spelt(cell) is not None


def _day(year: int, month: int, day: int) -> date | None:
    try:
        return date(year, month, calendar.monthrange(year, month)[1] if day == -1 else day)
    except ValueError:
        return None


def _read(spelt: _Spelt, order: str) -> date | None:
    if spelt.either_way and order == "month-first":
        return _day(spelt.year, spelt.day, spelt.month)
    if spelt.either_way and order == "year-first":
        return _day(_year(f"{spelt.day:02}"), spelt.month, spelt.year % 100)
    return _day(spelt.year, spelt.month, spelt.day)


def _in_sequence(days: Sequence[date | None]) -> bool:
    known = [day for day in days if day]
    return len(known) == len(days) and known in (sorted(known), sorted(known, reverse=True))


def _decide_order(open_dates: dict[int, _Spelt], quote: Callable[[int], str]) -> str:
    readings = {
        order: [_read(spelt, order) for spelt in open_dates.values()]
        for order in (*DATE_ORDERS, "year-first")
    }
    in_sequence = [order for order, days in readings.items() if _in_sequence(days)]
    if in_sequence == ["year-first"] and sum(s.short_year for s in open_dates.values()) > 20:
        raise InputError(
            f"{quote(next(iter(open_dates)))} seems to start with a two-digit year. Write years "
            "with four digits, or give --date-order day-first or --date-order month-first."
        )
    pairs = list(zip(open_dates, readings["day-first"], readings["month-first"], strict=True))
    day_first = [index for index, first, second in pairs if first and not second]
    month_first = [index for index, first, second in pairs if second and not first]
    if day_first and month_first:
        raise InputError(
            f"{quote(day_first[0])} has the day first, but {quote(month_first[0])} has the month "
            "first. Write all dates in one way."
        )
    differing = [index for index, first, second in pairs if first != second]
    if differing and not day_first and not month_first:
        raise InputError(
            f"{quote(differing[0])} reads both day first and month first, and no other date "
            "settles it. Give --date-order day-first or --date-order month-first."
        )
    return "month-first" if month_first else "day-first"


def parse_dates(
    texts: Sequence[str], order: str | None, place: Callable[[int], str]
) -> tuple[np.ndarray, list[str]]:
    """Days (NaT where a text is no date at all), and notes. `place` says where a text stands."""

    def quote(index: int) -> str:
        return f"{place(index)}: {texts[index]!r}"

    dates = {index: spelt for index, text in enumerate(texts) if (spelt := _spelt(text))}
    open_dates = {index: spelt for index, spelt in dates.items() if spelt.either_way}
    notes = sorted({spelt.note for spelt in dates.values()} - {""})
    if any(spelt.day == -1 for spelt in dates.values()):
        notes.append("Dates name months; each was put on the month's last day.")
    order = order or _decide_order(open_dates, quote)
    if open_dates:
        notes.append(f"Dates were read {order.replace('-', ' ')}.")
        fixed = [spelt for spelt in dates.values() if not spelt.either_way]
        left_as_text = all(max(spelt.day, spelt.month) > 12 for spelt in open_dates.values())
        if len(fixed) > 1 and left_as_text and all(spelt.day <= 12 for spelt in fixed):
            raise InputError(
                f"{quote(next(iter(open_dates)))} is text, while days up to the 12th became true "
                "dates: a spreadsheet has probably swapped their day and month. Use the original."
            )
    days = np.full(len(texts), "NaT", "datetime64[D]")
    for index, spelt in dates.items():
        day = _read(spelt, order)
        if day is None or not 1700 <= day.year <= 2200:
            how = f" when read {order} (see --date-order)" if spelt.either_way else ""
            raise InputError(f"{quote(index)} is not a possible date{how}.")
        days[index] = day
    if (early := _midnights_in_utc(texts, days)).any():
        days[early] += np.timedelta64(1, "D")
        notes.append(
            "Dates fell on Sundays, as local midnights saved in UTC do, and moved a day on."
        )
    return days, notes


def _midnights_in_utc(texts: Sequence[str], days: np.ndarray) -> np.ndarray:
    """East of Greenwich, such stamps run from Sunday to Thursday, at a time after 10:00."""
    stamps = (f"{_unix_time(text)}Z" if text.isdigit() else text for text in texts)
    times = np.array([found[1] if (found := _LATE_IN_UTC.search(s)) else "" for s in stamps])
    sundays, fridays = (np.is_busday(days, weekmask=day) for day in ("Sun", "Fri"))
    early = np.zeros(len(days), bool)
    for time in set(times) - {""}:  # each apart: a close in New York is late in UTC too
        if 20 * fridays[times == time].sum() < (times == time).sum():
            early |= times == time
    return early & sundays[early].any()


def dates_in_names(stems: Sequence[str]) -> list[str]:
    """The date in each file's name, spelt for `parse_dates`; empty where there is none."""
    texts = [found[0] if (found := _IN_NAME.search(stem)) else "" for stem in stems]
    # Of six digits, the year is the pair at the end that changes less often.
    pairs = [(text[:2], text[4:]) for text in texts if len(text) == 6]
    if len({first for first, _ in pairs}) < len({last for _, last in pairs}):
        texts = [f"{_year(text[:2])}{text[2:]}" if len(text) == 6 else text for text in texts]

    def spell(text: str) -> str:
        if text.isdigit() and (len(text) == 6 or not is_date(text)):
            return f"{text[:2]}-{text[2:4]}-{_year(text[4:])}"
        return text

    return list(map(spell, texts))
