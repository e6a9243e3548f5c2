import json
import time
import uuid

import pytest


def ids(count):
    return [uuid.uuid4().hex for _ in range(count)]


def test_the_incumbents_export_keeps_ids_authors_and_history(mover):
    old, new, seed, link = ids(4)
    shared = {"source": "chat [web]", "discovered": "2026-03-14", "provenance": {"agent": "cursor", "host": "box"}}
    suffix = " [chat [web], 2026-03-14"
    export = [
        shared | {"id": old, "text": f"Deploys are on Monday{suffix}]", "superseded_by": new, "created": 1.7e9},
        shared | {"id": new, "text": f"Deploys [prod] are daily{suffix}, until 2999-01-01]", "expires": "2999-01-01"},
        shared | {"id": seed, "text": "Water boils", "provenance": {"host": "seed"}},
    ]
    relation = {"id": link, "subject": "Lantern", "predicate": "ships", "object": "daily", "src_id": new}
    relations = mover.save("r.json", {"relations": [relation | {"provenance": {"agent": "zed"}}], "note": "data"})
    assert mover.load(mover.save("old.jsonl", export)) == {"imported": 2, "skipped": 1}
    assert mover.load(relations) == {"relations": 1}
    expected = {"text": "Deploys are on Monday", "author": "cursor", "superseded_by": new, "created": 1.7e9}
    assert expected.items() <= mover.get(old).items()
    assert list(mover.memories()) == ["Deploys [prod] are daily"]
    assert [(each["id"], each["src_id"], each["author"]) for each in mover.relations()] == [(link, new, "zed")]
    assert mover.load(mover.folder / "old.jsonl") == {"duplicates": 2, "skipped": 1}
    assert mover.load(relations) == {"duplicates": 1}


def test_a_text_of_our_own_keeps_what_looks_like_a_suffix(mover):
    text = "The log said so [from chat, 2026-01-02]"
    mover.load(mover.save("ours.jsonl", [{"text": text, "source": "from chat", "discovered": "2026-01-02"}]))
    assert list(mover.memories()) == [text]


@pytest.mark.parametrize("order", [1, -1])
def test_a_duplicate_under_another_id_keeps_its_relations_and_history(mover, order):
    old, twin = ids(2)
    kept = mover.call("store", text="Ana leads Harbor", source="test", namespace=mover.namespace)["id"]
    lines = [
        {"id": old, "text": "Bo leads Harbor", "superseded_by": twin},
        {"subject": "Ana", "predicate": "leads", "object": "Harbor", "src_id": twin},
        {"id": twin, "text": "Ana leads Harbor"},
    ]
    file = mover.save("twin.jsonl", lines[::order])
    assert mover.load(file) == {"imported": 1, "relations": 1, "duplicates": 1}
    mover.load(mover.save("later.jsonl", [lines[1] | {"predicate": "runs"}]))
    assert mover.get(old)["superseded_by"] == kept
    assert [each["src_id"] for each in mover.relations()] == [kept, kept]
    mover.call("forget", record_id=kept)
    assert mover.load(file) == {"forgotten": 3}


def test_a_repeated_import_undoes_no_correction(mover):
    file = mover.save("plain.jsonl", [{"text": "The gate is red"}, {"text": "The shed is blue"}])
    mover.load(file)
    gate, _ = (each["id"] for each in mover.memories().values())
    mover.call("store", text="The gate is green", source="test", namespace=mover.namespace, supersedes=[gate])
    assert mover.load(file) == {"duplicates": 2}
    assert list(mover.memories()) == ["The shed is blue", "The gate is green"]


def test_an_id_says_nothing_of_a_text_that_was_shredded(mover):
    file = mover.save("plain.jsonl", [{"text": "The gate code is 1111"}])
    mover.load(file)
    (first,) = mover.memories().values()
    mover.call("forget", record_id=first["id"], shred=True)
    assert mover.load(file) == {"imported": 1}
    assert mover.memories()["The gate code is 1111"]["id"] != first["id"]


def test_a_relation_expires_with_its_source(mover):
    (source,) = ids(1)
    relation = {"subject": "door", "predicate": "opens with", "object": "4417", "src_id": source}
    file = mover.save(
        "past.jsonl", [{"id": source, "text": "The door opens with 4417", "expires": "2001-01-01"}, relation]
    )
    assert mover.load(file) == {"expired": 2}


def test_the_reference_servers_graph(mover):
    graph = [
        {"type": "entity", "name": "Ana", "entityType": "person", "observations": ["Speaks Basque", "Ana rows"]},
        {"type": "entity", "name": "Harbor", "entityType": "project", "observations": []},
        {"type": "relation", "from": "Ana", "to": "Harbor", "relationType": "leads"},
    ]
    assert mover.load(mover.save("memory.json", graph)) == {"imported": 3, "relations": 1}
    assert list(mover.memories()) == ["Ana: Speaks Basque", "Ana rows", "Harbor (project)"]
    assert mover.load(mover.save("graph.json", {"entities": graph[:2], "relations": graph[2:]})) == {"duplicates": 4}


def test_mem0(mover):
    record_id = str(uuid.uuid4())
    memory = {"id": record_id, "memory": "Is vegetarian", "user_id": "ana", "metadata": None, "updated_at": None}
    file = mover.save("mem0.json", {"results": [memory | {"created_at": "2025-07-01T10:00:00.123456-07:00"}]})
    assert [mover.load(file), mover.load(file)] == [{"imported": 1}, {"duplicates": 1}]
    stored = mover.get(record_id.replace("-", ""))
    assert (stored["discovered"], stored["tags"], stored["source"]) == ("2025-07-01", ["user:ana"], "mem0")


