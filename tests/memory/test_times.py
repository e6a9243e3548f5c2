from contextlib import suppress
from datetime import UTC, date
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given
from hypothesis import strategies as st

from compartmentd.errors import InvalidInput
from compartmentd.memory import times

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


@given(DAYS, st.sampled_from([int, float]))
def test_a_day_may_be_a_number(day, number):
    digits = number(day.strftime("%Y%m%d"))
    assert times.day("day", digits, UTC) == times.last_day("day", digits, day, UTC) == day
    assert times.span("day", digits, UTC) == times.span("day", day.isoformat(), UTC)


@pytest.mark.parametrize("month", ["2026.05", 2026.05, "202605", 202605, 202605.0, "2026/5"])
def test_a_month_is_taken_whole_and_is_no_day(month):
    assert times.span("x", month, UTC) == times.span("x", "2026-05", UTC)
    with pytest.raises(InvalidInput, match="month"):
        times.day("x", month, UTC)


@pytest.mark.parametrize("number", [7, "30", 45000, -5, 261205, 2026.1, 20261399, 99_999_999])
def test_a_small_number_is_not_read_as_1970(number):
    with pytest.raises(InvalidInput, match="1970"):
        times.span("x", number, UTC)


def test_zero_and_a_year_are_times():
    assert times.span("x", 0, UTC) == (0, 0)
    assert times.span("x", 2026.0, UTC) == times.span("x", "2026", UTC)
