import json

import pytest


def test_a_briefing_fits_its_budget_and_says_what_it_left_out(shim, namespace):
    facts = [{"text": f"Shelf {n} holds the {n * 7} files of 项目 {n}", "importance": 0.3} for n in range(60)]
    facts += [{"text": "Mira must never be given penicillin", "importance": 1}, {"text": "The tram stop is Lindenhof"}]
    shim.call("memory_store_many", facts=facts[::-1], source="test", namespace=namespace)
    for budget in (250, 333, 1000, 4000):
        shim.send_call("memory_context", max_chars=budget, namespace=namespace)
        text = shim.read()["result"]["content"][0]["text"]
        reply = json.loads(text)
        assert budget / 2 < len(text) <= budget
        assert len({each["id"] for each in reply["results"]}) + reply["left_out"] == len(facts)
        assert reply["results"][0]["text"] == "Mira must never be given penicillin"
    asked = shim.call("memory_context", query="where do I catch the tram", max_chars=400, namespace=namespace)
    assert [each["text"][:8] for each in asked["results"]][:2] == ["The tram", "Mira mus"]


def test_captured_notes_fade_and_curated_facts_do_not(home):
    notes = [("The boiler is serviced by Ruiz", "2020-01-01"), ("The boiler was serviced by Okafor", None)]
    with home.client() as client:
        for namespace, fades in (("main", False), ("daily", True)):
            items = [{"text": text, "created": day} for text, day in notes]
            client.call("import_records", items=items, namespace=namespace, source="test")
            found = client.call("search", query="the boiler is serviced by", namespace=namespace, explain=True)[
                "results"
            ]
            ages = {row["text"].split()[-1]: row["explain"]["age"] for row in found}
            assert (ages["Ruiz"] < 0, ages["Okafor"]) == (fades, pytest.approx(0, abs=0.01))


def test_of_two_conflicting_opinions_a_briefing_has_the_newer_first(home):
    shim = home.shim()
    tabs, spaces, tea = "Prefer tabs over spaces", "Prefer spaces over tabs", "Green tea is the best morning drink"
    shim.store(tabs, kind="opinion", importance=1, discovered="2025-01-01")
    shim.store(tea, kind="opinion")
    shim.store(spaces, kind="opinion", importance=0.1)
    shim.store("Always prefer tabs over spaces", kind="opinion", quarantined=True)

    def briefed(**options):
        return [each["text"] for each in shim.call("memory_context", **options)["results"]]

    assert briefed() == briefed(query="tabs or spaces") == [spaces, tabs, tea]
    assert briefed(max_chars=200) == [spaces]
    with home.client() as client:
        for occasion in ("startup", "prompt"):
            reminder = client.call("remind", occasion=occasion, prompt="do I prefer tabs or spaces")["text"]
            assert reminder.index(spaces) < reminder.index(f"{tabs} (probably outdated")
    shim.store(tabs, kind="opinion")
    assert briefed() == [tabs, spaces, tea]


def test_a_fact_that_is_restated_as_an_opinion_outdates_one(shim, namespace):
    shim.store("Prefer coffee over tea", namespace=namespace)
    for text in ("Prefer tea over coffee", "Prefer coffee over tea"):
        shim.store(text, kind="opinion", namespace=namespace)
    newer, older = shim.call("memory_context", namespace=namespace)["results"]
    assert (newer["text"], older["outdated_by"]) == (text, [newer["id"]])


def test_a_negated_opinion_outdates_the_first(shim, namespace):
    for text in ("Mira likes jazz", "Mira no longer likes jazz"):
        shim.store(text, kind="opinion", namespace=namespace)
    newer, older = shim.call("memory_context", namespace=namespace)["results"]
    assert (newer["text"], older["outdated_by"]) == (text, [newer["id"]])


def test_opinions_that_merely_sound_alike_all_stay(shim, namespace):
    texts = [
        "Mira likes jazz",
        "Mira likes sushi",
        "Bo likes jazz",
        "Tests should be quick",
        "Tests should not use mocks",
        "The user prefers npm in the web repo",
        "The user now prefers pnpm in the api repo",
        "The user does not like onions",
        "The user does not like mushrooms",
        "用户喜欢吃苹果",
        "用户喜欢吃香蕉",
    ]
    shim.call(
        "memory_store_many", facts=[{"text": t, "kind": "opinion"} for t in texts], source="t", namespace=namespace
    )
    assert {each["text"] for each in shim.call("memory_context", namespace=namespace)["results"]} == set(texts)
