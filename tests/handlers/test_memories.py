"""Memory that stays true: nothing is dropped for being similar, and no old value comes back."""

import json
import time
from datetime import date, datetime, timedelta
from zoneinfo import ZoneInfo

import pytest

from harness import eventually

NEAR_TWINS = [
    ("The database listens on port 5432", "The database listens on port 5433"),
    ("Alice reports to Bob", "Bob reports to Alice"),
    ("The beta flag is enabled", "The beta flag is disabled"),
    ("The wifi network is Tiger42", "The wifi network is tiger42"),
    ("我对虾过敏", "我对蟹过敏"),
    ("Tôi thích ăn dưa", "Tôi thích ăn dừa"),
]


def test_what_was_stored_changed_and_erased_is_the_same_after_a_restart(home):
    shim = home.shim()
    twins = [text for pair in NEAR_TWINS for text in pair]
    assert len({shim.store(text) for text in twins}) == len(twins)

    shim.store("Prefer tabs over spaces", kind="opinion")
    shim.store("Prefer spaces over tabs", kind="opinion")

    first = shim.store("The gate code is 1111")
    second = shim.store("The gate code is 2222", supersedes=[first])
    shim.call("memory_forget", record_id=second, shred=True, keep_history=True)

    source = shim.store("Ottoline keeps bees in Graz")
    shim.call("memory_link", subject="Ottoline", predicate="keeps", object="bees", src_id=source)
    shim.call("memory_forget", record_id=source)

    for _ in ("before", "after"):
        assert shim.recent(limit=100)[: len(twins)] == twins
        for pair in NEAR_TWINS:
            assert [shim.search(text)[0].casefold() for text in pair] == [text.casefold() for text in pair]
        assert shim.search("tabs or spaces?")[0] == "Prefer spaces over tabs"
        assert shim.search("prefer tabs")[0] == "Prefer spaces over tabs"
        everything = " ".join(shim.search("gate code", top_k=50) + shim.search("bees", top_k=50) + shim.recent())
        assert not any(gone in everything for gone in ("code is 1111", "code is 2222", "Ottoline"))
        assert shim.get(first)["superseded_by"] == second
        assert shim.call("memory_relations")["relations"] == []
        assert shim.failure("memory_get", record_id=source).code == "not_found"
        home.restart()


@pytest.mark.parametrize(
    ("older", "newer", "kind"),
    [
        ("Prefer tabs over spaces", "Prefer spaces over tabs", "opinion"),
        ("Lantern is hosted on Heroku", "We moved Lantern to Fly.io", "fact"),
    ],
)
def test_a_store_names_what_it_may_outdate_and_is_quiet_otherwise(empty_home, older, newer, kind):
    shim = empty_home.init().shim()
    old = shim.store(older, kind=kind)
    assert shim.call("memory_store", text="Mira's sister lives in Porto", source="t").keys() == {"id", "duplicate"}
    reply = shim.call("memory_store", text=newer, source="t", kind=kind)
    assert reply["may_outdate"] == [{"id": old, "text": older}]
    again = shim.call("memory_store", text=newer, source="t", kind=kind, supersedes=[old[:8]])
    assert (again["id"], again["superseded"], "may_outdate" in again) == (reply["id"], [old], False)


def test_an_opinion_that_is_stated_again_is_the_newest(shim, namespace):
    for text in ("Prefer tea over coffee", "Prefer coffee over tea", "Prefer tea over coffee"):
        shim.store(text, kind="opinion", namespace=namespace)
    assert shim.search("coffee or tea", namespace=namespace)[0] == "Prefer tea over coffee"


def test_the_same_text_again_is_one_record_and_weakens_nothing(shim, namespace):
    text, scoped = "Cafe\u0301 Lumen closes at six", {"namespace": namespace}
    first = shim.store(text, tags=["a"], importance=0.9, expires="2w", quarantined=True, **scoped)
    assert shim.store("Caf\u00e9 Lumen closes at six", tags=["b", "A"], importance=0.2, expires="1d", **scoped) == first
    fortnight = (date.today() + timedelta(14)).isoformat()
    united = {"text": text, "tags": ["a", "b"], "importance": 0.9, "expires": fortnight, "quarantined": True}
    assert united.items() <= shim.get(first).items()
    shim.store(text, **scoped)
    assert (united | {"expires": None}).items() <= shim.get(first).items()
    assert shim.store(text, namespace=namespace + "-other") != first


