"""What a search returns from the index alone, and in what order."""

import math
import re
from datetime import date
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks.recall_sets import read_sets
from compartmentd.recall.text.likeness import is_copy

HERE = Path(__file__).parent
PERSONAL = read_sets(HERE / "personal.txt")
NOTES = [memory["text"] for memory in read_sets(HERE / "developer.txt")["en"]["memories"]]
DAY = 86_400


@pytest.fixture(scope="module")
def notes(new_shelf):
    shelf = new_shelf()
    shelf.add(*NOTES)
    return shelf


@given(
    st.text(max_size=30) | st.sampled_from(['"', "*", "(", "\0", "\u0301", "the", "31 February 2023", "a " * 3000]),
    st.booleans(),
)
@settings(max_examples=60)
def test_any_query_gets_finite_falling_scores(notes, query, thorough):
    for top_k in (None, 3):
        hits = notes.hits(query, top_k=top_k, thorough=thorough and len(query) < 3)
        scores = [hit.score for hit in hits]
        assert all(map(math.isfinite, scores)) and scores == sorted(scores, reverse=True)
        assert top_k in (None, len({hit.row for hit in hits}))


@pytest.mark.parametrize("count", [1, 2, 70])
def test_tied_rows_come_newest_first_and_top_k_may_exceed_them(shelf, count):
    for number in range(count):
        shelf.add("The boiler was serviced", created=shelf.now - (count - number) * DAY)
    assert shelf.hits("boiler")[0].row == count - 1
    assert len(shelf.hits("boiler", top_k=100)) == count


def test_the_parts_add_up_to_the_score(notes):
    for hit in notes.hits("which postgres version do we run", top_k=3, explain=True, thorough=True):
        assert sum(hit.parts.values()) == pytest.approx(hit.score, abs=0.001)
        assert {"meaning", "keywords", "importance", "age", "rescored"} <= set(hit.parts)


@given(st.lists(st.sampled_from([None, *NOTES, "The kuberntes secrts leaked on 3 March"]), min_size=32, max_size=32))
@settings(max_examples=8)
def test_hidden_namespaces_change_no_hit_and_no_score(new_shelf, hidden):
    alone, mixed = new_shelf(), new_shelf()
    for number, (note, other) in enumerate(zip(NOTES, hidden, strict=True)):
        for shelf in (alone, mixed):
            shelf.add(note, from_pack=number > 27)
        if other:
            mixed.add(*[other] * (1 + number % 9), namespace="private", tags=["redis"], from_pack=number % 3 == 0)
    for query in ("what port does redis use", "kuberntes secrts", "leaked", "what happened today"):
        for top_k in (None, 10):
            seen = [
                [(shelf.texts[hit.row], hit.score, hit.parts) for hit in shelf.hits(query, top_k=top_k, explain=True)]
                for shelf in (alone, mixed)
            ]
            assert seen[0] == seen[1]


def test_a_long_text_is_found_by_its_end_and_crowds_out_nothing(shelf):
    long = "The committee met again and talked about the budget. " * 100 + "The spare key is under the fern."
    shelf.add(long, "The budget for the party is 200 euros")
    assert shelf.search("where did we hide the key")[0] == long
    assert sorted(shelf.search("committee budget", top_k=2)) == sorted(shelf.texts)


def test_a_tag_filter_returns_its_few_rows_however_they_rank(shelf):
    shelf.add(*NOTES)
    shelf.add("Renew the passport", "Descale the kettle", tags=["todo"])
    for query in ("which postgres version do we run", "", "*"):
        assert len(shelf.search(query, {"tags": ["TODO"]})) == 2
    assert sorted(shelf.search("TODO")) == sorted(shelf.texts[-2:])


def test_importance_and_age_reorder_but_neither_create_nor_hide(new_shelf):
    texts = ["The boiler was serviced by Novak", "The boiler warranty is in the blue folder", "Owls hunt at night"]
    plain = new_shelf()
    plain.add(*texts)
    first, second = plain.search("boiler")
    for favoured, slighted in (({"importance": 1.0}, {"importance": 0.0}), ({}, {"created": plain.now - 900 * DAY})):
        shelf = new_shelf()
        shelf.add(first, **slighted)
        shelf.add(second, texts[2], **favoured)
        assert shelf.search("boiler", half_lives={"main": 30}) == [second, first]
        assert shelf.search("boiler", half_lives={"main": 30}, top_k=3) == [second, first, texts[2]]
    assert shelf.search("boiler", half_lives={"elsewhere": 30}) == [first, second]


@pytest.mark.parametrize("query", ["tabs or spaces?", "Prefer tabs over spaces", "indentation with tabs"])
@pytest.mark.parametrize("newer", ["Prefer spaces over tabs", "Prefer spaces for indenting now"])
def test_the_newer_of_two_conflicting_opinions_comes_first(shelf, query, newer):
    shelf.add("Prefer tabs over spaces", opinion=True, created=shelf.now - DAY, importance=0.9)
    shelf.add(newer, "Prefer tea over coffee", opinion=True)
    assert shelf.search(query)[0] == shelf.search(query, top_k=1)[0] == newer


