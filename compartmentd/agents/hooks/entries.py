"""Our hooks in a host's settings file."""

import os
import shlex
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from compartmentd.agents import saving
from compartmentd.agents.editors import ConfigError, ConfigFile, Editor
from compartmentd.agents.hooks.hosts import HOSTS, Setup
from compartmentd.agents.known import Agent, agent_named
from compartmentd.agents.server_entry import ServerEntry, read_entry
from compartmentd.client.options import ASSERT_OFFLINE, Options, parse_flags
from compartmentd.errors import InvalidInput
from compartmentd.system import programs

# `hooks`, the event and a position; in a grouped file, then `hooks` and a position in the group.
EntryPath = tuple[str | int, ...]


@dataclass(frozen=True)
class Installed:
    client: str
    settings: str
    program: str
    vault: str
    events: list[str]
    current: bool  # every event has its hook, and each is one string that runs this installation
    disabled: bool  # by the host's switch for all hooks
    awaiting_trust: bool  # the host has no record that the user approved them


@dataclass(frozen=True)
class Hooks:
    agent: Agent
    setup: Setup

    @property
    def path(self) -> Path:
        return self.agent.folder / self.setup.file

    def install(self, options: Options, *, dry_run: bool = False) -> bool:
        """Returns whether the file changed, or would."""
        config = ConfigFile(self.path)
        editor = config.editor
        self._join_args(editor)
        for name, value in self.setup.required.items():
            if editor.get((name,)) is None:
                editor.set((name,), value)
        for event, item in self.items(programs.executable(), self._flags(options)).items():
            ours = self._ours(editor, event)
            if len(ours) == 1 and _removable(editor, ours[0]) == ours[0][:3]:
                editor.set(ours[0][:3], item)  # in its place: Codex knows the hooks after it by their positions
            else:
                self._remove(editor, event)
                editor.append(("hooks", event), item)
        return self._save(config, dry_run)

    def mend(self) -> None:
        """Each entry keeps its place, its program, its flags and its other fields."""
        config = ConfigFile(self.path)
        self._join_args(config.editor)
        config.save()

    def uninstall(self, *, dry_run: bool = False) -> bool:
        """Returns whether there was anything to take out."""
        config = ConfigFile(self.path)
        editor = config.editor
        for event in self.setup.events:
            self._remove(editor, event)
        # Hooks that the user has added since rely on the settings that we made.
        if config.changed and not (saving.was_set_by_us(config, ("hooks",)) and any(editor.get(("hooks",)).values())):
            for name in self.setup.required:
                if saving.was_set_by_us(config, (name,)):
                    saving.unset(config, (name,))
        return self._save(config, dry_run)

    def installed(self) -> Installed | None:
        editor = ConfigFile(self.path).editor
        places = [path for event in self.setup.events for path in self._ours(editor, event)]
        found = {str(path[1]): editor.get(path) for path in places}
        if not found:
            return None
        words = _words(next(iter(found.values())))
        up_to_date = ["args" not in each and _words(each)[0] == programs.executable() for each in found.values()]
        up_to_date += [editor.get((name,)) is not None for name in self.setup.required]
        return Installed(
            client=self.agent.name,
            settings=str(self.path),
            program=words[0],
            vault=ServerEntry(words, {}).vault,
            events=list(found),
            current=len(found) == len(self.setup.events) and all(up_to_date),
            disabled=self._is_disabled(),
            awaiting_trust=bool(self.setup.trust_file) and not self._are_trusted(places),
        )

    def items(self, program: str, flags: list[str]) -> dict[str, dict[str, Any]]:
        """What each event's list gets. Other hosts read the file too, and run only `command`, through a shell."""

        def item(hook: str, matcher: str | None) -> dict[str, Any]:
            # Some hosts expand `$NAME` before the shell sees the quotes.
            command = shlex.join([program, "hook", hook, *flags]).replace("$", "$''")
            entry = {"command": command, **self.setup.fields}
            body = {"hooks": [{"type": "command", **entry}]} if self.setup.grouped else entry
            return ({"matcher": matcher} if matcher else {}) | body

        return {event: item(*wanted) for event, wanted in self.setup.events.items()}

    def _flags(self, options: Options) -> list[str]:
        """A hook must see no more than the server beside it."""
        server = read_entry(self.agent, self.agent.open_config().editor) or ServerEntry([], {})
        flags = ["--caller", self.agent.name, *options.vault_flags()]
        flags += Options(chat_type=server.chat_type, peer=server.options.peer).chat_flags()
        return flags + [ASSERT_OFFLINE] * (options.assert_offline or server.options.assert_offline)

    def _save(self, config: ConfigFile, dry_run: bool) -> bool:
        changed = config.changed
        if not dry_run:
            holders = [("hooks", event) for event in self.setup.events]
            saving.save(config, [*holders, *((name,) for name in self.setup.required)])
        return changed

    def _ours(self, editor: Editor, event: str) -> list[EntryPath]:
        paths = list(_children(editor, ("hooks", event)))
        if self.setup.grouped:
            paths = [path for group in paths for path in _children(editor, (*group, "hooks"))]
        return [path for path in paths if _words(editor.get(path))]

    def _remove(self, editor: Editor, event: str) -> None:
        for path in reversed(self._ours(editor, event)):
            editor.delete(_removable(editor, path))

    def _join_args(self, editor: Editor) -> None:
        for event in self.setup.events:
            for path in self._ours(editor, event):
                if "args" in (hook := editor.get(path)):
                    editor.set((*path, "command"), shlex.join(_words(hook)))
                    editor.delete((*path, "args"))

    def _is_disabled(self) -> bool:
        if not self.setup.off_switch:
            return False
        file, setting, off = self.setup.off_switch
        return self._setting(file, setting) is off

    def _are_trusted(self, places: list[EntryPath]) -> bool:
        """A record is named `FILE:session_start:GROUP:POSITION`. Only the host can tell if its hash still fits."""
        files = {str(self.path), str(self.path.parent.resolve() / self.path.name)}

        def is_trusted(path: EntryPath) -> bool:
            event = "".join(f"_{c.lower()}" if c.isupper() else c for c in str(path[1])).lstrip("_")
            names = (f"{file}:{event}:{path[2]}:{path[-1]}" for file in files)
            return any(self._setting(self.setup.trust_file, ("hooks", "state", name, "trusted_hash")) for name in names)

        return all(map(is_trusted, places))

    def _setting(self, file: str, path: tuple[str, ...]) -> object:
        try:
            return ConfigFile(self.agent.folder / file).editor.get(path)
        except ConfigError:  # another file's fault must not keep the hooks from being listed or removed
            return None


HOOKS = {host.name: Hooks(agent_named(host.name), host.setup) for host in HOSTS if host.setup}
CLAUDE = HOOKS["claude"]


def hooks_of(name: str) -> Hooks:
    agent = agent_named(name)
    if agent.name not in HOOKS:
        raise InvalidInput(f"there are no hooks for {agent.title}", f"these have them: {', '.join(HOOKS)}")
    return HOOKS[agent.name]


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


def _children(editor: Editor, path: EntryPath) -> Iterator[EntryPath]:
    if isinstance(items := editor.get(path), list):
        yield from ((*path, position) for position in range(len(items)))


def _removable(editor: Editor, path: EntryPath) -> EntryPath:
    """An entry, or its group if it is alone in one."""
    return path if len(editor.get(path[:-1])) > 1 else path[:3]
