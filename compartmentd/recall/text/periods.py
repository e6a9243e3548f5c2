"""Finds the days that a query names, to favour what was learned then."""

import calendar
import re
from contextlib import suppress
from datetime import date

import numpy as np

from compartmentd.recall.arrays import Floats, Ints
from compartmentd.recall.text.folding import unaccented
from compartmentd.recall.text.terms import WORD
from compartmentd.recall.text.vocabulary import MONTHS, RECENTLY

Period = tuple[int, int]  # the first and last day's ordinals

YEAR = r"(?P<year>(?:19|20)\d\d)(?!\d)"
MONTH = rf"(?P<month>{'|'.join(MONTHS)})\b"
SPELLINGS = [
    re.compile(pattern)
    for pattern in (
        rf"(?<!\d){YEAR}[-/年](?P<month>\d\d?)(?:[-/月](?P<day>\d\d?))?",
        rf"(?<!\d)(?P<day>\d\d?)\.(?P<month>\d\d?)\.{YEAR}",
        rf"(?<!\d)(?P<day>\d\d?)(?:st|nd|rd|th|er|\.)? (?:of |de )?{MONTH}(?:,? (?:de )?{YEAR})?",
        rf"\b{MONTH}\.? (?P<day>\d\d?)(?:st|nd|rd|th)?\b(?:,? ?{YEAR})?",
        rf"\b{MONTH},? (?:of |de )?{YEAR}",
        rf"\b(?:in|im|en|em|в) {MONTH}",
        rf"(?<![\w.-]){YEAR}",
    )
]
DIGIT = re.compile(r"\d")
RECENT = re.compile(rf"(?<![a-z])(?:{'|'.join(RECENTLY)})(?![a-z])")

# People tell of an event in the days after it, and less often of a plan in the days before.
DAYS_BEFORE, DAYS_AFTER = 3, 10
LONG_PERIOD_WEIGHT = 0.3


def period_in(query: str, today: date) -> Period | None:
    text = unaccented(query)
    for spelling in SPELLINGS if DIGIT.search(text) or not MONTHS.keys().isdisjoint(WORD.findall(text)) else ():
        if found := spelling.search(text):
            with suppress(ValueError):  # no such day, as in `2023-45`
                return _period(found.groupdict(), today)
    if found := RECENT.search(text):
        first, last = RECENTLY[found[0]]
        return today.toordinal() - first, today.toordinal() - last
    return None


def closeness(days: Ints, period: Period) -> Floats:
    """1 inside the period, and falling off outside it."""
    first, last = period
    distances = np.maximum((first - days) / DAYS_BEFORE, (days - last) / DAYS_AFTER)
    near: Floats = np.exp(-np.maximum(distances, 0)) * (1 if last - first <= 31 else LONG_PERIOD_WEIGHT)
    return near


def _period(named: dict[str, str | None], today: date) -> Period:
    year_name, month_name, day_name = named.get("year"), named.get("month"), named.get("day")
    year = int(year_name or today.year)
    if not month_name:
        return date(year, 1, 1).toordinal(), date(year, 12, 31).toordinal()
    month = MONTHS.get(month_name) or int(month_name)
    if not year_name and month > today.month:
        year -= 1
    first = date(year, month, int(day_name or 1)).toordinal()
    return first, first if day_name else first + calendar.monthrange(year, month)[1] - 1
