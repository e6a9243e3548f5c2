"""Finding the right memory through the shim, among the starter facts, before and after a restart."""

import math
import unicodedata

import pytest

from harness import Home

ASKED = {
    "Mira uses zsh with starship": ["what shell do I use"],
    "周五把发票寄给林会计": ["发票", "林"],
    "来週の歯医者は火曜日": ["歯医者"],
    "重启nginx后恢复": ["nginx"],
    "Chị Hạnh chuyển đến Đà Nẵng": ["Đà Nẵng", unicodedata.normalize("NFD", "Đà Nẵng"), "da nang"],
    "mã kho là K7": ["mã"],
    "The regression came in with commit 9f3c2ab71d": ["9f3c2ab"],
    "getUserByEmail returns null for unknown addresses": ["get user by email"],
    "The renderer is written in C++": ["C++"],
    "Limits are set in conf/app.toml": ["conf/app.toml"],
    "The staging box is blue-otter-7": ["blue-otter-7"],
    "Mira is allergic to peanuts": ["which food makes Mira ill", "¿A qué es alérgica Mira?", "米拉对什么过敏"],
}


@pytest.fixture(scope="module", params=["as stored", "after a restart"])
def filled(request):
    with Home() as home:
        shim = home.init().shim()
        for text in ASKED:
            shim.store(text, discovered="2024-05-01")
        shim.store("Renew the passport", tags=["todo"], discovered="2025-01-01", namespace="errands")
        if request.param == "after a restart":
            home.restart()
        yield shim


def test_each_question_finds_its_memory_first(filled):
    found = {query: filled.search(query)[:1] for queries in ASKED.values() for query in queries}
    assert found == {query: [text] for text, queries in ASKED.items() for query in queries}


def test_exact_accents_rank_first_and_others_still_match(shim, namespace):
    texts = ["mã kho là K7", "má tôi ở Huế"]
    for text in reversed(texts):
        shim.store(text, namespace=namespace)
    assert shim.search("mã", namespace=namespace) == texts


def test_nothing_is_returned_when_nothing_answers(filled):
    for query in ("what is my mother's name", "what is my father's name", "asdfqwer", "ERR_CONN_9999"):
        assert filled.search(query) == []


def test_a_tag_finds_its_memory_however_the_query_ranks_it(filled):
    for query, tags in (("kernel panic in the renderer", ["todo"]), ("", ["todo"]), ("", ["TODO"]), ("TODO", None)):
        assert filled.search(query, tags=tags)[:1] == ["Renew the passport"]
    assert filled.search("passport", tags=["todo", "other"]) == []


def test_filters_apply_before_ranking(filled):
    errand = ["Renew the passport"]
    assert filled.search("zsh", top_k=1, namespace="errands") == errand
    assert filled.search("zsh", top_k=5, discovered_since="2025-01-01", discovered_until="2025-01-01") == errand
    assert filled.search("passport", top_k=5, until="2020-01-01") == []
    assert filled.search("passport", since="2020-01-01T00:00:00Z")[:1] == errand
    assert "since" in filled.failure("memory_search", query="x", since="2030-01-01", until="2020-01-01").message


def test_a_query_is_never_syntax(filled):
    for query in ('"', "*", "(", "a AND (b", "\\", "\x00", "NEAR/2 -x"):
        assert len(filled.search(query, top_k=3)) == 3


def test_starter_facts_answer_what_people_ask_but_stay_out_of_recent(filled):
    for query, answer in (("redis port", "6379"), ("postgres default port", "5432"), ("exit status 137", "137")):
        assert answer in filled.search(query)[0]
    assert "gzip" in filled.search("what does tar -z do")[0]
    assert len(filled.recent(limit=100)) == len(ASKED) + 1
    assert len(filled.recent(limit=100, include_seeded=True)) == 100
    assert filled.call("memory_status")["seeded_records"] >= 6700


def test_tiny_and_tied_vaults_give_finite_scores(shim, namespace):
    for count, text in enumerate(("Apples are red", "apples are red", "APPLES ARE RED")):
        results = shim.call("memory_search", query="apples", top_k=10, namespace=namespace)["results"]
        assert len(results) == count
        assert all(math.isfinite(hit["score"]) for hit in results)
        shim.store(text, namespace=namespace)
