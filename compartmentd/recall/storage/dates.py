"""The days that each slot's text names, read against the day on which it was learned."""

import calendar
from datetime import date, timedelta
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from compartmentd.recall.arrays import Bools, Column, Ints
from compartmentd.recall.model.features import DETAILS, MOST_MENTIONS
from compartmentd.recall.model.traits import CERTAIN, Says
from compartmentd.recall.text.days import LEAP_YEAR, Form, Mention, Period

# A day that recurs is kept as a small number: the day of a leap year, or `WEEKLY` plus the weekday.
WEEKLY, RECURRING = 367, 374
NO_DAY = 0


class Dates:
    def __init__(self) -> None:
        self.dated = Column(np.bool_)
        self._periods = Column(np.int32, MOST_MENTIONS, 2)
        self._details: dict[int, bytes] = {}

    def extend(self, details: NDArray[np.void], discovered: Ints, wanted: Bools) -> None:
        start, dated = len(self.dated), (details["forms"][:, 0] > 0) & wanted
        self.dated.extend(dated)
        self._periods.extend(np.zeros((len(details), MOST_MENTIONS, 2), np.int32))
        for at in dated.nonzero()[0].tolist():
            self._details[start + at] = details[at].tobytes()
            self.update(start + at, int(discovered[at]))

    def update(self, slot: int, discovered: int) -> None:
        if slot in self._details:
            details = np.frombuffer(self._details[slot], DETAILS)
            traits, forms, numbers = (details[name][0] for name in ("traits", "forms", "numbers"))
            plan, log, said = int(traits[Says.PLAN]), int(traits[Says.LOG]), date.fromordinal(discovered)
            named = map(Mention, forms.tolist(), numbers.tolist(), strict=True)
            self._periods.values[slot] = [_meant(mention, said, plan, log) for mention in named]

    def remove(self, slot: int) -> None:
        self._details.pop(slot, None)
        self.dated.values[slot], self._periods.values[slot] = False, NO_DAY

    def periods(self, slots: Ints, since: int) -> tuple[Ints, Bools]:
        """Each mention's first and last day, and whether it is weekly. What recurs gives its next day from `since`."""
        periods = self._periods.values[slots]
        weekly = (periods[..., 0] >= WEEKLY) & (periods[..., 0] < RECURRING)
        return np.where(periods < RECURRING, _next_days(since).take(periods, mode="clip"), periods), weekly


def _meant(mention: Mention, said: date, plan: int, log: int) -> Period:
    """A plan lies ahead and a report behind. Any other text with no year tells of a birthday or a routine."""
    if mention.is_open and plan + log < CERTAIN / 2:
        if mention.form == Form.WEEKDAY:
            return (WEEKLY + mention.number,) * 2
        if mention.form == Form.DATE and (days := mention.periods(date(LEAP_YEAR, 1, 1))) and mention.number % 100:
            return (max(days)[0] - date(LEAP_YEAR - 1, 12, 31).toordinal(),) * 2
    periods, today = mention.periods(said) if mention.form else [], said.toordinal()
    fitting = [each for each in periods if (each[1] >= today if plan >= log else each[0] <= today)]
    return next(iter(fitting + periods), (NO_DAY, NO_DAY))


@lru_cache(16)
def _next_days(since: int) -> Ints:
    days = np.zeros(RECURRING, np.int32)
    first = date.fromordinal(min(max(since, 1), date.max.toordinal() - 366))
    for day in (first + timedelta(ahead) for ahead in range(365, -1, -1)):
        number = day.replace(year=LEAP_YEAR).timetuple().tm_yday
        days[number] = days[WEEKLY + day.weekday()] = day.toordinal()
        if (day.month, day.day) == (2, 28) and not calendar.isleap(day.year):
            days[number + 1] = day.toordinal()
    return days
