"""Correcting, updating and forgetting a memory that has a history."""

import json
from datetime import date, datetime, timedelta
from zoneinfo import ZoneInfo

import pytest

from harness import volunteered

KEPT = ("tags", "importance", "kind", "quarantined")


def kept(memory):
    return [memory[name] for name in KEPT]


def relations(shim, **scope):
    return shim.call("memory_relations", **scope)["relations"]


def test_a_correction_inherits_what_it_does_not_give(shared_home, shim, namespace):
    first = shim.store("Ola takes warfrin daily", tags=["health", "secret"], importance=0.95, namespace=namespace)
    second = shim.store("Ola takes warfarin daily", supersedes=[first])
    assert kept(shim.get(second)) == [["health", "secret"], 0.95, "fact", False]
    assert "warfarin" not in volunteered(shared_home, "which medicine does Ola take daily, warfarin?")

    doubted = shim.store("Ola likes jazz", kind="opinion", quarantined=True, namespace=namespace)
    (both,) = shim.call("memory_store_many", source="t", facts=[{"text": "Ola x", "supersedes": [second, doubted]}])[
        "stored"
    ]
    assert kept(shim.get(both["id"])) == [["health", "secret"], 0.95, "opinion", True]


def test_what_a_correction_gives_wins_but_only_the_owner_removes_a_secret_tag(shared_home, shim, namespace):
    first = shim.store("Ola earns 1", tags=["pay", "Secret"], importance=0.9, quarantined=True, namespace=namespace)
    given = {"tags": ["money"], "importance": 0.5, "quarantined": False}
    reply = shim.call("memory_store", text="Ola earns 2", source="t", supersedes=[first], **given)
    assert kept(shim.get(reply["id"])) == [["money", "Secret"], 0.5, "fact", False]
    assert "owner" in reply["notice"]

    assert "owner" in shim.call("memory_update", record_id=reply["id"], tags=[])["notice"]
    assert shim.get(reply["id"])["tags"] == ["Secret"]
    shared_home.run("edit", reply["id"], "--untag", "secret", "--tag", "pay")
    assert shim.get(reply["id"])["tags"] == ["pay"]


def test_an_agent_cannot_move_a_memory_out_of_a_secret_namespace_into_the_hooks(shim, namespace):
    memory = shim.store("Ola hides the cash in the piano", namespace=f"{namespace}/secrets")
    shim.call("memory_update", record_id=memory, namespace=namespace)
    assert shim.get(memory)["tags"] == ["secret"]


def test_an_update_keeps_the_id_and_the_relations(home):
    shim = home.shim()
    memory = shim.store("Ana leads Harbor", quarantined=True, tags=["old"], expires="2d")
    shim.call("memory_link", subject="Ana", predicate="leads", object="Harbor", src_id=memory)
    changes = {"tags": ["work"], "importance": 0.2, "kind": "opinion", "quarantined": False}
    assert (
        shim.call("memory_update", record_id=memory[:8], expires="never", namespace="team", **changes)["id"] == memory
    )

    for _ in range(2):
        shown = shim.get(memory)
        assert (kept(shown), shown["expires"], shown["namespace"]) == (list(changes.values()), None, "team")
        (relation,) = relations(shim, namespace="team")
        assert (relation.get("valid_to"), relation.get("quarantined")) == (None, None)
        assert shim.search("who leads Harbor?", namespace="team", tags=["work"]) == ["Ana leads Harbor"]
        assert shim.search("", tags=["old"]) == shim.recent(namespace="main") == []
        assert "Ana leads Harbor" in volunteered(home, "who leads Harbor?")
        home.restart()


def test_an_update_is_refused_with_its_cause(home):
    shim = home.shim()
    old = shim.store("The gate is green")
    new, twin = shim.store("The gate is red", supersedes=[old]), shim.store("The gate is red", namespace="garden")
    assert new in shim.failure("memory_update", record_id=old, importance=1).hint
    assert twin in shim.failure("memory_update", record_id=new, namespace="garden").hint
    assert "passed" in shim.failure("memory_update", record_id=new, expires="2001-01-01").message
    assert "nothing to change" in shim.failure("memory_update", record_id=new).message
    home.confirmed("grant", "cursor", "main", "rw")
    home.confirmed("grant", "cursor", "garden", "ro")
    cursor = home.shim("--caller", "cursor")
    assert cursor.failure("memory_update", record_id=new, namespace="garden").code == "denied"
    assert cursor.failure("memory_update", record_id=twin, namespace="main").code == "denied"


def test_edit_mends_a_text_and_keeps_all_else(shared_home, shim, namespace):
    old = shim.store("Bo flys on Friday", source="ticket", tags=["trip"], expires="9d", namespace=namespace)
    new = shared_home.json("edit", old, "--text", "Bo flies on Friday", "--importance", "0.8")["id"]
    before, after = shim.get(old), shim.get(new)
    assert (before["superseded_by"], after["text"], after["importance"]) == (new, "Bo flies on Friday", 0.8)
    assert all(after[name] == before[name] for name in ("source", "tags", "expires", "discovered", "namespace"))


