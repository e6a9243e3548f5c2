"""The event that an agent gives a hook."""

from __future__ import annotations

import os

from compartmentd.client.connection import OWNER, Client, resolve_chat_type
from compartmentd.protocol.projects import project_namespaces

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


class Event:
    """What the host wrote on standard input, and who we are to the daemon."""

    def __init__(self, fields: dict[str, Any], flags: dict[str, str]) -> None:
        self._fields = fields
        self.session = self.text("session_id")[:200].replace("\0", "")
        self.caller = flags.get("--caller", OWNER)
        self.shared = "--peer" in flags or resolve_chat_type(flags.get("--chat-type")) != "direct"
        self.folder = os.environ.get("CLAUDE_PROJECT_DIR") or self.text("cwd") or os.getcwd()
        self.projects = project_namespaces(self.folder)
        self.client = Client(
            flags.get("--vault"),
            caller=self.caller,
            agent=True,
            chat_type=flags.get("--chat-type"),
            peer=flags.get("--peer"),
            projects=self.projects,
            assert_offline="--assert-offline" in flags,
            start=False,  # a start could ask the keychain, and so the user
        )

    def text(self, *path: str) -> str:
        value: Any = self._fields
        for key in path:
            value = value.get(key) if isinstance(value, dict) else None
        return value.encode(errors="replace").decode() if isinstance(value, str) else ""