def test_near_copies_do_not_fill_a_reply(shelf):
    base = "The staging deploy runs every night from the main branch"
    fillers = ["", "Note: ", "FYI ", "Reminder: ", "Again, ", "Yes, ", "So ", "Also, ", "Well, ", "OK, "]
    shelf.add(*[f"{filler}{base}{end}" for filler in fillers for end in (".", "!", "", "...", " too")])
    shelf.add("A staging deploy needs approval from Priya")
    assert shelf.texts[-1] in shelf.search("staging deploy", top_k=3)
    reply = shelf.search("staging deploy")
    assert shelf.texts[-1] in reply and len(reply) < 8


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("The database listens on port 5432", "The database listens on port 5433"),
        ("Alice reports to Bob", "Bob reports to Alice"),
        ("The beta flag is enabled", "The beta flag is disabled"),
        ("The old wifi password is Tiger42", "The old wifi password is tiger42"),
        ("Mira does eat fish on Fridays", "Mira does not eat fish on Fridays"),
        ("The parcel was sent to Berlin", "The parcel was sent from Berlin"),
        ("The heating is on", "The heating is off"),
        ("The release ships with plan A", "The release ships with plan B"),
        ("我对虾过敏", "我对蟹过敏"),
        ("Tôi thích ăn dưa", "Tôi thích ăn dừa"),
    ],
)
def test_texts_that_differ_in_a_value_are_no_copies(one, other):
    assert not is_copy(one, other) and not is_copy(other, one)
    assert is_copy(one, f"{one}!")


def test_rivals_are_named_for_changes_and_seldom_otherwise(new_shelf):
    named = {">": [], "~": []}
    for line in (HERE / "changes.txt").read_text(encoding="utf-8").splitlines()[1:]:
        older, relation, newer = re.split(" ([>~]) ", line)
        shelf = new_shelf()
        shelf.add(older)
        shelf.add(older, from_pack=True)
        rivals = shelf.index.rivals(*shelf.add(newer), shelf.filter())
        assert rivals in ([], [0])
        named[relation].append(bool(rivals))
    assert all(named[">"][:2]) and sum(named[">"]) >= 21 and sum(named["~"]) <= 2


def test_an_old_rival_is_found_in_a_large_vault(shelf):
    shelf.add("Lantern is hosted on Heroku", *NOTES * 70)
    newer = "We moved Lantern from Heroku to Render"
    assert 0 in shelf.index.rivals(*shelf.add(newer), shelf.filter())


def test_a_named_date_favours_what_was_learned_then(shelf):
    for day, text in ((date(2026, 3, 4), "Went hiking with Ana"), (date(2026, 8, 9), "Went hiking with Ben")):
        shelf.add(text, discovered=day.toordinal())
    assert shelf.search("who did I hike with in March 2026")[0].endswith("Ana")
    assert shelf.search("who did I hike with on 2026-08-09")[0].endswith("Ben")


def test_a_reply_is_found_by_the_question_before_it(shelf):
    shelf.add(*NOTES, created=shelf.now - DAY)
    shelf.add("Ben: I got two turtles.", "Ana: How long have you had the turtles?", "Ben: Three years now.")
    shelf.add("Cem: Three years now.", created=shelf.now + DAY)
    found = shelf.hits("how long has Ben had his turtles", top_k=40, explain=True)
    context = {shelf.texts[hit.row]: hit.parts["context"] for hit in found}
    assert context["Ben: Three years now."] > 0.02 and abs(context["Cem: Three years now."]) < 0.001


def test_a_mistyped_word_matches_by_keyword(notes):
    hit = notes.hits("bulidkite", explain=True)[0]
    assert "Buildkite" in notes.texts[hit.row] and hit.parts["keywords"] > 0


def test_questions_in_twelve_languages_find_their_answers(new_shelf):
    shares = []
    english = new_shelf()
    english.add(*[memory["text"] for memory in PERSONAL["en"]["memories"]])
    for language, data in PERSONAL.items():
        native = new_shelf()
        native.add(*[memory["text"] for memory in data["memories"]])
        for shelf in (native, english):
            replies = [shelf.index.search(question["query"], shelf.filter()) for question in data["questions"]]
            offered = [number in [hit.row for hit in each.hits + each.maybe] for number, each in enumerate(replies)]
            assert sum(offered) >= 8, language
            shares += [number in [hit.row for hit in each.hits] for number, each in enumerate(replies)]
    assert sum(shares) > 0.8 * len(shares)


def test_thorough_leaves_other_languages_alone(new_shelf):
    for language in PERSONAL.keys() - {"en"}:
        shelf = new_shelf()
        shelf.add(*[memory["text"] for memory in PERSONAL[language]["memories"]])
        for question in PERSONAL[language]["questions"][::3] + PERSONAL["en"]["questions"][:1]:
            assert shelf.hits(question["query"], top_k=3, thorough=True) == shelf.hits(question["query"], top_k=3)