RECORDS = [{"text": "Oak is hard", "discovered": "2024-02-13"}, {"text": "Pine is soft", "discovered": "2024-02-13"}]
SAVED = {
    "array": json.dumps(RECORDS),
    "indented": "\ufeff" + json.dumps(RECORDS, indent=2).replace("\n", "\r\n"),
    "one to a line": "[\n" + ",\n".join(map(json.dumps, RECORDS)) + "\n]",
    "jq": "\n".join(json.dumps(each, indent=2) for each in RECORDS),
    "capitals": json.dumps(RECORDS).replace("text", "Text").replace("discovered", "DISCOVERED "),
    "day first": json.dumps(RECORDS).replace("2024-02-13", "13/02/2024"),
}


@pytest.mark.parametrize("form", SAVED)
def test_json_reads_the_same_however_it_was_saved(mover, form):
    assert mover.load(mover.save("wood.json", SAVED[form])) == {"imported": 2}
    assert [{"text": text, "discovered": each["discovered"]} for text, each in mover.memories().items()] == RECORDS


def test_each_rejected_record_is_named(mover):
    lines = (
        '{"text": "cut sho\n{"text": "Elm"}\n{"text": "Ash", "discovered": "01/02/2024"}\n{"text": "a", "Text": "b"}\n'
    )
    result = mover.load(mover.save("bad.jsonl", lines + '["Yew", 5]'), status=2)
    assert [(each["line"], each.get("item")) for each in result["errors"]] == [(1, None), (3, None), (4, None), (5, 2)]
    assert "2024-01-02 or 2024-02-01" in result["errors"][1]["error"] and list(mover.memories()) == ["Elm", "Yew"]
    assert mover.load(mover.save("cut.json", '[\n"a",\n{"text": '), status=2)["errors"][0]["line"] == 3
    assert "UTF-16" in mover.home.run("import", mover.save("wide.jsonl", lines.encode("utf-16")), status=2).stderr


def test_a_dry_run_counts_repeats_across_batches(mover):
    file = mover.save(
        "long.jsonl", [{"text": f"Shelf {n % 150} is full", "tags": [f"t{n // 600}"]} for n in range(1200)]
    )
    assert mover.load(file) == {"imported": 150, "duplicates": 1050}
    assert list(mover.memories()) == [f"Shelf {n} is full" for n in range(150)]


def test_a_pipe_is_read(mover):
    done = mover.home.json("import", "/dev/stdin", "--namespace", mover.namespace, stdin='{"text": "Piped"}\n')
    assert done["imported"] == 1


def test_our_encrypted_export_is_recognised(home):
    home.run("store", "The spare key is under the fern", "--source", "test")
    home.confirmed("export", "all.export")
    assert json.loads(home.confirmed("import", "all.export", "--json").stdout)["duplicates"] == 1


def test_a_line_that_has_expired_still_supersedes(mover):
    first, second, third = ids(3)
    lines = [
        {"id": first, "text": "The gate code is 1111"},
        {"id": second, "text": "The gate code is 2222", "supersedes": [first], "expires": "2020-01-01"},
    ]
    assert mover.load(mover.save("codes.jsonl", lines)) == {"imported": 1, "expired": 1}
    assert (mover.memories(), mover.get(first)["superseded_by"]) == ({}, second)
    mover.load(mover.save("more.jsonl", [{"id": third, "text": "The gate code is 3333", "supersedes": [second]}]))
    assert mover.get(first)["superseded_by"] == third


def test_a_line_may_supersede_one_that_comes_in_a_later_batch(mover):
    first, second, third = ids(3)
    lines = [
        {"id": third, "text": "Standup is at nine", "supersedes": [second]},
        {"id": second, "text": "Standup is at ten", "supersedes": [first]},
        *[{"text": "Gone", "expires": "2020-01-01"}] * 1000,
        {"id": first, "text": "Standup is at nine"},
    ]
    assert mover.load(mover.save("newest-first.jsonl", lines)) == {"imported": 3, "expired": 1000}
    assert [mover.get(each)["superseded_by"] for each in (first, second, third)] == [second, third, None]


def test_a_line_with_an_id_undoes_a_correction_only_if_it_is_newer(mover):
    scoped, line = {"source": "test", "namespace": mover.namespace}, {"text": "The gate is red"}
    red = mover.call("store", **line, **scoped)["id"]
    mover.call("store", text="The gate is green", supersedes=[red], **scoped)
    undated, older, newer = ids(3)
    relation = {"subject": "gate", "predicate": "is", "object": "red", "src_id": older}
    stale = [line | {"id": undated}, line | {"id": older, "created": "2020-01-01"}, relation]
    assert mover.load(mover.save("stale.jsonl", stale)) == {"duplicates": 2, "relations": 1}
    assert (list(mover.memories()), mover.relations()[0]["src_id"]) == (["The gate is green"], red)
    assert mover.load(mover.save("new.jsonl", [line | {"id": newer, "created": time.time()}])) == {"imported": 1}


def test_a_file_with_a_texts_history_may_also_hold_it_as_current(mover):
    first, gone, again = ids(3)
    lines = [{"id": first, "text": "The gate is red", "superseded_by": gone}, {"id": again, "text": "The gate is red"}]
    assert mover.load(mover.save("history.jsonl", lines)) == {"imported": 2}


def test_an_exported_time_near_1970_comes_back(mover):
    line = {"subject": "Ana", "predicate": "lives in", "object": "Graz", "valid_from": 31536000.0, "valid_to": 20261230}
    table_row = line | {"object": "Linz", "valid_from": 2020.0, "valid_to": 2022.0}
    mover.load(mover.save("seventies.jsonl", [line | {"id": ids(1)[0], "author": "user"}, table_row]))
    assert {each["period"] for each in mover.relations()} == {"1971-01-01..2026-12-30", "2020-01-01..2022-12-31"}
