import json
import uuid

import pytest

from compartmentd.protocol.projects import slug
from harness import eventually


class Session:
    """Claude Code's side of the hooks, in one project."""

    def __init__(self, home, project, *flags):
        self.home, self.flags, self.id = home, flags, uuid.uuid4().hex
        self.project = home.path / project
        self.project.mkdir(parents=True, exist_ok=True)
        self.memory = home.path / ".claude/projects" / slug(str(self.project)) / "memory"

    def hook(self, name, event, **fields):
        given = {"session_id": self.id, "cwd": str(self.project), "hook_event_name": event, **fields}
        return self.home.run("hook", name, "--caller", "claude", *self.flags, stdin=json.dumps(given)).stdout

    def start(self, source="startup"):
        return self._injected(self.hook("recall", "SessionStart", source=source))

    def prompt(self, text, **fields):
        return self._injected(self.hook("recall", "UserPromptSubmit", prompt=text, **fields))

    def write(self, name, text, wait=True):
        file = self.memory / name
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(text)
        assert self.hook("capture", "PostToolUse", tool_name="Write", tool_input={"file_path": str(file)}) == ""
        if wait:
            self.wait()

    def wait(self):
        """On a busy machine a capture outlasts its hook."""
        eventually(lambda: not any(each.read_bytes() for each in self.home.path.glob(".compartment/state/*.missed")))

    def captured(self):
        reply = self.home.json("recent", "--namespace", "captures/" + self.memory.parent.name, "--limit", 1000)
        return sorted(each["text"] for each in reply["results"])

    def _injected(self, printed):
        return json.loads(printed)["hookSpecificOutput"]["additionalContext"] if printed else ""


@pytest.fixture
def open_session():
    return Session


@pytest.fixture
def session(home):
    return Session(home, "work")


@pytest.fixture
def shared_session(shared_home, namespace):
    return Session(shared_home, namespace)
