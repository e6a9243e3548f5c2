from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec import msgpack

from compartmentd.errors import InvalidInput, NotFound
from compartmentd.memory import lookup, types
from compartmentd.memory.access import Access, Identity
from compartmentd.memory.types import Memory, Relation, Secret
from compartmentd.settings import Config
from compartmentd.vault.records import Kind, Record
from compartmentd.vault.writing import Change

TOKEN = "ghp_" + "aB3dE5gH7jK9" * 3
TEXTS = ("Ana leads Harbor", "The gate is green", f"The bot's token is {TOKEN}", f"CI signs in with {TOKEN}")
NAMESPACES = ("main", "hr/pay", "other")

texts, picks = st.sampled_from(TEXTS), st.integers(0, 5)
steps = st.one_of(
    st.tuples(st.just("store"), texts, st.sampled_from("abc"), st.sampled_from([None, "3d", "9d"]), st.booleans()),
    st.tuples(st.just("supersede"), texts, picks),
    st.tuples(st.sampled_from(["forget", "link", "unlink"]), picks),
    st.tuples(st.just("end"), st.sampled_from(["2030", "2031"])),
    st.tuples(st.just("secret"), st.sampled_from(["one", "two", None])),
    st.tuples(st.just("grant"), st.sampled_from(["*", "main", "hr/*"]), st.sampled_from(["rw", "ro", "none", None])),
)
histories = st.lists(steps, max_size=6)


def act(replica, history):
    def pick(value_type, number):
        held = sorted(replica.values(value_type).values(), key=lambda each: each.created)
        return held[number % len(held)].id if held else "0" * 32

    triple = {"subject": "Ana", "predicate": "leads", "object": "Harbor"}
    for step in history:
        with suppress(NotFound, InvalidInput):
            match step:
                case "store", text, tag, expires, quarantined:
                    replica.remember(text, tags=[tag], expires=expires, quarantined=quarantined)
                case "supersede", text, number:
                    replica.remember(text, supersedes=[pick(Memory, number)])
                case "forget", number:
                    replica.call("forget", record_id=pick(Memory, number))
                case "link", number:
                    replica.call("link", src_id=pick(Memory, number), **triple)
                case "unlink", number:
                    replica.call("unlink", relation_id=pick(Relation, number))
                case "end", year:
                    replica.call("link", valid_to=year, **triple)
                case "secret", None:
                    replica.call("secret_remove", name="api")
                case "secret", value:
                    replica.call("secret_set", name="api", value=value)
                case "grant", _, None:
                    replica.call("revoke", caller="cursor")
                case "grant", namespace, level:
                    replica.call("grant", caller="cursor", namespace=namespace, level=level)


def levels(replica):
    access = Access(Identity(caller="cursor"), replica.store.catalog.grants, Config())
    return [("none", "ro", "rw").index(access.level(namespace)) for namespace in NAMESPACES]


def assert_rules_hold(replica):
    held, content = replica.values(), replica.content()
    assert {each for each, (kind, _) in content.items() if kind != Kind.TOMBSTONE} == held.keys()
    current = [each.text for each in replica.values(Memory).values() if not each.superseded_by]
    assert len(current) == len(set(current))
    assert sorted(current) == sorted(hit["text"] for hit in replica.call("recent", limit=100)["results"])
    assert all(each.src_id in (None, *held) for each in replica.values(Relation).values())
    secrets = replica.values(Secret).values()
    assert len({each.name for each in secrets}) == len(secrets)
    needed = {name for each in held.values() for name in lookup.references(each)}
    assert needed == {each.name for each in secrets if each.captured}


@settings(max_examples=40)
@given(histories, st.lists(st.tuples(histories, histories, st.booleans()), min_size=1, max_size=3))
def test_merging_is_the_same_in_either_order_and_only_once(blank, common, rounds):
    laptop = blank.copy()
    act(laptop, common)
    desktop = laptop.copy()
    for on_laptop, on_desktop, both_ways in rounds:
        act(laptop, on_laptop)
        act(desktop, on_desktop)
        before, reversed_order = (laptop.content(), desktop.content()), desktop.copy()
        superseded = {m.id for each in (laptop, desktop) for m in each.values(Memory).values() if m.superseded_by}
        foreseen = laptop.merge(desktop, dry_run=True)
        reversed_order.merge(laptop)
        assert laptop.merge(desktop) == foreseen | {"dry_run": False}

        merged = laptop.content()
        assert merged == reversed_order.content()
        assert all(merged[each][0] == Kind.TOMBSTONE for side in before for each in side if not side[each][0])
        assert merged.keys() >= before[0].keys() | before[1].keys()
        assert all(m.superseded_by for m in laptop.values(Memory).values() if m.id in superseded)
        assert_rules_hold(laptop)
        file = laptop.path.read_bytes()
        assert not laptop.merge(desktop)["changed"]
        assert laptop.path.read_bytes() == file
        if both_ways:
            desktop.merge(laptop)
            assert desktop.content() == merged
            assert not laptop.merge(desktop)["changed"]


