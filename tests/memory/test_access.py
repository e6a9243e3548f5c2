"""Grants, group chats and correspondents: one gate on every path."""

import json
import shutil
from pathlib import Path

import pytest

from compartmentd.errors import Denied
from compartmentd.protocol.registry import OPERATIONS
from harness import Home

PRIVATE = "Odile's salary is 91000"


def everything_seen(shim, record_id):
    """Every answer that a session can get that could betray the private memory."""
    calls = [
        ("memory_search", {"query": PRIVATE, "top_k": 20}),
        ("memory_search", {"query": "", "tags": ["pay"]}),
        ("memory_search", {"query": "salary", "namespace": "hr/pay"}),
        ("memory_recent", {}),
        ("memory_context", {"query": "salary"}),
        ("memory_relations", {}),
        ("memory_relations", {"entity": "Odile"}),
        ("memory_list_namespaces", {}),
        ("memory_status", {}),
        ("memory_get", {"record_id": record_id}),
        ("memory_get", {"record_id": record_id[:8]}),
        ("memory_forget", {"record_id": record_id}),
        ("memory_link", {"subject": "a", "predicate": "b", "object": "c", "src_id": record_id}),
        ("memory_store", {"text": "Odile's salary is 1", "source": "t", "supersedes": [record_id]}),
        ("memory_store", {"text": PRIVATE, "source": "t", "namespace": "hr/pay"}),
    ]
    return [shim.request("tools/call", {"name": name, "arguments": given})["result"] for name, given in calls]


def test_a_restricted_caller_a_group_and_a_peer_cannot_tell_that_a_private_memory_exists(home):
    home.confirmed("grant", "*", "*", "rw")
    home.confirmed("grant", "cursor", "*", "rw")
    home.confirmed("grant", "cursor", "hr/*", "none")
    owner = home.shim()
    outside = [
        home.shim("--caller", "cursor"),
        home.shim("--chat-type", "group"),
        home.shim(env={"COMPARTMENT_CHAT_TYPE": "Channel"}),
        home.shim("--peer", "alice"),
    ]
    private = owner.store(PRIVATE, namespace="hr/pay", tags=["pay"])
    owner.call("memory_link", subject="Odile", predicate="earns", object="91000", src_id=private)
    with_it = [everything_seen(shim, private) for shim in outside]
    assert "may_outdate" not in outside[0].call("memory_store", text="Odile's salary is 5", source="t")
    outside[0].call("memory_forget", record_id=outside[0].call("memory_recent")["results"][0]["id"])
    assert owner.get(private)["superseded_by"] is None
    owner.call("memory_forget", record_id=private)
    assert [everything_seen(shim, private) for shim in outside] == with_it


def test_grants_apply_at_once_and_travel_with_the_file(home):
    cursor, misspelt, unnamed = home.shim("--caller", "cursor"), home.shim("--caller", "cursr"), home.shim()
    shared = unnamed.store("Everyone shares by default")
    assert misspelt.recent() == ["Everyone shares by default"]
    home.confirmed("grant", "cursor", "main", "ro", passphrase="wrong", status=5)
    home.confirmed("grant", "cursor", "main", "ro")
    home.confirmed("grant", "cursor", "own", "rw", "--default")
    assert cursor.get(cursor.store("Kept in its own place"))["namespace"] == "own"
    assert cursor.get(shared)["text"] == "Everyone shares by default"
    assert cursor.failure("memory_forget", record_id=shared).code == "denied"
    for stranger in (misspelt, unnamed):
        assert stranger.failure("memory_recent").code == "denied"
        assert stranger.failure("memory_store", text="Let me in", source="t").code == "denied"
    home.confirmed("--caller", "cursor", "grant", "cursor", "*", "rw", status=7)
    assert len(home.json("recent")["results"]) == 2
    home.confirmed("grant", "cursor", "main", "--remove")
    assert cursor.recent() == ["Kept in its own place"]

    with Home() as elsewhere:
        elsewhere.vault.parent.mkdir()
        shutil.copy(home.vault, elsewhere.vault)
        elsewhere.unlock()
        assert elsewhere.shim("--caller", "cursor").recent() == ["Kept in its own place"]


def test_a_callers_block_in_the_settings_file_is_enforced(empty_home):
    callers = {"*": {"grants": {"*": "rw"}}, "cursor": {"default_namespace": "c", "grants": {"c": "rw", "main": "ro"}}}
    inherited = {"auto_lock_minutes": 30, "duplicate_threshold": 0.97, "index_precision": "f32"}
    empty_home.vault.parent.mkdir()
    Path(f"{empty_home.vault}.config.json").write_text(json.dumps({"callers": callers, "settings": inherited}))
    said = empty_home.confirmed("init", "--no-app").stderr
    assert all(said.count(word) == 1 for word in ("duplicate_threshold", "really locks", "`callers`"))
    cursor = empty_home.shim("--caller", "cursor")
    assert cursor.get(cursor.store("Goes to its default"))["namespace"] == "c"
    assert cursor.failure("memory_store", text="Not here", source="t", namespace="main").code == "denied"


