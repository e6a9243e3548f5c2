"""Filters, updates and removal."""

import math
import unicodedata

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from compartmentd.recall.arrays import Column, largest
from compartmentd.recall.model.features import COUNTS, DETAILS
from compartmentd.recall.storage import postings
from compartmentd.recall.storage.postings import Postings

LONG = "The committee met again and talked about the budget. " * 20


def test_each_filter_applies_before_ranking(shelf):
    shelf.add(*[f"Kettle number {number} is on the stove" for number in range(60)], namespace="other")
    (old,) = shelf.add("Tea is in the tin", created=100.0, discovered=10, tags=["Küche", "todo"])
    (doubtful,) = shelf.add("Cups hang on hooks", created=200.0, discovered=20, quarantined=True, tags=["todo"])
    (fleeting,) = shelf.add(LONG, created=300.0, discovered=30, expires_at=shelf.now + 1)
    for where, rows in [
        ({}, [old, doubtful, fleeting]),
        ({"now": shelf.now + 1}, [old, doubtful]),
        ({"since": 200.0}, [doubtful, fleeting]),
        ({"until": 200.0}, [old, doubtful]),
        ({"discovered_since": 20, "discovered_until": 20}, [doubtful]),
        ({"quarantined": False}, [old, fleeting]),
        ({"tags": ["TODO"]}, [old, doubtful]),
        ({"tags": ["todo", unicodedata.normalize("NFD", "KÜCHE")]}, [old]),
        ({"tags": ["kuche"]}, []),
        ({"tags": ["tea"]}, []),
        ({"namespaces": ["absent"]}, []),
    ]:
        conditions = shelf.filter(**where)
        assert shelf.index.select(conditions).tolist() == rows
        assert shelf.index.newest(conditions, 2) == rows[::-1][:2]
        assert shelf.index.counts(conditions) == ({"main": len(rows)} if rows else {})
        assert sorted(hit.row for hit in shelf.hits("kettle on the stove", where, top_k=5)) == rows


def test_an_update_changes_tags_and_keeps_the_words(shelf):
    (row,) = shelf.add("The gate code is 4821", tags=["garden"])
    shelf.index.update(row, shelf.entry("", tags=["zeppelin"], expires_at=shelf.now + 5))
    assert shelf.search("4821") == shelf.search("zeppelin") == shelf.search("", {"tags": ["zeppelin"]}) == shelf.texts
    assert shelf.search("", {"tags": ["garden"]}) == shelf.search("4821", {"now": shelf.now + 5}) == []


def test_a_removed_row_leaves_nothing_in_the_arrays(shelf, featurizer):
    shelf.add("Bins go out on Monday")
    secret = "Quetzal marzipan xylophone " + LONG
    (row,) = shelf.add(secret, tags=["zeppelin"])
    shelf.add("Milk is delivered on Friday")
    features = featurizer.unpack([shelf.describe(secret)])
    traces = [vector.tobytes() for vector in features.vectors] + [term.tobytes() for term in features.terms]
    traces.append(features.senses[: features.sense_lengths[0]].tobytes())
    table = shelf.index._table

    def held():
        parts = (table, table.senses, table.dates, table.keywords.terms)
        columns = [value for part in parts for value in vars(part).values() if isinstance(value, Column)]
        return b"".join(array.tobytes() for array in [column._room for column in columns] + table.keywords._runs)

    assert all(trace in held() for trace in traces)
    shelf.remove(row)
    shelf.index.update(row, shelf.entry(""))
    assert not any(trace in held() for trace in traces)
    assert len(shelf.hits("quetzal marzipan zeppelin", top_k=5)) == 2


def test_a_row_removed_during_a_search_is_left_out(shelf):
    shelf.add("The gate code is 4821")
    shelf.texts[0] = ""
    assert shelf.hits("gate code") == shelf.hits("gate code", top_k=3, thorough=True) == []


def test_features_with_an_unknown_form_of_day_are_refused(shelf):
    features = bytearray(shelf.describe("The ferry leaves at nine"))
    features[COUNTS.size + DETAILS.fields["forms"][1]] = 200
    with pytest.raises(ValueError, match="not made by"):
        shelf.add("The ferry leaves at nine", features=bytes(features))


def test_a_briefing_puts_important_and_recent_first_and_drops_copies(shelf):
    month = 30 * 86_400
    shelf.add("The fern needs water weekly", created=shelf.now - month)
    shelf.add("Mira is allergic to penicillin", created=shelf.now - month, importance=1.0)
    shelf.add("The printer on the second floor is out of toner", "The printer on the second floor is out of toner!")
    shelf.add("Looked into the flaky login test", created=shelf.now - month, importance=0.6, namespace="log")
    hits = shelf.index.briefing(shelf.filter(namespaces=["main", "log"]), 10, {"log": 30})
    assert [hit.row for hit in hits] == [1, 3, 0, 4]


TERMS = st.lists(st.sampled_from([0, 1, 2, 3, 7, 2**31, 2**32 - 1]), max_size=5)


@given(st.lists(st.tuples(st.none() | st.integers(0, 30), TERMS), max_size=40))
@settings(max_examples=150)
def test_postings_agree_with_a_list(steps):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(postings, "SMALL_RUN", 2)
        index, model = Postings(), []
        for slot, terms in steps:
            if slot is None or not model:
                index.extend(np.array([len(terms)]), np.array(terms, np.uint32))
                model.append(terms)
            else:
                index.replace(slot % len(model), np.array(terms, np.uint32))
                model[slot % len(model)] = terms
            asked = [0, 1, 2, 3, 7, 2**31, 2**32 - 1]
            found = sorted((asked[place], slot) for place, slot in zip(*index.find(asked), strict=True))
            assert found == sorted({(term, slot) for slot, held in enumerate(model) for term in held})
            assert all((run[1:] >= run[:-1]).all() for run in index._runs)


@given(st.integers(0, 3000), st.integers(0, 5), st.sampled_from([1, 3, 10_000]))
def test_largest_agrees_with_sorting(size, count, levels):
    values = np.random.default_rng(size).integers(levels, size=size).astype(float)
    expected = sorted(range(size), key=lambda at: (values[at], at), reverse=True)[:count]
    assert largest(values, count).tolist() == expected


def test_an_empty_index_answers_everything(shelf):
    conditions = shelf.filter()
    assert shelf.add() == range(0)
    assert shelf.hits("anything") == shelf.hits("") == shelf.hits("x", top_k=3) == []
    assert shelf.index.briefing(conditions, 5) == []
    assert shelf.index.counts(shelf.filter(now=-math.inf)) == {}
