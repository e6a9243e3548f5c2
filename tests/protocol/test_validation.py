"""Odd, careless and oversized input gets a clear answer, and the session goes on."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st


@pytest.mark.parametrize(
    "tags", [["tax", "2031"], "tax, 2031", '["tax","2031"]', ["tax", 2031], [" tax", "TAX", "", 2031]]
)
def test_tags_in_any_shape_are_the_same_tags(shim, namespace, tags):
    stored = shim.store("The tax return is due in April", tags=tags, namespace=namespace)
    assert shim.get(stored)["tags"] == ["tax", "2031"]
    assert shim.search("", tags=tags, namespace=namespace) == ["The tax return is due in April"]


@pytest.mark.parametrize(
    ("arguments", "named"),
    [
        ({"expiry": "1d"}, "`expires`"),
        ({"source": ""}, "source"),
        ({"source": None}, "source"),
        ({"text": "  "}, "text"),
        ({"discovered": "last tuesday"}, "discovered"),
        ({"discovered": "03/04/2026"}, "2026-03-04 or 2026-04-03"),
        ({"expires": "2027-05-01x"}, "expires"),
        ({"expires": "2001-01-01"}, "expires"),
        ({"expires": -3}, "expires"),
        ({"importance": 7}, "importance"),
        ({"importance": True}, "importance"),
        ({"kind": "rumour"}, "fact, opinion"),
        ({"raw": True}, "raw"),
        ({"namespace": "packs/starter"}, "namespace"),
        ({"namespace": "Packs/Mine"}, "namespace"),
        ({"namespace": "hr/*"}, "`*`"),
        ({"discovered": 45000}, "1970"),
        ({"discovered": "2026.05"}, "month"),
        ({"source": "s" * 200_000}, "1,024"),
        ({"namespace": "n" * 1_000_000}, "255"),
        ({"tags": [f"t{n}" for n in range(50_000)]}, "64"),
        ({"importance": 10**30}, "64 bits"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_a_bad_argument_is_refused_by_name(shim, namespace, arguments, named):
    refusal = shim.failure("memory_store", **{"text": "A claim", "source": "test", "namespace": namespace, **arguments})
    assert refusal.code == "invalid"
    assert named in refusal.message
    assert len(refusal.message) < 300
    assert shim.recent(namespace=namespace) == []


@pytest.mark.parametrize("blank", [None, "", " "])
def test_null_or_blank_text_stands_for_any_optional_argument(shim, namespace, blank):
    schemas = {tool["name"]: tool["inputSchema"] for tool in shim.request("tools/list")["result"]["tools"]}

    def call(tool, **given):
        return shim.call(tool, **dict.fromkeys(schemas[tool]["properties"], blank) | given)

    fact = dict.fromkeys(schemas["memory_store"]["properties"], blank) | {"text": f"Blanks are fine in {namespace}"}
    (stored,) = call("memory_store_many", facts=[fact], source="test")["stored"]
    assert call("memory_store", text=fact["text"], source="t", supersedes=[blank], tags=[blank])["id"] == stored["id"]
    got = call("memory_get", record_id=stored["id"])
    assert (got["importance"], got["namespace"], got["source"], got["tags"]) == (0.5, "main", "test", [])
    linked = call("memory_link", subject=namespace, predicate="is", object="blank")["id"]
    assert [each["id"] for each in call("memory_relations", entity=namespace)["relations"]] == [linked]
    for tool, asked in (("memory_search", {"query": namespace}), ("memory_recent", {}), ("memory_context", {})):
        assert call(tool, **asked)["results"]
    shim.call("memory_unlink", relation_id=linked)
    call("memory_forget", record_id=stored["id"])


def test_an_empty_shell_variable_is_not_taken_for_no_namespace(shared_home):
    assert "namespace" in shared_home.run("store", "Private", "--source", "t", "--namespace", "", status=2).stderr


def test_a_namespace_is_the_same_in_any_case_and_an_unknown_one_is_said_to_be(shim, namespace):
    facts = [
        {"text": "Harbor ships on Fridays", "namespace": name} for name in (f"{namespace}/Café", f"{namespace}/CAFÉ")
    ]
    assert shim.call("memory_store_many", facts=facts, source="t")["stored"][1]["duplicate"]
    reply = shim.call("memory_store", text="Harbor is written in Go", source="t", namespace=f"{namespace}/cafe\u0301")
    assert reply["namespace"] == f"{namespace}/Café"
    assert len(shim.recent(namespace=f"{namespace.upper()}/CAFÉ")) == 2
    for tool, asked in (("search", {"query": "Harbor"}), ("recent", {}), ("context", {}), ("relations", {})):
        assert f"{namespace}/Café" in shim.call(f"memory_{tool}", namespace=f"{namespace}/Cafes", **asked)["warning"]
        assert "`*`" in shim.failure(f"memory_{tool}", namespace="*", **asked).message
    assert "warning" not in shim.call("memory_relations", namespace=f"{namespace}/café")


def test_a_batch_with_a_bad_item_stores_nothing(shim, namespace):
    for bad in ({"text": "Second", "expires": "soon"}, {"text": "Second", "supersedes": ["f" * 32]}, {"txt": "x"}, 7):
        refusal = shim.failure("memory_store_many", facts=[{"text": "First"}, bad], source="test", namespace=namespace)
        assert "facts[1]" in refusal.message
    assert shim.recent(namespace=namespace) == []


def test_an_items_value_wins_over_the_batchs(shim, namespace):
    facts = [{"text": "One", "source": "own", "discovered": "2020-02-02"}, {"text": "Two"}, {"text": "Two"}]
    reply = shim.call("memory_store_many", facts=facts, source="shared", namespace=namespace, discovered="2021-01-01")
    one, two, again = reply["stored"]
    assert (reply["count"], again) == (3, {"id": two["id"], "duplicate": True})
    assert [(m["source"], m["discovered"]) for m in map(shim.get, (one["id"], two["id"]))] == [
        ("own", "2020-02-02"),
        ("shared", "2021-01-01"),
    ]


def test_top_k_has_a_stated_limit_and_replies_a_budget(shim):
    assert "1,000" in shim.failure("memory_search", query="port", top_k=100_000).message
    reply = shim.call("memory_search", query="port", top_k=1000)
    assert (reply["truncated"], len(reply["results"]) + reply["left_out"]) == (True, 1000)
    assert len(json.dumps(reply, ensure_ascii=False, separators=(",", ":"))) < 41_000


def request(request_id, arguments, *, id_last=False):
    params = b'"method":"tools/call","params":{"name":"memory_store","arguments":%s}' % arguments
    members = [b'"jsonrpc":"2.0"', b'"id":%d' % request_id, params]
    return b"{" + b",".join(reversed(members) if id_last else members) + b"}"


@pytest.mark.parametrize("id_last", [False, True])
@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (b'{"id":5,"text":"%s"}' % (b"x" * 5_000_000), "limit"),
        (b'{"tags":%s}' % (b"[" * 100_000 + b"]" * 100_000), "limit"),
        (b'{"tags":%s}' % (b"[" * 1200 + b"]" * 1200), "limit"),
        (b'{"text":"\\ud83d","source":"s"}', "surrogate"),
        (b'{"text":"\xff","source":"s"}', "UTF-8"),
        (b'{"text":}', "JSON"),
    ],
    ids=lambda value: str(value[:12]),
)
def test_a_bad_line_gets_an_error_with_its_id_and_the_ping_is_answered(shim, arguments, cause, id_last):
    shim.write(request(77, arguments, id_last=id_last))
    reply = shim.read()
    assert reply["id"] == 77
    assert "error" in reply or reply["result"]["isError"]
    assert cause in json.dumps(reply)
    assert shim.request("ping")["result"] == {}


def test_text_comes_back_exactly_in_any_locale(shared_home, namespace):
    legacy = {"LC_ALL": "C", "PYTHONIOENCODING": "cp1252"}
    shim = shared_home.shim(env=legacy)

    @settings(max_examples=40)
    @given(st.text(st.characters(codec="utf-8", exclude_categories=["Zl", "Zp", "Cc"]), max_size=60))
    def round_trip(tail):
        text = f"{next(counter)} Chị Hạnh 林 ☕ \x00 {tail}"
        assert shim.get(shim.store(text, namespace=namespace))["text"] == text

    counter = iter(range(10**6))
    round_trip()
    stored = shared_home.json("store", "Žluťoučký 林", "--source", "t", "--namespace", namespace, env=legacy)
    assert shared_home.json("get", stored["id"], env=legacy)["text"] == "Žluťoučký 林"


def test_no_control_character_reaches_the_terminal(shared_home, shim, namespace):
    hostile = "\x1b[2J\x1b]0;x\x07 \x9b31m \x00 \u202e <script> wombat"
    stored = shim.store(hostile, source=hostile, tags=[hostile], namespace=namespace)
    shim.call("memory_link", subject=hostile, predicate="is", object=hostile, namespace=namespace)
    scoped = ("--namespace", namespace)
    for command in (("get", stored), ("search", "wombat", *scoped), ("recent", *scoped), ("relations", *scoped)):
        for flags in ((), ("--json",)):
            shown = shared_home.run(*command, *flags).stdout
            assert "wombat" in shown
            assert not set(shown) & set("\x1b\x07\x9b\x00\u202e")
    assert shared_home.json("get", stored)["text"] == hostile


def test_a_text_longer_than_the_models_window_is_found_by_its_end(shared_home, shim, namespace):
    text = "The quarterly budget meeting went over travel costs again. " * 400 + "Our parrot is named Quillon."
    stored = shared_home.json("store", text, "--source", "t", "--namespace", namespace, "--raw")["id"]
    shim.store("The budget for travel was cut", namespace=namespace)
    for query in ("Quillon", "what is our pet bird called"):
        (hit,) = shim.call("memory_search", query=query, namespace=namespace, top_k=1)["results"]
        assert (hit["id"], "offset=8000" in hit["truncated"]) == (stored, True)
    assert "".join(shim.call("memory_get", record_id=stored, offset=n)["text"] for n in (0, 8000, 16000)) == text
