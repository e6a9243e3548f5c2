"""Compartment as Hermes Agent's memory provider. It runs in Hermes's Python, so it imports nothing of ours."""

from __future__ import annotations

import json
from collections.abc import Callable
from typing import Any

from agent.memory_provider import MemoryProvider

from .audience import audience
from .program import Program, Unreachable, read_settings

TOOLS = ("search", "store", "store_many", "get", "recent", "update", "forget", "link", "relations", "unlink")


class CompartmentProvider(MemoryProvider):  # type: ignore[misc]  # Hermes is not installed beside us
    def __init__(self) -> None:
        self._program = Program(read_settings(), audience({}, []))  # until Hermes says who is talking, a stranger is
        self._tools: list[dict[str, Any]] = []
        self._instructions = ""
        self._session = ""
        self._briefing_due: str | None = "startup"
        self._writes = False
        self._warn: Callable[[str], object] | None = None

    @property
    def name(self) -> str:
        return "compartment"

    def is_available(self) -> bool:
        try:
            hello, listed = self._program.request("tools/list", {})
        except Unreachable:
            return False
        self._instructions = hello["instructions"]
        self._tools = [tool for tool in listed["tools"] if tool["name"].removeprefix("memory_") in TOOLS]
        return True

    def initialize(self, session_id: str, **chat: Any) -> None:
        settings = read_settings(chat.get("hermes_home"))
        self._program = Program(settings, audience(chat, settings["owners"]))
        self._session, self._briefing_due = session_id, "startup"
        self._writes = chat.get("agent_context", "primary") == "primary"
        self._warn = chat.get("warning_callback")

    def system_prompt_block(self) -> str:
        return f"# Compartment\n{self._instructions}"

    def get_tool_schemas(self) -> list[dict[str, Any]]:
        return [
            {"name": tool["name"], "description": tool["description"], "parameters": tool["inputSchema"]}
            for tool in self._tools
        ]

    def handle_tool_call(self, tool_name: str, args: dict[str, Any], **_: Any) -> str:
        tool = next((tool for tool in self._tools if tool["name"] == tool_name), None)
        if tool is None or not (self._writes or tool["annotations"].get("readOnlyHint")):
            return json.dumps({"error": {"code": "denied", "message": f"{tool_name} is not offered to this agent"}})
        try:
            return self._program.call(tool_name, args)
        except Unreachable as error:
            return json.dumps({"error": {"code": "unavailable", "message": str(error)}})

    def prefetch(self, query: str, *, session_id: str = "") -> str:
        parts = []
        if self._briefing_due:
            parts.append(self._recall("SessionStart", source=self._briefing_due))
            self._briefing_due = None
        parts.append(self._recall("UserPromptSubmit", prompt=query))
        return "\n".join(filter(None, parts))

    def on_pre_compress(self, messages: list[dict[str, Any]]) -> str:
        """No tool can run now. So the summary lists what is not stored, and the next turn is asked to store it."""
        self._briefing_due = "compact"
        return self._program.hook("flush", {"session_id": self._session}) if self._writes else ""

    def on_session_switch(self, new_session_id: str, *, reset: bool = False, rewound: bool = False, **_: Any) -> None:
        if reset or (not self._briefing_due and (rewound or new_session_id != self._session)):
            self._briefing_due = "clear"
        self._session = new_session_id

    def _recall(self, event: str, **fields: str) -> str:
        printed = self._program.hook("recall", {"hook_event_name": event, "session_id": self._session, **fields})
        reply = json.loads(printed or "{}")
        if self._warn and "systemMessage" in reply:
            self._warn(reply["systemMessage"])
        output: dict[str, str] = reply.get("hookSpecificOutput", {})
        return output.get("additionalContext", "")


def register(ctx: Any) -> None:
    ctx.register_memory_provider(CompartmentProvider())