def test_a_group_gets_only_what_is_opened_to_it_and_cannot_lock(home):
    owner, group = home.shim(), home.shim("--chat-type", "group")
    owner.store(PRIVATE)
    owner.store("The club meets on Fridays", namespace="club")
    home.configure(unlock_tool_enabled=True)
    for tool, arguments in (
        ("memory_store", {"text": "Planted", "source": "t"}),
        ("memory_lock", {}),
        ("memory_unlock", {"passphrase": "guess"}),
        ("memory_forget", {"record_id": group.call("memory_search", query="redis port")["results"][0]["id"]}),
    ):
        assert group.failure(tool, **arguments).code == "denied"
    in_group = {"env": {"COMPARTMENT_CHAT_TYPE": "group"}}
    assert home.json("recent", **in_group)["results"] == []
    for command in (["lock"], ["stop"], ["grant"], ["config"], ["expire", "--list"]):
        home.run(*command, status=7, **in_group)
    home.run("recent", env={"COMPARTMENT_CHAT_TYPE": "gruop"}, status=2)
    home.run("serve", "--peer", "", status=2)

    home.confirmed("grant", "chat:group", "club", "rw", "--default")
    group.store("The club has a new room")
    assert group.recent() == ["The club meets on Fridays", "The club has a new room"]
    assert home.shim("--chat-type", "channel").recent() == []
    assert len(owner.recent()) == 3
    home.configure(scope={"default": "allow", "rules": [{"action": "deny", "match": {"chatType": "channel"}}]})
    assert PRIVATE in group.recent()


def test_each_correspondents_memories_are_kept_apart(home):
    alice, star = home.shim("--peer", "alice"), home.shim("--peer", "*")
    alice.store("Alice is planning a surprise")
    star.store("A name is no pattern")
    assert (alice.recent(), star.recent()) == (["Alice is planning a surprise"], ["A name is no pattern"])
    assert home.shim("--peer", "alice", "--chat-type", "group").recent() == []
    owner = home.shim()
    assert (len(owner.recent()), owner.call("memory_context")["results"]) == (2, [])
    namesake = home.shim("--peer", "Alice")
    namesake.store("An id has one spelling")
    assert (namesake.recent(), len(alice.recent())) == (["An id has one spelling"], 1)


def test_an_agents_connection_is_never_the_owners(shared_home):
    with shared_home.client(owner=False) as client:
        for operation in (each for each in OPERATIONS.values() if not each.agent):
            with pytest.raises(Denied):
                client.call(operation.name)


def test_a_grant_holds_in_any_spelling_and_a_warning_names_no_hidden_namespace(home):
    owner, cursor = home.shim(), home.shim("--caller", "cursor")
    owner.store(PRIVATE, namespace="Hr/Pay")
    home.confirmed("grant", "*", "*", "rw")
    home.confirmed("grant", "cursor", "*", "rw")
    home.confirmed("grant", "cursor", "hr/*", "none")
    for spelling in ("HR/pay", "Hr/Pay", "ｈｒ/new"):
        assert cursor.failure("memory_store", text="Planted", source="t", namespace=spelling).code == "denied"
        assert repr(spelling) in cursor.failure("memory_recent", namespace=spelling).message
    assert cursor.recent() == []
    assert "Hr/Pay" in owner.call("memory_recent", namespace="hr-pay")["warning"]
    assert "Pay" not in cursor.call("memory_recent", namespace="hr-pay")["warning"]
    assert owner.get(owner.store("Leave is 30 days", namespace="HR/leave"))["namespace"] == "hr/leave"
    home.confirmed("grant", "cursor", "HR/*", "ro")
    assert PRIVATE in cursor.recent()
    home.confirmed("grant", "cursor", "Hr/*", "--remove")
    assert home.json("grant")["callers"]["cursor"]["grants"] == {"*": "rw"}


def test_a_caller_that_is_held_back_changes_no_setting_and_an_unregistered_one_is_told(home):
    home.confirmed("grant", "cursor", "main", "ro")
    home.confirmed("grant", "zed", "*", "rw")
    stranger = home.shim("--caller", "cursr")
    status = stranger.call("memory_status")
    assert ("not a registered" in status["denied"], "grant" in status["hint"]) == (True, True)
    assert "not a registered" in home.run("--caller", "cursr", "status").stdout
    assert stranger.failure("memory_lock").code == "denied"
    for caller in ("cursor", "cursr"):
        home.run("--caller", caller, "config", "unlock_tool_enabled", "true", status=7)
        home.run("--caller", caller, "config", "unset", "scope", status=7)
    home.run("--caller", "zed", "config", "max_memory_chars", "300")
    home.shim("--caller", "cursor").call("memory_lock")
    assert home.run("--caller", "cursor", "config", "unlock_tool_enabled", "true", status=None).returncode
    settings = home.json("--caller", "cursor", "config")["settings"]
    assert (settings["unlock_tool_enabled"], settings["max_memory_chars"]) == (False, 300)


def test_a_correction_does_not_land_with_a_correspondent_unasked(shared_home, shim, namespace):
    peer = shared_home.shim("--peer", namespace + "*b")
    said = peer.store("The owner lives in Paris")
    said = peer.store("The owner lives in Lyon", supersedes=[said])
    assert "namespace" in shim.failure("memory_store", text="I live in Oslo", source="me", supersedes=[said]).hint
    shim.store("I live in Oslo", supersedes=[said], namespace=namespace)
    assert peer.recent() == []
    shim.store("Hello", namespace=f"peer/{namespace}*c")
