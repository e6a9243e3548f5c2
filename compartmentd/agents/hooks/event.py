"""The event that an agent gives a hook on standard input, and who the hook is to the daemon."""

import os

from compartmentd.agents.hooks import folders
from compartmentd.agents.hooks.hosts import CLAUDE, HOSTS, UNKNOWN, Host, Marks
from compartmentd.client.connection import Connection
from compartmentd.client.options import Options
from compartmentd.protocol.projects import named_folder
from compartmentd.system.fast_imports import parse_json

MAX_EVENT = 32 << 20
NOT_CLAUDES = ("timestamp", "hookEventName", "sessionId", "conversation_id", "turn_id")  # fields that it never sends


class Event:
    def __init__(self, options: Options) -> None:
        with open(0, "rb", closefd=False) as stream:
            fields = parse_json(stream.read(MAX_EVENT).decode(errors="replace").lstrip("\ufeff \t\r\n"))
        if not isinstance(fields, dict):
            raise ValueError("a hook takes its host's event, a JSON object, on standard input")
        self._fields = fields
        self.name = self._any_of("hook_event_name", "hookEventName")
        self.kind = self.name.replace("_", "").lower()  # hosts spell one event in several ways
        self.session = self._any_of("session_id", "sessionId", "conversation_id")[:200].replace("\0", "")
        self.transcript = self._any_of("transcript_path", "transcriptPath")
        self.folder = named_folder() or self.text("cwd") or self.text("workspace_roots", 0) or os.getcwd()
        # Any other caller, such as Hermes, speaks as Claude Code does.
        self.host = self._owner = next((host for host in HOSTS if host.name == options.caller), CLAUDE)
        if self.host.shared and self.host.name == options.caller:
            self.host = self._sender()
            options.caller = self.host.name
        # It starts no daemon: a start could ask the keychain, and so the user.
        self.client = Connection(options, folder=self.folder, start=False)

    def text(self, *path: str | int) -> str:
        value: object = self._fields
        for key in path:
            value = dict(enumerate(value)) if isinstance(value, list) else value
            value = value.get(key) if isinstance(value, dict) else None
        return value.encode(errors="replace").decode() if isinstance(value, str) else ""

    def is_left_to_own_entry(self) -> bool:
        """The host's own entry has its vault and its limits, which the entry of another host may not have."""
        if self.host is self._owner or not self.host.own_entries:
            return False
        try:
            with open(os.path.expanduser(self.host.own_entries), "rb") as file:
                return f" hook recall --caller {self.host.name}".encode() in file.read()
        except OSError:
            return False

    def _any_of(self, *names: str) -> str:
        return next(filter(None, map(self.text, names)), "")

    def _sender(self) -> Host:
        if marked := next((host for host in HOSTS if self._bears(host.marks)), None):
            return marked
        is_foreign = any(name in self._fields for name in NOT_CLAUDES)
        if "transcript_path" in self._fields and not is_foreign:
            is_foreign = not folders.holds_transcript(self.transcript)
        return UNKNOWN if is_foreign else self._owner

    def _bears(self, marks: Marks) -> bool:
        return bool(
            (marks.field and marks.field in self._fields)
            or (self.session and os.environ.get(marks.session_variable) == self.session)
            or (marks.transcript and marks.transcript in self.transcript)
            or os.environ.get(marks.variable)
        )
