import json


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
        for namespace, first in (("main", "Ruiz"), ("daily", "Okafor")):
            items = [{"text": text, "created": day} for text, day in notes]
            client.call("import_records", items=items, namespace=namespace, source="test")
            found = client.call("search", query="the boiler is serviced by", namespace=namespace)["results"]
            assert (len(found), found[0]["text"].split()[-1]) == (2, first)
