"""The shim, judged by the official client and by the letter of each revision."""

import json

import anyio
import psutil
from hypothesis import given
from hypothesis import strategies as st
from mcp import Client, StdioServerParameters
from mcp_types.version import HANDSHAKE_PROTOCOL_VERSIONS, MODERN_PROTOCOL_VERSIONS

from compartment_shim.protocol import Protocol
from harness import BIN, PASSPHRASE

META = "io.modelcontextprotocol/"
KEPT_NAMES = """store store_many search get recent forget link relations unlink list_namespaces status selftest
lock unlock"""


async def drive_every_tool(home, mode, revision):
    server = StdioServerParameters(command=str(BIN / "compartment"), args=["serve"], env=home.env, cwd=home.path)
    async with Client(server, mode=mode) as client:
        called = set()

        async def call(tool, **arguments):
            called.add(f"memory_{tool}")
            result = await client.call_tool(f"memory_{tool}", arguments)
            assert not result.is_error, result
            assert result.structured_content is None
            (block,) = result.content
            return json.loads(block.text)

        assert client.protocol_version == revision
        text = f"Mira's bicycle lock is orange ({revision})"
        stored = await call("store", text=text, source="chat")
        assert (await call("store_many", facts=[{"text": text}], source="chat"))["stored"][0]["duplicate"]
        assert (await call("search", query="colour of the bike lock"))["results"][0]["id"] == stored["id"]
        assert (await call("get", record_id=stored["id"]))["text"] == text
        assert (await call("recent"))["results"][-1]["id"] == stored["id"]
        assert (await call("context"))["results"][0]["text"] == text
        assert await call("update", record_id=stored["id"], importance=0.6) == {"id": stored["id"]}
        linked = await call("link", subject="Mira", predicate="owns", object="a bicycle")
        assert (await call("relations", entity="mira"))["relations"][0]["id"] == linked["id"]
        assert (await call("unlink", relation_id=linked["id"]))["removed"]
        assert {"namespace": "main", "records": 1} in await call("list_namespaces")
        assert (await call("selftest"))["failed"] == 0
        assert await call("forget", record_id=stored["id"], shred=True) == {"id": stored["id"], "shredded": True}
        assert await call("lock") == {"locked": True}
        assert (await client.call_tool("memory_search", {"query": "lock"})).is_error
        assert await call("unlock", passphrase=PASSPHRASE) == {"locked": False}
        assert (await call("status"))["organic_records"] == 0
        assert called == {tool.name for tool in (await client.list_tools()).tools}
        assert called >= {f"memory_{name}" for name in KEPT_NAMES.split()}


def test_the_official_client_drives_every_tool_on_every_revision(home, monkeypatch):
    home.configure(unlock_tool_enabled=True)
    for revision in HANDSHAKE_PROTOCOL_VERSIONS:
        monkeypatch.setattr("mcp.client.session.LATEST_HANDSHAKE_VERSION", revision)
        anyio.run(drive_every_tool, home, "legacy", revision)
    anyio.run(drive_every_tool, home, "auto", MODERN_PROTOCOL_VERSIONS[-1])


def test_without_a_vault_the_agent_is_told_what_to_run(empty_home):
    shim = empty_home.shim()
    assert shim.request("initialize", {"protocolVersion": "1999-01-01"})["result"]["protocolVersion"] == "2025-11-25"
    assert shim.request("tools/list")["result"]["tools"]
    assert "compartment init" in shim.call("memory_status")["hint"]
    refusal = shim.failure("memory_search", query="anything")
    assert (refusal.code, "compartment init" in refusal.hint) == ("no_vault", True)
    assert list(empty_home.path.iterdir()) == []
    empty_home.init()
    assert shim.call("memory_status")["locked"] is False


def test_the_tool_list_is_flat_and_small(shim):
    listed = shim.request("tools/list")["result"]
    instructions = shim.request("initialize", {"protocolVersion": "2025-06-18"})["result"]["instructions"]
    text = json.dumps(listed)
    assert len(text) + len(instructions) < 8000
    assert not any(word in text for word in ("anyOf", "oneOf", "$ref", '"null"'))
    assert text.count('"array"') == text.count('"items"')
    assert all(tool["title"] and tool["annotations"] for tool in listed["tools"])


def test_the_stateless_revision_checks_each_request(shim):
    terms = {META + "protocolVersion": "2026-07-28", META + "clientCapabilities": {}}
    found = shim.request("server/discover", {"_meta": terms})["result"]
    assert (found["supportedVersions"], found["resultType"]) == (["2026-07-28"], "complete")
    assert shim.request("tools/list", {"_meta": terms})["result"]["ttlMs"] > 0
    assert shim.request("server/discover")["error"]["code"] == -32602
    error = shim.request("tools/list", {"_meta": terms | {META + "protocolVersion": "2031-01-01"}})["error"]
    assert (error["code"], error["data"]["requested"]) == (-32022, "2031-01-01")


def test_a_batch_is_answered_as_one_and_a_notification_not_at_all(shim):
    ping = {"jsonrpc": "2.0", "method": "ping"}
    shim.write(json.dumps(ping).encode())
    shim.write(json.dumps([ping | {"id": "a"}, ping, ping | {"id": 2}]).encode())
    assert [reply["id"] for reply in shim.read()] == ["a", 2]


def test_an_unknown_tool_or_method_is_a_protocol_error(shim):
    assert shim.request("tools/call", {"name": "memory_import_records"})["error"]["code"] == -32602
    assert shim.request("resources/list")["error"]["code"] == -32601


def test_the_shim_loads_no_heavy_library(shim):
    shim.search("anything")
    assert psutil.Process(shim.process.pid).memory_info().rss < 18 << 20


JSON = st.recursive(
    st.none()
    | st.booleans()
    | st.integers()
    | st.text()
    | st.sampled_from(["2.0", "tools/call", "initialize", "ping"]),
    lambda inner: (
        st.lists(inner) | st.dictionaries(st.sampled_from(["jsonrpc", "id", "method", "params", "name"]), inner)
    ),
    max_leaves=12,
)


@given(st.binary() | JSON.map(lambda value: json.dumps(value).encode()))
def test_any_line_gets_one_line_of_json_or_nothing(line):
    answer = Protocol(lambda *_: {}).answer(line)
    assert answer is None or (answer.count(b"\n") == 1 and json.loads(answer))
