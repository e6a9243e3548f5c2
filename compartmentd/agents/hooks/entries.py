"""Our hooks in Claude Code's settings file."""

import os
import shlex
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from compartmentd.agents import saving
from compartmentd.agents.editors import ConfigFile, Editor
from compartmentd.agents.known import agent_named
from compartmentd.agents.server_entry import ServerEntry, read_entry
from compartmentd.client.options import ASSERT_OFFLINE, Options, parse_flags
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
    current: bool  # every event has its hook, and each is one string that runs this installation
    disabled: bool  # by `disableAllHooks`


def install(options: Options, *, dry_run: bool = False) -> bool:
    """Returns whether the file changed, or would."""
    config = _open()
    _join_args(config.editor)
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


def mend() -> None:
    """Each entry keeps its place, its program, its flags and its other fields."""
    config = _open()
    _join_args(config.editor)
    config.save()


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
    words = _words(next(iter(found.values())))
    up_to_date = ["args" not in each and _words(each)[0] == programs.executable() for each in found.values()]
    return Installed(
        settings=str(config.path),
        program=words[0],
        vault=ServerEntry(words, {}).vault,
        events=list(found),
        current=len(found) == len(EVENTS) and all(up_to_date),
        disabled=config.editor.get(("disableAllHooks",)) is True,
    )


def groups(program: str, flags: list[str]) -> dict[str, dict[str, Any]]:
    """What each event's list gets. Other hosts read this file too, and run only `command`, through a shell."""

    def hook(name: str) -> dict[str, Any]:
        return {"type": "command", "command": shlex.join([program, "hook", name, *flags]), "timeout": TIMEOUT_SECONDS}

    return {
        event: ({"matcher": matcher} if matcher else {}) | {"hooks": [hook(name)]}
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
            if _words(editor.get(path)):
                yield path


def _words(hook: object) -> list[str]:
    """The command line of an entry of ours, and nothing for any other."""
    if not isinstance(hook, dict) or not isinstance(command := hook.get("command"), str):
        return []
    if isinstance(args := hook.get("args"), list):
        words = [command, *map(str, args)]
    else:
        try:
            words = shlex.split(command)
        except ValueError:
            return []
        # PyPI's `compartment` has hooks too, which name no caller. A line with more to it is the user's own script.
        if "--caller" not in words or sum(not word.startswith("-") for word in parse_flags(words)[0]) != 3:
            return []
    return words if words[1:2] == ["hook"] and os.path.basename(words[0]) == "compartment" else []


def _join_args(editor: Editor) -> None:
    for event in EVENTS:
        for path in list(_ours(editor, event)):
            if "args" in (hook := editor.get(path)):
                editor.set((*path, "command"), shlex.join(_words(hook)))
                editor.delete((*path, "args"))


def _positions(items: object) -> range:
    return range(len(items) if isinstance(items, list) else 0)


def _remove(editor: Editor, event: str) -> None:
    for path in reversed(list(_ours(editor, event))):
        editor.delete(path if len(editor.get(path[:-1])) > 1 else path[:-2])
