"""MCP's JSON-RPC, in every revision, with no I/O in it: a line comes in, and a line or nothing goes out."""

import json
import re

from compartment_shim import roots, schemas
from compartmentd.errors import CompartmentError
from compartmentd.protocol.tools import INSTRUCTIONS
from compartmentd.version import __version__

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    Message = dict[str, Any]

MAX_LINE = 2 << 20
MAX_BATCH = 100
HANDSHAKE_REVISIONS = ("2024-11-05", "2025-03-26", "2025-06-18", "2025-11-25")
STATELESS_REVISIONS = ("2026-07-28",)
PARSE_ERROR, INVALID_REQUEST, NO_SUCH_METHOD, INVALID_PARAMS, BAD_REVISION = -32700, -32600, -32601, -32602, -32022

META = "io.modelcontextprotocol/"
SERVER = {"name": "compartment", "version": __version__}
ABOUT = {"capabilities": {"tools": {}}, "instructions": INSTRUCTIONS}
CACHEABLE = {"ttlMs": 3_600_000, "cacheScope": "public"}

_compact = json.JSONEncoder(ensure_ascii=False, separators=(",", ":")).encode


class Refusal(Exception):
    def __init__(self, code: int, message: str, **data: object) -> None:
        self.error: dict[str, object] = {"code": code, "message": message} | ({"data": data} if data else {})


class Protocol:
    def __init__(self, perform: Callable[[str, object], object]) -> None:
        self._perform = perform
        self._has_roots = False
        self.root: str | None = None  # the folder that the host has named

    def answer(self, line: bytes) -> bytes | None:
        if not line.strip():
            return None
        try:
            message = json.loads(line.decode("utf-8-sig"))
        except UnicodeDecodeError:
            return refuse_line(line, line, PARSE_ERROR, "the line is not valid UTF-8")
        except RecursionError:
            return refuse_line(
                line, line, PARSE_ERROR, "the line is nested too deeply (the limit is about 1,000 levels)"
            )
        except ValueError as error:
            return refuse_line(line, line, PARSE_ERROR, f"the line is not valid JSON: {error}")
        if isinstance(message, list) and 0 < len(message) <= MAX_BATCH:  # only revision 2025-03-26 sends these
            replies = [reply for reply in map(self._reply, message) if reply]
            return _line(replies) if replies else None
        reply = self._reply(message)
        return _line(reply) if reply else None

    def _reply(self, message: object) -> Message | None:
        if not isinstance(message, dict):
            return _failure(None, Refusal(INVALID_REQUEST, f"expected an object, or a batch of at most {MAX_BATCH}"))
        request_id, method = message.get("id"), message.get("method")
        if ("id" not in message and isinstance(method, str)) or (method is None and {"result", "error"} & set(message)):
            return self._heed(message)
        if isinstance(request_id, bool) or not isinstance(request_id, str | int):
            return _failure(None, Refusal(INVALID_REQUEST, "the id must be a string or an integer"))
        try:
            params = message.get("params") or {}
            if not isinstance(method, str) or message.get("jsonrpc") != "2.0":
                raise Refusal(INVALID_REQUEST, 'a request needs "jsonrpc": "2.0" and a method')
            if not isinstance(params, dict):
                raise Refusal(INVALID_PARAMS, "params must be an object")
            return {"jsonrpc": "2.0", "id": request_id, "result": self._result(method, params)}
        except Refusal as refusal:
            return _failure(request_id, refusal)

    def _heed(self, message: Message) -> Message | None:
        """A notification or an answer gets no reply. But it may be the time to ask for the host's roots."""
        if message.get("id") == roots.REQUEST["id"]:
            self.root = roots.first_folder(message.get("result"))
        return roots.REQUEST if self._has_roots and message.get("method") in roots.OCCASIONS else None

    def _result(self, method: str, params: Message) -> Message:
        if method == "initialize":
            asked, self._has_roots = params.get("protocolVersion"), roots.are_offered(params)
            revision = asked if asked in HANDSHAKE_REVISIONS else HANDSHAKE_REVISIONS[-1]
            return {"protocolVersion": revision, "serverInfo": SERVER, **ABOUT}
        stateless = _is_stateless(method, params.get("_meta"))
        result: Message
        if method == "tools/call":
            result = self._call_tool(params)
        elif method == "tools/list":
            result = {"tools": schemas.tool_list(), **(CACHEABLE if stateless else {})}
        elif method == "server/discover":
            result = {"supportedVersions": STATELESS_REVISIONS, **ABOUT, **CACHEABLE}
        elif method == "ping" and not stateless:
            result = {}
        else:
            raise Refusal(NO_SUCH_METHOD, f"there is no method {method[:100]}")
        return result | {"resultType": "complete", "_meta": {META + "serverInfo": SERVER}} if stateless else result

    def _call_tool(self, params: Message) -> Message:
        name, arguments = params.get("name"), params.get("arguments")
        if not isinstance(name, str) or name not in schemas.BY_NAME:
            raise Refusal(INVALID_PARAMS, f"there is no such tool; the tools are {', '.join(schemas.BY_NAME)}")
        try:
            value = self._perform(schemas.BY_NAME[name].name, {} if arguments is None else arguments)
        except CompartmentError as error:
            return {"content": [{"type": "text", "text": _compact({"error": error.to_wire()})}], "isError": True}
        return {"content": [{"type": "text", "text": _compact(value)}]}


def _is_stateless(method: str, meta: object) -> bool:
    """Whether a request is of a revision without a handshake, in which each one carries its own terms."""
    meta = meta if isinstance(meta, dict) else {}
    revision = meta.get(META + "protocolVersion")
    if method != "server/discover" and revision is None and META + "clientCapabilities" not in meta:
        return False
    if not isinstance(revision, str) or META + "clientCapabilities" not in meta:
        raise Refusal(INVALID_PARAMS, f"_meta needs {META}protocolVersion and {META}clientCapabilities")
    if revision not in STATELESS_REVISIONS:
        raise Refusal(BAD_REVISION, "unsupported protocol version", supported=STATELESS_REVISIONS, requested=revision)
    return True


def refuse_line(head: bytes, tail: bytes, code: int, why: str) -> bytes:
    """An error for a line that cannot be parsed. It carries the id, if that stands before or after the params."""
    member = rb'"id"\s*:\s*(-?(?:0|[1-9]\d{0,18})|"[ !#-\[\]-~]{0,200}")\s*'
    found = re.match(rb"[^{]*\{[^{\[]*?" + member + rb"[,}]", head[:1024]) or re.search(
        member + rb"(?:,[^{}]*)?\}\s*\Z", tail[-1024:]
    )
    return _line(_failure(json.loads(found[1]) if found else None, Refusal(code, why)))


def _failure(request_id: object, refusal: Refusal) -> Message:
    return {"jsonrpc": "2.0", "id": request_id, "error": refusal.error}


def _line(message: object) -> bytes:
    # A lone surrogate, in an id for one, goes back as the escape that it came as.
    return _compact(message).encode(errors="backslashreplace") + b"\n"
