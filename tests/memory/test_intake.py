"""Credentials on their way into memory."""

import json
import re

import pytest

from invented import FORMATS, draw, key, one_of_each

REFERENCE = re.compile(r"secret://([a-z0-9-]+?-[0-9a-f]{12})")


def held(home):
    with home.client() as client:
        names = [each["name"] for each in client.call("secret_list")["secrets"]]
        return client.call("secret_reveal", names=names)["values"]


def test_every_format_by_every_way_in_is_kept_and_never_shown(home):
    shim, ways = home.shim(), [one_of_each(seed) for seed in range(6)]
    stored, batched, tagged, linked, imported, related = ways
    replies = [shim.call("memory_store", text=f"Deploy with {each} now", source="chat") for each in stored]
    assert all(len(reply["secrets"]) == 1 and "secret store" in reply["notice"] for reply in replies)
    facts = [
        {"text": f"Fact {n}", "source": a, "tags": [b]} for n, (a, b) in enumerate(zip(batched, tagged, strict=True))
    ]
    replies.append(shim.call("memory_store_many", facts=facts, source="chat"))
    replies += [shim.call("memory_link", subject="shop", predicate="uses", object=each) for each in linked]
    lines = [{"text": f"密钥：{each}。"} for each in imported]
    lines += [{"subject": each, "predicate": "opens", "object": "shop"} for each in related]
    (home.path / "in.jsonl").write_text("\n".join(map(json.dumps, lines)))
    replies.append(home.json("import", "in.jsonl"))
    (home.path / "in.jsonl").unlink()

    replies += [shim.get(reply["id"]) for reply in replies[: len(stored)]]
    replies += [shim.call("memory_search", query=query, top_k=100) for query in ("deploy", "密钥", stored[0])]
    replies += [shim.call("memory_recent", limit=1000), shim.call("memory_relations", limit=1000)]
    replies += [shim.call("memory_context", max_chars=40_000), shim.call("memory_status")]
    replies += [home.run("audit", "log").stdout, home.run("secrets", "list").stdout]
    home.confirmed("export", "out.jsonl", "--plaintext")
    everything = [each for way in ways for each in way]
    fragments = [max(each.splitlines(), key=len)[-20:] for each in everything]
    assert len(set(everything)) == 6 * len(FORMATS)
    assert [each for each in fragments if each in json.dumps(replies)] == []
    assert home.files_holding(*fragments) == []
    home.restart()
    assert sorted(held(home).values()) == sorted(everything)
    assert home.run("secrets", "get", replies[0]["secrets"][0]).stdout == stored[0] + "\n"


@pytest.mark.parametrize("field", ["namespace", "kind", "expires", "discovered", "importance", "supersedes"])
def test_a_refusal_does_not_repeat_a_credential(shim, field):
    error = shim.failure("memory_store", text="A fact", source="chat", **{field: key("github")})
    assert field in error.message
    assert key("github")[4:16] not in error.message + error.hint


def test_a_secret_goes_with_the_last_record_that_refers_to_it(shared_home, shim, namespace):
    value = key("stripe", namespace)
    first = shim.call("memory_store", text=f"Billing uses {value}", source="chat", namespace=namespace)
    (reference,) = first["secrets"]
    run_on = shim.store(f"See {reference}abc123-0123456789ab", namespace=namespace)
    relation = shim.call("memory_link", subject="billing", predicate="uses", object=value, namespace=namespace)
    for record_id in (first["id"], run_on):
        shim.call("memory_forget", record_id=record_id)
        assert value in held(shared_home).values()
    shim.call("memory_unlink", relation_id=relation["id"])
    assert value not in held(shared_home).values()


def test_a_text_stored_again_is_one_memory_with_or_without_its_references(shared_home, shim, namespace):
    password, token = draw("{a12}", namespace), draw("{a32}", namespace)
    text = f"postgres://app:{password}@db/shop API_KEY={token}，Bearer {key('jwt', namespace)}"
    record_id = shim.store(text, namespace=namespace)
    shown = shim.get(record_id)["text"]
    values = held(shared_home)
    assert REFERENCE.sub(lambda found: values[found[1]], shown) == text
    again = shim.call("memory_store", text=shown, source="chat", namespace=namespace)
    assert (again["id"], again["duplicate"], "secrets" in again) == (record_id, True, False)

    shared_home.run("secrets", "rm", REFERENCE.findall(shown)[0])
    assert shim.store(text, namespace=namespace) == record_id
    assert held(shared_home) == values


def test_a_relation_that_names_a_credential_gives_it_up(shared_home, shim, namespace):
    value = draw("{a32}", namespace)
    shim.call("memory_link", subject="billing", predicate="has API key", object=value, namespace=namespace)
    (relation,) = shim.call("memory_relations", namespace=namespace)["relations"]
    assert held(shared_home)[REFERENCE.fullmatch(relation["object"])[1]] == value


def test_a_refused_batch_keeps_no_secret(shared_home, shim, namespace):
    facts = [{"text": f"Use {key('npm', namespace)}"}, {"text": "Later", "supersedes": ["0" * 32]}]
    shim.failure("memory_store_many", facts=facts, source="chat", namespace=namespace)
    assert key("npm", namespace) not in held(shared_home).values()
