"""The event that an agent gives a hook on standard input, and who the hook is to the daemon."""

import os

from compartmentd.client.connection import Connection
from compartmentd.client.options import Options
from compartmentd.protocol.projects import named_folder
from compartmentd.system.fast_imports import parse_json

MAX_EVENT = 32 << 20


class Event:
    def __init__(self, options: Options) -> None:
        with open(0, "rb", closefd=False) as stream:
            self._fields = parse_json(stream.read(MAX_EVENT).decode(errors="replace").lstrip("\ufeff \t\r\n"))
        if not isinstance(self._fields, dict):
            raise ValueError("a hook takes Claude Code's event, a JSON object, on standard input")
        self.session = self.text("session_id")[:200].replace("\0", "")
        self.folder = named_folder() or self.text("cwd") or os.getcwd()
        if options.caller == "claude" and "cursor_version" in self._fields:  # Cursor runs Claude Code's hooks too
            options.caller = "cursor"
        # It starts no daemon: a start could ask the keychain, and so the user.
        self.client = Connection(options, folder=self.folder, start=False)

    def text(self, *path: str) -> str:
        value = self._fields
        for key in path:
            value = value.get(key) if isinstance(value, dict) else None
        return value.encode(errors="replace").decode() if isinstance(value, str) else ""