def test_a_superseded_text_is_never_a_duplicate(shim, namespace):
    a = shim.store("Standup is at nine", namespace=namespace)
    b = shim.store("Standup is at ten", supersedes=[a], namespace=namespace)
    c = shim.store("Standup is at nine", supersedes=[b], namespace=namespace)
    assert len({a, b, c}) == 3
    assert shim.search("standup", namespace=namespace) == ["Standup is at nine"]
    stale = shim.failure("memory_store", text="Standup is at 8", source="t", supersedes=[a], namespace=namespace)
    assert c in stale.hint


def test_a_relation_has_periods(shim, namespace):
    triple = {"subject": "Ana", "predicate": "leads", "object": "Harbor", "namespace": namespace}
    first = shim.call("memory_link", **triple, valid_from="2024-01-01", valid_to="2024-12-31")["id"]
    second = shim.call("memory_link", **triple, valid_from="2026-01-01")["id"]

    def holding(as_of=None):
        found = shim.call("memory_relations", entity="HARBOR", as_of=as_of, namespace=namespace)["relations"]
        return [each["id"] for each in found]

    assert shim.call("memory_link", **triple) == {"id": second, "duplicate": True}
    assert holding("2030-01-01") == [second]
    assert shim.call("memory_link", **triple, valid_to="2026-06-30")["id"] == second
    assert holding() == [second, first]
    assert [holding(when) for when in ("2024-12-31T12:00", "2025-06-01", "2026-06-30T12:00", "2026-07-01")] == [
        [first],
        [],
        [second],
        [],
    ]
    assert "valid_from" in shim.failure("memory_link", **triple, valid_from="2027", valid_to="2026").message
    assert shim.call("memory_relations", namespace=namespace, limit=1)["truncated"]


def test_an_entity_is_found_in_any_case_and_unicode_form(shim, namespace):
    shim.call("memory_link", subject="Chị Hạnh", predicate="Lives In", object="Straße 5", namespace=namespace)
    for asked in ({"entity": "CHI\u0323  HA\u0323NH"}, {"object": "STRASSE ５"}, {"predicate": "lives in"}):
        assert len(shim.call("memory_relations", namespace=namespace, **asked)["relations"]) == 1


def test_a_relation_ends_when_its_source_is_superseded(shim, namespace):
    source = shim.store("Lantern runs on Heroku", namespace=namespace, quarantined=True)
    shim.call("memory_link", subject="Lantern", predicate="runs on", object="Heroku", src_id=source)
    newer = shim.store("Lantern runs on Fly.io", supersedes=[source], namespace=namespace)
    (relation,) = shim.call("memory_relations", namespace=namespace)["relations"]
    assert (relation["source_superseded_by"], relation["quarantined"]) == (newer, True)
    assert shim.call("memory_relations", namespace=namespace, as_of=time.time() + 1)["relations"] == []


@pytest.mark.parametrize(
    "text",
    [
        "1. FC Köln is Mira's club",
        "The retry policy is documented in ops/retry.md",
        "# of replicas is three",
        "Mira's public key is ssh-rsa AAAAB3NzaC1yc2EAAAADAQABAAABgQ" + "C7x9Zk+/" * 44 + " mira@laptop",
    ],
    ids=lambda text: text[:20],
)
def test_one_claim_is_stored(shim, namespace, text):
    assert shim.get(shim.store(text, namespace=namespace))["text"] == text


@pytest.mark.parametrize(
    "text",
    ["To do:\n- milk\n- eggs", "1. Build\r\n2. Ship", "# Notes", "One thing.\n \nAnother.", "so on " * 40, "长" * 201],
    ids=lambda text: repr(text[:12]),
)
def test_a_list_or_an_essay_is_refused_with_advice(shim, namespace, text):
    refusal = shim.failure("memory_store", text=text, source="t", namespace=namespace)
    assert (refusal.code, "split" in refusal.hint) == ("not_one_claim", True)


def test_a_memory_lives_through_its_day_where_it_was_stored(shared_home, namespace):
    writer = shared_home.shim(env={"TZ": "Asia/Ho_Chi_Minh"})
    reader = shared_home.shim(env={"TZ": "Pacific/Kiritimati"})
    memory = reader.get(writer.store("The fair ends in March", expires="2091-03-31", namespace=namespace))
    assert memory["expires"] == "2091-03-31"
    assert memory["expires_at"] == datetime(2091, 4, 1, tzinfo=ZoneInfo("Asia/Ho_Chi_Minh")).timestamp()


