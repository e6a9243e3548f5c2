"""Running the `compartment` command. It starts quickly, so each call has its own process and none is left behind."""

from __future__ import annotations

import json
import logging
import subprocess
from pathlib import Path
from typing import Any

DEFAULTS = {"command": ["compartment", "--caller", "hermes"], "owners": []}
HOOK_SECONDS, TOOL_SECONDS = 3, 120
HELLO = {"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": {"name": "hermes", "version": "1"}}


class Unreachable(Exception):
    pass


def read_settings(hermes_home: str | None = None) -> dict[str, Any]:
    """One gateway may serve several profiles, and loads this module from the first of them only."""
    folder = Path(hermes_home, "plugins", "compartment") if hermes_home else Path(__file__).parent
    file = folder / "settings.json"
    settings = DEFAULTS | (json.loads(file.read_bytes()) if file.exists() else {})
    if isinstance(settings["owners"], str):  # or `in` would match a part of it
        settings["owners"] = [settings["owners"]]
    return settings


class Program:
    def __init__(self, settings: dict[str, Any], audience: list[str]) -> None:
        self._command = [*settings["command"], *audience]

    def request(self, method: str, params: dict[str, Any]) -> tuple[dict[str, Any], dict[str, Any]]:
        """The results of the handshake and of one MCP request."""
        messages: list[dict[str, Any]] = [
            {"id": 1, "method": "initialize", "params": HELLO},
            {"method": "notifications/initialized"},
            {"id": 2, "method": method, "params": params},
        ]
        sent = "".join(json.dumps({"jsonrpc": "2.0", **message}) + "\n" for message in messages)
        lines = self._run(["serve"], sent, TOOL_SECONDS).split("\n")
        replies = [json.loads(line) for line in lines if line]
        if len(replies) != 2 or "error" in replies[1]:
            raise Unreachable(replies[1]["error"]["message"] if len(replies) == 2 else "the server did not answer")
        return replies[0]["result"], replies[1]["result"]

    def call(self, tool: str, arguments: dict[str, Any]) -> str:
        _, result = self.request("tools/call", {"name": tool, "arguments": arguments})
        text: str = result["content"][0]["text"]
        return text

    def hook(self, name: str, event: dict[str, Any]) -> str:
        """What it printed. A turn goes on without memory rather than fail."""
        try:
            return self._run(["hook", name], json.dumps(event), HOOK_SECONDS).strip()
        except Unreachable as error:
            logging.getLogger(__name__).warning("%s", error)
            return ""

    def _run(self, words: list[str], given: str, seconds: float) -> str:
        try:
            command = [*self._command, *words]
            done = subprocess.run(command, input=given, capture_output=True, encoding="utf-8", timeout=seconds)
        except (OSError, subprocess.TimeoutExpired) as error:
            raise Unreachable(f"compartment could not be run: {error}") from None
        if done.returncode:
            raise Unreachable(done.stderr.strip() or f"compartment ended with status {done.returncode}")
        return done.stdout
