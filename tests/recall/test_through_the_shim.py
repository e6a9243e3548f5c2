"""Search as an agent meets it: among the starter facts, without `top_k`."""

import unicodedata
from pathlib import Path

import pytest

from benchmarks.recall_sets import read_sets
from harness import Home

MEMORIES = {
    "shell": "Mira uses zsh with starship",
    "invoice": "周五把发票寄给林会计",
    "dentist": "来週の歯医者は火曜日",
    "nginx": "重启nginx后恢复",
    "move": "Chị Hạnh chuyển đến Đà Nẵng",
    "code": "mã kho",
    "mother": "má tôi",
    "commit": "The regression came in with 9f3c2ab71d",
    "function": "getUserByEmail returns null for aliases",
    "language": "The engine is written in C++",
    "config": "Timeouts are set in conf/app.toml",
    "host": "The build host is blue-otter-7",
    "port": "The staging database listens on port 5433",
    "error": "The proxy logs ERR_CONN_1042 after a restart",
    "emoji": "Friday lunch is 🍕",
}


@pytest.fixture(scope="module")
def agent():
    with Home() as home:
        shim = home.init().shim()
        for text in MEMORIES.values():
            shim.store(text)
        yield shim


@pytest.mark.parametrize(
    ("query", "name"),
    [
        ("what shell do I use", "shell"),
        ("Mira's shell", "shell"),
        ("发票", "invoice"),
        ("林", "invoice"),
        ("歯医者", "dentist"),
        ("nginx", "nginx"),
        ("Đà Nẵng", "move"),
        (unicodedata.normalize("NFD", "Đà Nẵng"), "move"),
        ("da nang", "move"),
        ("chi hanh chuyen den dau", "move"),
        ("mã", "code"),
        ("má", "mother"),
        ("9f3c2ab", "commit"),
        ("9f3c2ab71", "commit"),
        ("get user by email", "function"),
        ("getuserbyemail", "function"),
        ("C++", "language"),
        ("conf/app.toml", "config"),
        ("app.toml", "config"),
        ("blue-otter-7", "host"),
        ("database port", "port"),
        ("err_conn_1042", "error"),
        ("🍕", "emoji"),
    ],
)
def test_the_users_memory_comes_first(agent, query, name):
    assert agent.search(query)[0] == agent.search(query, top_k=1)[0] == MEMORIES[name]


def test_other_accents_match_after_the_exact_ones(agent):
    assert agent.search("mã")[:2] == ["mã kho", "má tôi"]


@pytest.mark.parametrize("query", ["asdfqwer", "ERR_CONN_9999", '"', "*", "(", "what is my passport number"])
def test_nothing_is_returned_when_nothing_answers(agent, query):
    assert agent.search(query) == []


def test_a_question_about_a_mother_gets_only_the_users_memories_and_none_once_she_is_forgotten(home):
    agent = home.shim()
    ids = {name: agent.store(text) for name, text in MEMORIES.items()}
    reply = agent.call("memory_search", query="what is my mother's name")
    found = [row["text"] for row in reply["results"] + reply.get("maybe", [])]  # it does not give her name
    assert found[0] == MEMORIES["mother"] and set(found) <= set(MEMORIES.values())
    agent.call("memory_forget", record_id=ids["mother"])
    assert agent.search("what is my mother's name") == []


def test_a_starter_fact_that_answers_is_found(agent):
    assert "6379" in agent.search("default port of Redis")[0]
    data = read_sets(Path(__file__).with_name("reference.txt"))["en"]
    missed = [
        question["query"]
        for words, question in zip(data["memories"], data["questions"], strict=True)
        if not any(words["text"] in text for text in agent.search(question["query"]))
    ]
    assert len(missed) <= 2, missed
