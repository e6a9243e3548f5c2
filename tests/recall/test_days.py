"""Days, roles and names as people write them."""

from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from compartmentd.recall.text.days import mentions
from compartmentd.recall.text.languages import meanings_in, roles_in
from compartmentd.recall.text.people import in_role, name_term, plain_owner, with_name

FRIDAY = date(2027, 1, 15)


def periods(text, said=FRIDAY):
    found = [period for mention in mentions(text, meanings_in(text)) for period in mention.periods(said)]
    return [" ".join(dict.fromkeys(str(date.fromordinal(day)) for day in period)) for period in found]


@pytest.mark.parametrize(
    ("text", "nearest"),
    [
        ("on 8 May, 2023", "2023-05-08"),
        ("May 8th, 2023", "2023-05-08"),
        ("notes of 2023-05-08", "2023-05-08"),
        ("am 8. März 2023", "2023-03-08"),
        ("2024年2月", "2024-02-01 2024-02-29"),
        ("en décembre", "2026-12-01 2026-12-31"),
        ("what broke in 2021?", "2021-01-01 2021-12-31"),
        ("что было вчера", "2027-01-14"),
        ("Tuesday 19 January at 9:30", "2027-01-19"),
        ("el 9 de febrero", "2027-02-09"),
        ("ngày 3 tháng 2", "2027-02-03"),
        ("2월 3일에", "2027-02-03"),
        ("1月20日下午", "2027-01-20"),
        ("due 01/31/2027", "2027-01-31"),
        ("due 31/01/2027", "2027-01-31"),
        ("due 02/01/2027", "2027-01-02"),
        ("am 03.02. um 9", "2027-02-03"),
        ("pasado mañana por la mañana", "2027-01-17"),
        ("ngay mai", "2027-01-16"),
        ("NEXT WEEK", "2027-01-18 2027-01-24"),
        ("上个月", "2026-12-01 2026-12-31"),
        ("this weekend", "2027-01-16 2027-01-17"),
        ("on Monday", "2027-01-18"),
    ],
)
def test_a_day_is_read(text, nearest):
    assert periods(text)[0] == nearest


@pytest.mark.parametrize(
    "text", ["may I use port 20230?", "version 3.11.2", "10.0.12.4/24", "31 February", "por la mañana", "Mai is here"]
)
def test_what_only_looks_like_a_day_is_none(text):
    assert periods(text) == []


@given(
    st.text("0123456789 /.-年月日mayth²٣", max_size=16) | st.sampled_from(["next year", "yesterday", "on Monday"]),
    st.dates(),
)
def test_any_text_on_any_day_gives_periods_in_order(text, said):
    assert all(first <= last for mention in mentions(text, meanings_in(text)) for first, last in mention.periods(said))


@pytest.mark.parametrize(
    ("text", "name"),
    [
        ("Sam's wife, Maren, teaches in Bergen", "Maren"),
        ("Maren is Sam's wife", "Maren"),
        ("The user is married to Maren", "Maren"),
        ("Vợ của Sam tên là Diễm", "Diễm"),
        ("用户的妻子叫林芳", "林芳"),
        ("林芳是用户的妻子", "林芳"),
        ("Radek's wife is Colleen", None),
        ("Sam's wife likes tea", None),
    ],
)
def test_the_name_in_a_role_is_the_owners_own(text, name):
    assert in_role(text, ["partner"], [name_term("Sam")]) == name


def test_a_role_gives_its_place_to_a_name():
    assert with_name("what does my wife teach", "Maren") == "what does Maren teach"
    assert roles_in("my mother-in-law") == ["in_law"] and roles_in("tell me") == [] and roles_in("me toi") == ["mother"]


@pytest.mark.parametrize(
    ("text", "name"),
    [
        ("The user's name is Dario Fenn", "Dario"),
        ("La usuaria se llama Inés", "Inés"),
        ("用户叫林芳。", "林芳"),
        ("Agata is Marek's wife", "Marek"),
        ("The user's dog is called Burek", ""),
        ("The user's bank is called Nordea", ""),
    ],
)
def test_a_text_may_say_plainly_who_the_owner_is(text, name):
    assert plain_owner(text, meanings_in(text))[0] == name
