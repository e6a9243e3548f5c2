"""The days that a text names: dates, weekdays, and phrases such as "tomorrow" in any language of the table."""

import calendar
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from datetime import date, timedelta
from enum import IntEnum
from typing import NamedTuple

from compartmentd.recall.text.folding import unaccented
from compartmentd.recall.text.languages import MONTHS

Period = tuple[int, int]  # the first and last day's ordinals

_YEAR = r"(?P<year>(?:19|20)\d\d)(?!\d)"
_MONTH = r"(?P<month>[^\W\d]{3,}|[\u0900-\u0963]+)"
_START, _END = r"(?<![\d/.:-])", r"(?![\d/]|[.:-]\d)"
# In order of preference. A spelling with `either` may have the day and the month the other way round.
_SPELLINGS = [
    re.compile(pattern)
    for pattern in (
        rf"(?<!\d){_YEAR}[-/.](?P<month>\d\d?)[-/.](?P<day>\d\d?)(?!\d)",
        rf"(?<!\d)(?:{_YEAR} ?[年년] ?)?(?P<month>\d\d?) ?[月월](?: ?(?P<day>\d\d?) ?[日号號일])?",
        rf"{_START}(?P<day>\d\d?)(?:\.|(?P<either>[/-]))(?P<month>\d\d?)[./-]{_YEAR}",
        rf"(?:(?<!\d)(?P<day>\d\d?) )?thang (?P<month>\d\d?)(?!\d)(?:(?:,? nam |/|, ){_YEAR})?",
        rf"{_START}(?P<day>\d\d?)(?:st|nd|rd|th|er|o|\.)? (?:of |de )?{_MONTH}(?:\.?,? (?:del? )?{_YEAR})?",
        rf"\b{_MONTH}\.? (?:the )?(?P<day>\d\d?)(?:st|nd|rd|th)?\b{_END}(?:,? ?{_YEAR})?",
        rf"\b{_MONTH},? (?:of |de )?{_YEAR}",
        rf"{_START}{_YEAR}-(?P<month>\d\d){_END}",
        rf"{_START}\b(?P<day>\d\d?)(?P<either>/)(?P<month>\d\d?)\b{_END}",
        rf"{_START}\b(?P<day>\d\d?)\.(?P<month>\d\d?)\.(?!\w)",
    )
]
_MONTH_ALONE = re.compile(rf"\b(?:in|im|en|em|of|for|during|w|в) {_MONTH}")
_YEAR_ALONE = re.compile(rf"(?<![\w.-]){_YEAR}")
_DIGIT = re.compile(r"\d")
_SHIFT = re.compile(r"([a-z]+)([+-]?\d)")
LEAP_YEAR = 2000
FEW_DAYS = 4


class Form(IntEnum):
    DATE = 1  # `number` is yyyymmdd. The year, the day, or the month and the day may be zero
    EITHER = 2  # the same, but the day and the month may be the other way round
    WEEKDAY = 3  # Monday is 0
    # For these, `number` counts from the one in which the text was said.
    DAY = 4
    DAYS = 5
    WEEK = 6
    WEEKEND = 7
    MONTH = 8
    YEAR = 9


class Mention(NamedTuple):
    """A day or period as a text gives it. What it means depends on when the text was said."""

    form: int
    number: int

    @property
    def is_open(self) -> bool:
        """It names no year or week, so it may lie before or after the day on which it was said, or recur."""
        return self.form == Form.WEEKDAY or (self.form <= Form.EITHER and self.number < 10_000)

    def periods(self, said: date) -> list[Period]:
        """Each reading, the nearest first. An open one has the last before `said` and the first from then on."""
        found: list[Period] = []
        with suppress(ValueError, OverflowError):  # at the calendar's edge
            found += self._dates(said) if self.form <= Form.EITHER else _shifted(self.form, self.number, said)
        return sorted(found, key=lambda period: max(period[0] - said.toordinal(), said.toordinal() - period[1]))

    def _dates(self, said: date) -> Iterator[Period]:
        year, month, day = self.number // 10_000, self.number // 100 % 100, self.number % 100
        for each in {(month, day), (day, month)} if self.form == Form.EITHER else [(month, day)]:
            years = [year] if year else range(said.year - 1, said.year + 2)
            periods = [period for one in years if (period := _period(one, *each))]
            yield from [period for period in periods if period[1] < said.toordinal()][-1:]
            yield from [period for period in periods if period[1] >= said.toordinal()][:1]


def mentions(text: str, meanings: Iterable[str]) -> list[Mention]:
    """`meanings` are those of the text's phrases. Beside a date, a weekday adds nothing."""
    shifts = [found for meaning in meanings if (found := _SHIFT.fullmatch(meaning))]
    relative = [Mention(Form[found[1].upper()], int(found[2])) for found in shifts]
    dates = list(dict.fromkeys(_dates(text.lower() if re.search("[년월]", text) else unaccented(text))))
    exact = [each for each in dates if each.number % 100]
    return exact or dates + sorted(relative, key=lambda each: each.form == Form.WEEKDAY)


def _dates(text: str) -> Iterator[Mention]:
    has_digit = _DIGIT.search(text) is not None
    for spelling in (*_SPELLINGS, _MONTH_ALONE, _YEAR_ALONE) if has_digit else (_MONTH_ALONE,):
        for found in spelling.finditer(text):
            if mention := _date(found.groupdict()):
                text = text.replace(found[0], " ", 1)
                yield mention


def _date(parts: dict[str, str | None]) -> Mention | None:
    year, day, name = int(parts.get("year") or 0), int(parts.get("day") or 0), parts.get("month")
    month = 0 if name is None else int(name) if name.isdecimal() else MONTHS.get(name, 0)
    if name is not None and not month:
        return None
    if parts.get("either") and month > 12:
        month, day = day, month
    form = Form.EITHER if parts.get("either") and day <= 12 else Form.DATE
    return Mention(form, year * 10_000 + month * 100 + day) if _period(year or LEAP_YEAR, month, day) else None


def _period(year: int, month: int, day: int) -> Period | None:
    try:
        first = date(year, month or 1, day or 1).toordinal()
    except ValueError:
        return None
    if not month:
        return first, date(year, 12, 31).toordinal()
    return first, first if day else first + calendar.monthrange(year, month)[1] - 1


def _shifted(form: int, count: int, said: date) -> Iterator[Period]:
    today = said.toordinal()
    monday = (said + timedelta(7 * count - said.weekday())).toordinal()
    year, month = divmod(said.year * 12 + said.month - 1 + count, 12)
    match form:
        case Form.WEEKDAY:
            coming = today + (count - said.weekday()) % 7
            yield from ((coming, coming), (coming - 7, coming - 7))
        case Form.DAY:
            yield today + count, today + count
        case Form.DAYS:
            yield today + count * FEW_DAYS, today + (count + 1) * FEW_DAYS
        case Form.WEEK:
            yield monday, monday + 6
        case Form.WEEKEND:
            yield monday + 5, monday + 6
        case _:
            yield from filter(
                None, [_period(year, month + 1, 0) if form == Form.MONTH else _period(said.year + count, 0, 0)]
            )
