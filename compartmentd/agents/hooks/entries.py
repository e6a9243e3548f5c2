"""Our hooks in Claude Code's settings file."""

from __future__ import annotations

import os
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from compartmentd.agents import saving
from compartmentd.agents.editors import ConfigFile, Editor
from compartmentd.agents.known import agent_named
from compartmentd.agents.server_entry import ServerEntry, read_entry
from compartmentd.client.options import ASSERT_OFFLINE, Options
from compartmentd.system import programs

CLAUDE = agent_named("claude")
TIMEOUT_SECONDS = 5
# By event: our hook, and the matcher that narrows the event.
EVENTS = {
    "SessionStart": ("recall", None),
    "UserPromptSubmit": ("recall", None),
    "PostToolUse": ("capture", "Write|Edit|MultiEdit"),
    "PreCompact": ("flush", None),
}


@dataclass(frozen=True)
class Installed:
    settings: str
    program: str
    vault: str
    events: list[str]
    current: bool  # every event has its hook, and they run this installation
    disabled: bool  # by `disableAllHooks`


def install(options: Options, *, dry_run: bool = False) -> bool:
    """Returns whether the file changed, or would."""
    config = _open()
    # A hook must see no more than the server beside it.
    server = read_entry(CLAUDE, CLAUDE.open_config().editor) or ServerEntry([], {})
    flags = ["--caller", CLAUDE.name, *options.vault_flags()]
    flags += Options(chat_type=server.chat_type, peer=server.options.peer).chat_flags()
    flags += [ASSERT_OFFLINE] * (options.assert_offline or server.options.assert_offline)
    for event, group in groups(programs.executable(), flags).items():
        if [config.editor.get(path[:3]) for path in _ours(config.editor, event)] != [group]:
            _remove(config.editor, event)
            config.editor.append(("hooks", event), group)
    return _save(config, dry_run)


def uninstall(*, dry_run: bool = False) -> bool:
    """Returns whether there was anything to take out."""
    config = _open()
    for event in EVENTS:
        _remove(config.editor, event)
    return _save(config, dry_run)


def installed() -> Installed | None:
    config = _open()
    found = {event: config.editor.get(path) for event in EVENTS for path in _ours(config.editor, event)}
    if not found:
        return None
    hook = next(iter(found.values()))
    return Installed(
        settings=str(config.path),
        program=hook["command"],
        vault=ServerEntry([hook["command"], *map(str, hook["args"])], {}).vault,
        events=list(found),
        current=len(found) == len(EVENTS) and all(each["command"] == programs.executable() for each in found.values()),
        disabled=config.editor.get(("disableAllHooks",)) is True,
    )


def groups(program: str, flags: list[str]) -> dict[str, dict[str, Any]]:
    """What each event's list gets. With `args`, Claude Code uses no shell, so no path needs quoting."""
    return {
        event: ({"matcher": matcher} if matcher else {})
        | {
            "hooks": [
                {"type": "command", "command": program, "args": ["hook", name, *flags], "timeout": TIMEOUT_SECONDS}
            ]
        }
        for event, (name, matcher) in EVENTS.items()
    }


def _open() -> ConfigFile:
    return ConfigFile(CLAUDE.folder / "settings.json")


def _save(config: ConfigFile, dry_run: bool) -> bool:
    changed = config.changed
    if not dry_run:
        saving.save(config, [("hooks", event) for event in EVENTS])
    return changed


def _ours(editor: Editor, event: str) -> Iterator[tuple[str | int, ...]]:
    for group in _positions(editor.get(("hooks", event))):
        for position in _positions(editor.get(("hooks", event, group, "hooks"))):
            path = ("hooks", event, group, "hooks", position)
            program = os.path.basename(str(editor.get((*path, "command"))))
            if program == "compartment" and editor.get((*path, "args", 0)) == "hook":
                yield path


def _positions(items: object) -> range:
    return range(len(items) if isinstance(items, list) else 0)


def _remove(editor: Editor, event: str) -> None:
    for path in reversed(list(_ours(editor, event))):
        editor.delete(path if len(editor.get(path[:-1])) > 1 else path[:-2])
