from contextlib import suppress
from datetime import UTC, date
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given
from hypothesis import strategies as st

from compartmentd.memory import times
from compartmentd.rpc.errors import InvalidInput

SPELLINGS = [
    "%Y-%m-%d",
    "%Y/%m/%d",
    "%Y%m%d",
    "%d %B %Y",
    "%b %d, %Y",
    "%d-%b-%Y",
    "%Y年%m月%d日",
    "%Y-%m-%dT10:30:00Z",
]
DAYS = st.dates(date(1971, 1, 1), date(2200, 1, 1))


@given(DAYS, st.sampled_from([*SPELLINGS, "%Y-%m-%d 9:05 PM", " %Y.%m.%d "]), st.sampled_from([str.upper, str.lower]))
def test_a_day_is_the_same_in_every_unambiguous_spelling(day, spelling, case):
    assert times.day("day", case(day.strftime(spelling)), UTC) == day


@given(DAYS, st.sampled_from(["%d/%m/%Y", "%m/%d/%Y"]))
def test_day_and_month_are_never_guessed(day, spelling):
    if day.day > 12 or day.day == day.month:
        assert times.day("day", day.strftime(spelling), UTC) == day
    else:
        with pytest.raises(InvalidInput, match="could be"):
            times.day("day", day.strftime(spelling), UTC)


@pytest.mark.parametrize(
    ("given", "last"),
    [(0, "2028-01-31"), ("14", "2028-02-14"), ("2W", "2028-02-14"), ("1m", "2028-02-29"), ("1 year", "2029-01-31")],
)
def test_a_duration_counts_calendar_days_and_months(given, last):
    assert times.last_day("expires", given, date(2028, 1, 31), UTC).isoformat() == last


def test_a_day_spans_its_own_length_when_the_clocks_change():
    first, last = times.span("day", "2026-03-29", ZoneInfo("Europe/Berlin"))
    assert round(last - first) == 23 * 3600


@given(st.text("0123456789-+:./ TZdwmy", max_size=26) | st.floats() | st.integers(-(2**63), 2**64))
def test_anything_else_is_refused_by_name(moment):
    for read in (lambda: times.span("x", moment, UTC), lambda: times.last_day("x", moment, date.today(), UTC)):
        with suppress(InvalidInput):
            assert read()