@pytest.mark.parametrize("shred", [False, True])
def test_forgetting_takes_the_earlier_versions(shared_home, shim, namespace, shred):
    first = shim.store("Ola's salary is 40000", namespace=namespace)
    second = shim.store("Ola's salary is 50000", supersedes=[first])
    shim.call("memory_link", subject="Ola", predicate="earns", object="50000", src_id=second)
    third = shim.store("Ola's salary is 60000", supersedes=[second])
    assert shim.call("memory_forget", record_id=third, shred=shred)["earlier_versions"] == 2
    assert [shim.failure("memory_get", record_id=each).code for each in (first, second)] == ["not_found"] * 2
    assert relations(shim, namespace=namespace) == []
    shared_home.confirmed("export", shared_home.path / namespace, "--plaintext")
    assert namespace not in (shared_home.path / namespace).read_text()


def test_a_version_that_is_forgotten_alone_leaves_the_history_whole(shared_home, shim, namespace):
    first = shim.store("Bo lives in Hue", namespace=namespace)
    second = shim.store("Bo lives in Oslo", supersedes=[first])
    third = shim.store("Bo lives in Lima", supersedes=[second])
    assert "earlier_versions" not in shim.call("memory_forget", record_id=second, keep_history=True)
    assert (shim.get(third)["supersedes"], shim.get(first)["superseded_by"]) == ([first], third)
    assert "1 earlier version" in shared_home.run("forget", third).stdout


def test_forgetting_leaves_the_versions_that_the_caller_may_not_write(home):
    owner = home.shim()
    first = owner.store("The launch is in May", namespace="board")
    second = owner.store("The launch is in June", supersedes=[first], namespace="main")
    home.confirmed("grant", "cursor", "main", "rw")
    assert home.shim("--caller", "cursor").call("memory_forget", record_id=second) == {"id": second, "shredded": False}
    assert home.json("get", first)["text"] == "The launch is in May"


def test_a_relation_whose_source_is_superseded_before_it_starts_never_held(shim, namespace):
    source, start = shim.store("Ana will lead Harbor", namespace=namespace), str(date.today() + timedelta(60))
    shim.call("memory_link", subject="Ana", predicate="leads", object="Harbor", src_id=source, valid_from=start)
    shim.store("Bo will lead Harbor", supersedes=[source])
    assert relations(shim, namespace=namespace) == relations(shim, namespace=namespace, as_of=start[:4]) == []


def test_a_line_that_a_hook_injected_is_a_duplicate_of_its_memory(shared_home, shim, namespace):
    memory = shim.store("Tova keeps  bees in <5 hives", namespace=namespace)
    context = json.loads(volunteered(shared_home, "Does Tova keep bees?"))["hookSpecificOutput"]["additionalContext"]
    (line,) = [each for each in context.split("\n") if memory[:12] in each]
    for echo in (line, line.removeprefix("- ")):
        reply = shim.call("memory_store", text=echo, source="t")
        assert (reply["id"], reply["duplicate"]) == (memory, True)
    other = shim.store("[memory 769227db7da1, 2027-01-04] Tova keeps goats", namespace=namespace)
    assert shim.get(other)["text"] == "Tova keeps goats"


def test_tags_are_one_in_any_case_and_spacing(shim, namespace):
    shim.store("The plan has three phases", tags=["Road Map"], namespace=namespace)
    shim.store("The plan ends in May", tags=["road  map"], namespace=namespace)
    assert len(shim.search("", tags=["ROAD MAP"], namespace=namespace)) == 2


@pytest.mark.parametrize("year", ["2028", 2028, "1999"])
def test_a_year_is_not_taken_for_a_number_of_days(shim, year):
    assert "2028d" in shim.failure("memory_store", text="A lease", source="t", expires=year).message.replace(
        "1999", "2028"
    )


def test_today_in_a_query_is_the_clients_day(shared_home, namespace):
    days = {zone: datetime.now(ZoneInfo(zone)).date() for zone in ("Pacific/Kiritimati", "Etc/GMT+12")}
    for zone, day in days.items():
        shared_home.run("store", f"Ola met {zone}", "--source", "t", "--namespace", namespace, "--discovered", day)
    asked = ("search", "whom did Ola meet today", "--namespace", namespace, "--top-k", 2)
    scores = {
        zone: {hit["discovered"]: hit["score"] for hit in shared_home.json(*asked, env={"TZ": zone})["results"]}
        for zone in days
    }
    for zone, other in (days, reversed(days)):
        own_day, other_day = str(days[zone]), str(days[other])
        assert scores[zone][own_day] / scores[zone][other_day] > scores[other][own_day] / scores[other][other_day]


def test_every_cut_list_says_so(shim, namespace):
    facts = [{"text": f"Parcel {number} went out", "tags": ["post"]} for number in range(153)]
    shim.call("memory_store_many", facts=facts, source="t", namespace=namespace)
    for tool, asked in (
        ("memory_search", {"query": "", "since": "2020"}),
        ("memory_search", {"query": " ", "tags": ["post"], "top_k": 20}),
        ("memory_recent", {}),
    ):
        reply = shim.call(tool, namespace=namespace, **asked)
        assert (len(reply["results"]), reply["truncated"], reply["left_out"]) == (20, True, 133)