grant_steps = st.lists(steps.filter(lambda step: step[0] == "grant"), min_size=1, max_size=3)


@settings(max_examples=25)
@given(grant_steps, grant_steps)
def test_concurrent_changes_of_a_grant_never_widen_access(blank, on_laptop, on_desktop):
    laptop = blank.copy()
    laptop.call("grant", caller="cursor", namespace="main", level="rw")
    desktop = laptop.copy()
    act(laptop, on_laptop)
    act(desktop, on_desktop)
    allowed = list(map(min, levels(laptop), levels(desktop), strict=True))
    laptop.merge(desktop)
    assert levels(laptop) == allowed


def test_a_later_grant_travels_even_if_it_is_wider(vault):
    vault.call("grant", caller="cursor", namespace="main", level="ro")
    other = vault.copy()
    other.call("grant", caller="cursor", namespace="*", level="rw")
    vault.merge(other)
    assert levels(vault) == [1, 2, 2]


def test_edits_of_one_memory_are_joined_field_by_field(vault):
    memory = vault.remember("The gate is green", expires="2d")
    other = vault.copy()
    vault.remember("The gate is green", tags=["home"], importance=0.9, expires="2d")
    other.remember("The gate is green", tags=["paint"], quarantined=True)
    successor = other.remember("The gate is red", supersedes=[memory])
    vault.merge(other)
    joined = vault.values()[memory]
    assert (set(joined.tags), joined.importance, joined.quarantined) == ({"home", "paint"}, 0.9, True)
    assert (joined.expires, joined.superseded_by) == (None, successor)


def test_a_folded_text_keeps_its_relations_and_goes_when_either_id_is_shredded(vault):
    other = vault.copy()
    first, second = vault.remember(TEXTS[0]), other.remember(TEXTS[0])
    assert vault.merge(other)["folded"] == 1
    relation = other.call("link", subject="Ana", predicate="leads", object="Harbor", src_id=second)["id"]
    other.remember(TEXTS[0], tags=["later"])
    vault.merge(other)
    assert (vault.values()[relation].src_id, vault.values()[first].tags) == (first, ("later",))
    other.call("forget", record_id=second, shred=True)
    vault.merge(other)
    assert vault.values() == {}


def test_two_values_of_one_secret_both_survive(vault):
    other = vault.copy()
    vault.call("secret_set", name="api", value="older")
    other.call("secret_set", name="api", value="newer")
    assert vault.merge(other)["secrets_renamed"] == 1
    by_value = {each.value: each.name for each in vault.values(Secret).values()}
    assert by_value["newer"] == "api"
    assert by_value["older"].startswith("api.conflict-")


@pytest.mark.parametrize("removed_by_name", [False, True])
def test_a_captured_secret_survives_with_a_memory_that_needs_it_unless_it_was_removed(vault, removed_by_name):
    memory = vault.remember(TEXTS[2])
    other = vault.copy()
    other.remember(TEXTS[3])
    if removed_by_name:
        (secret,) = vault.values(Secret).values()
        vault.call("secret_remove", name=secret.name)
    vault.call("forget", record_id=memory)
    vault.merge(other)
    assert [each.value for each in vault.values(Secret).values()] == ([] if removed_by_name else [TOKEN])


def test_credentials_are_taken_out_of_what_comes_in_and_what_is_unknown_is_kept(vault):
    other = vault.copy()
    memory = Memory(created=1.0, author="old", text=TEXTS[2], source="test", discovered="2026-01-01")
    stored = types.encode(memory, msgpack.encode({"future": 7}))
    other.store.vault.commit([Change("old", "store", [Record("1" * 32, 1, stored), Record("2" * 32, 77, stored)])])
    vault.merge(other)
    content = vault.content()
    assert TOKEN not in vault.values()["1" * 32].text
    assert [each.value for each in vault.values(Secret).values()] == [TOKEN]
    assert msgpack.decode(content["1" * 32][1])["future"] == 7
    assert content["2" * 32] == (77, stored)
    assert not vault.merge(other)["changed"]


def test_one_id_that_two_imports_gave_to_two_texts_loses_neither(vault):
    other = vault.copy()
    for replica, text in ((vault, TEXTS[0]), (other, TEXTS[1])):
        replica.call("import_records", items=[{"id": "7", "text": text}], source="test")
    mirrored = other.copy()
    mirrored.merge(vault)
    vault.merge(other)
    assert {each.text for each in vault.values().values()} == set(TEXTS[:2])
    assert vault.content() == mirrored.content()
    assert_rules_hold(vault)
    assert_rules_hold(mirrored)
