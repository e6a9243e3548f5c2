"""How the days of a memory lie to those that a query names, and to today."""

import numpy as np

from compartmentd.recall.arrays import Floats, Ints
from compartmentd.recall.storage.dates import NO_DAY
from compartmentd.recall.storage.table import Table
from compartmentd.recall.text.days import Period

# People tell of an event in the days after it, and less often of a plan in the days before.
DAYS_BEFORE, DAYS_AFTER = 3, 10
LONG_DAYS, LONG_PERIOD_WEIGHT = 31, 0.3
ROUTINE_WEIGHT = 0.5
NEVER = 100_000  # days


def learned_in(table: Table, slots: Ints, periods: list[Period]) -> Floats:
    """1 if it was learned inside one of the periods, and falling off outside them."""
    days, near = table.discovered.values[slots], np.zeros(len(slots))
    for first, last in periods:
        distances = np.maximum(np.maximum((first - days) / DAYS_BEFORE, (days - last) / DAYS_AFTER), 0)
        near = np.maximum(near, np.exp(-distances) * (1 if last - first <= LONG_DAYS else LONG_PERIOD_WEIGHT))
    return np.where(table.from_pack.values[slots], 0, near)


def names_day_in(table: Table, slots: Ints, periods: list[Period]) -> Floats:
    """1 if its text names a day inside one of the periods. A weekly routine, or a whole month, counts for less."""
    near, dated = np.zeros(len(slots)), table.dates.dated.values[slots].nonzero()[0]
    for first, last in periods if len(dated) else ():
        named, weekly = table.dates.periods(slots[dated], first)
        starts, ends = named[..., 0], named[..., 1]
        apart = np.maximum(np.maximum(first - ends, starts - last), 0)
        inside = np.sqrt(np.minimum((last - first + 1) / (ends - starts + 1), 1))
        weights = np.where(weekly, ROUTINE_WEIGHT / (last - first + 1), inside) * 0.3 ** np.minimum(apart, 30)
        near[dated] = np.maximum(near[dated], weights.max(axis=1))
    return near


def days_until(table: Table, slots: Ints, today: int) -> Ints:
    """To the next day that its text names, routines aside. Negative if all have passed; `NEVER` if it has none."""
    until, dated = np.full(len(slots), NEVER), table.dates.dated.values[slots].nonzero()[0]
    if len(dated):
        named, weekly = table.dates.periods(slots[dated], today)
        starts, ends = named[..., 0] - today, named[..., 1] - today
        exact = (named[..., 0] != NO_DAY) & ~weekly & (ends - starts <= LONG_DAYS)
        ahead = np.where(exact & (ends >= 0), np.maximum(starts, 0), NEVER).min(axis=1)
        behind = np.where(exact & (ends < 0), ends, -NEVER).max(axis=1)
        until[dated] = np.where((ahead == NEVER) & (behind > -NEVER), behind, ahead)
    return until