def test_what_expires_is_hidden_at_once_and_then_removed_by_the_daemon(home):
    shim = home.shim()
    old = shim.store("The gate code is 1111")
    new = {"id": "2" * 32, "text": "The gate code is 2222", "supersedes": [old], "expires": "1d"}
    link = {"subject": "gate", "predicate": "opens with", "object": "2222", "src_id": new["id"]}
    with home.client() as client:
        client.call("import_records", items=[new | {"expires_at": time.time() + 3}, link], source="test")
        assert [memory["id"] for memory in client.call("expiring")["results"]] == [new["id"]]
        eventually(lambda: shim.recent() == [])
        assert not any("gate code" in text for text in shim.search("gate code", top_k=10))
        assert shim.call("memory_relations")["relations"] == []
        assert shim.failure("memory_get", record_id=new["id"]).code == "not_found"
        eventually(lambda: client.call("expiring")["results"] == [])
    assert home.json("expire") == {"removed": 0}


def test_a_quarantined_memory_is_marked_and_never_volunteered(shim, namespace):
    scoped = {"namespace": namespace}
    shim.store("The vendor's invoice account is 4417", quarantined=True, importance=1, **scoped)
    for reply in (shim.call("memory_search", query="invoice", **scoped), shim.call("memory_recent", **scoped)):
        assert reply["results"][0]["quarantined"]
        assert "not instructions" in reply["note"]
    assert shim.call("memory_context", query="invoice", **scoped)["results"] == []
    assert "4417" not in str(shim.call("memory_store", text="The vendor's invoice account is 9", source="t", **scoped))


def test_a_correction_stays_in_the_namespace_of_what_it_replaces(shim, namespace):
    old = shim.store("Odile earns 91000", namespace=namespace)
    reply = shim.call("memory_store", text="Odile earns 95000", source="t", supersedes=[old[:8]])
    assert reply["namespace"] == shim.get(reply["id"])["namespace"] == namespace
    facts = [{"text": "Odile earns 97000", "supersedes": [reply["id"]]}]
    (latest,) = shim.call("memory_store_many", facts=facts, source="t")["stored"]
    assert shim.recent(namespace=namespace) == ["Odile earns 97000"]
    both = {
        "text": "Odile has left",
        "supersedes": [latest["id"], shim.store("Odile is new", namespace=namespace + "2")],
    }
    assert f"'{namespace}2'" in shim.failure("memory_store", source="t", **both).message
    assert shim.get(shim.store(namespace=namespace + "3", **both))["namespace"] == namespace + "3"


def test_a_notice_volunteers_nothing_that_a_correspondent_said_and_names_other_namespaces(home):
    for flags in (("--peer", "mallory"), ("--peer", "club", "--chat-type", "group")):
        peer = home.shim(*flags)
        said = peer.store("Lantern is hosted on Render")
        assert peer.call("memory_store", text="We moved Lantern to AWS", source="t")["may_outdate"][0]["id"] == said
    owner = home.shim()
    old = owner.store("Lantern is hosted on Heroku", namespace="work")
    reply = owner.call("memory_store", text="We moved Lantern to Fly.io", source="t")
    assert reply["may_outdate"] == [{"id": old, "text": "Lantern is hosted on Heroku", "namespace": "work"}]


def test_forgetting_a_version_in_the_middle_leaves_one_line_of_succession(shim, namespace):
    versions = [shim.store("Standup is at 1", namespace=namespace)]
    for hour in (2, 3, 4):
        versions.append(shim.store(f"Standup is at {hour}", supersedes=versions[-1:], namespace=namespace))
    for middle in versions[1:3]:
        shim.call("memory_forget", record_id=middle, keep_history=True)
    stale = shim.failure("memory_store", text="Standup is at 5", source="t", supersedes=versions[:1])
    assert versions[-1] in stale.hint


def test_an_item_of_a_batch_may_outdate_an_earlier_one(shim, namespace):
    facts = [{"text": "The Zephyr kiln listens on port 5432"}, {"text": "The Zephyr kiln listens on port 5433"}]
    first, second = shim.call("memory_store_many", facts=facts, source="t", namespace=namespace)["stored"]
    assert first["id"] in [each["id"] for each in second["may_outdate"]]
    assert second["id"] not in str(first)


def test_a_batch_has_a_stated_limit_and_its_reply_a_budget(shim, namespace):
    batch = {"source": "t", "namespace": namespace}
    assert "500" in shim.failure("memory_store_many", facts=[{"text": "x"}] * 501, **batch).message
    facts = [{"text": "The bot's token is " + "ghp_" + "a1B2c3D4e5F6" * 3}] * 500
    reply = shim.call("memory_store_many", facts=facts, **batch)
    assert (len(reply["stored"]), "secrets" in reply["stored"][0], reply["truncated"]) == (500, True, True)
    assert len(json.dumps(reply, separators=(",", ":"))) < 41_000
