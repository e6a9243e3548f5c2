"""Putting our MCP server into a client's config, taking it out, and seeing where it stands."""

import os
import shutil
from dataclasses import dataclass, field
from typing import Literal

from compartmentd.agents import hermes, saving
from compartmentd.agents.editors import ConfigError, ConfigFile
from compartmentd.agents.known import AGENTS, Agent
from compartmentd.agents.server_entry import ServerEntry, is_switched_off, read_entry, wanted_entry, write_entry
from compartmentd.client import options
from compartmentd.errors import NotFound

State = Literal[
    "not found", "not connected", "connected", "switched off", "stale", "another vault", "another program", "broken"
]


@dataclass(frozen=True)
class Standing:
    agent: Agent
    state: State
    entry: ServerEntry | None = None
    error: ConfigError | None = None


@dataclass
class Change:
    """What was done to one client, or what would be in a dry run."""

    client: str  # the agent's name, under the key that `--json` gives it
    config: str
    action: Literal["added", "updated", "removed", "unchanged", "failed"]
    command: list[str] | None = None
    backup: str | None = None
    notes: list[str] = field(default_factory=list)
    error: dict[str, str] | None = None


def standing(agent: Agent, vault: str) -> Standing:
    if not agent.is_present():
        return Standing(agent, "not found")
    try:
        editor = agent.open_config().editor
    except ConfigError as error:
        return Standing(agent, "broken", error=error)
    entry = read_entry(agent, editor)
    if entry is None:
        return Standing(agent, "not connected")
    program = shutil.which(entry.command[0])
    if program and not os.path.samefile(program, options.executable()):
        return Standing(agent, "another program", entry)
    if entry.vault != vault:
        return Standing(agent, "another vault", entry)
    if program is None:
        return Standing(agent, "stale", entry)
    off = is_switched_off(agent, editor) and not hermes.stands_in_for(agent)
    return Standing(agent, "switched off" if off else "connected", entry)


def standings(vault: str) -> list[Standing]:
    return [standing(agent, vault) for agent in AGENTS]


def agents_to_disconnect(vault: str) -> list[Agent]:
    """An entry for another vault, or for the other `compartment` package, is taken out only when asked by name."""
    return [
        each.agent for each in standings(vault) if each.state not in ("not found", "another vault", "another program")
    ]


def add_server(
    agent: Agent,
    vault: str,
    *,
    chat_type: str | None = None,
    keyfile: str | None = None,
    assert_offline: bool = False,
    dry_run: bool = False,
) -> Change:
    if not agent.is_present():
        raise NotFound(f"{agent.title} was not found: there is no {agent.folder}", "start it once, then try again")
    config = agent.open_config()
    old = read_entry(agent, config.editor)
    entry = wanted_entry(agent, vault, old, chat_type=chat_type, keyfile=keyfile, assert_offline=assert_offline)
    if not dry_run:
        entry.probe()
        config = agent.open_config()  # a running client may have written it during the probe
    had_one = config.editor.get(agent.entry_path) is not None
    write_entry(agent, config.editor, entry)
    change = _save(agent, config, "updated" if had_one else "added", dry_run)
    change.command = entry.command
    if hermes.stands_in_for(agent):
        return change
    if is_switched_off(agent, config.editor):
        change.notes.append(f"The server is switched off in {agent.title}'s own settings, and was left so.")
    if agent.group_chats and entry.options.chat_type != "direct":
        change.notes.append(
            f"{agent.title} does not tell a server which chats are groups, so this one keeps private memory from all "
            f"of them. If only you can reach it, run `compartment integrate {agent.name} --chat-type direct`."
        )
    return change


def remove_server(agent: Agent, *, dry_run: bool = False) -> Change:
    config = agent.open_config()
    if read_entry(agent, config.editor):
        config.editor.delete(agent.entry_path)
    return _save(agent, config, "removed", dry_run)


def _save(agent: Agent, config: ConfigFile, action: Literal["added", "updated", "removed"], dry_run: bool) -> Change:
    change = Change(agent.name, str(config.path), action if config.changed else "unchanged")
    if not dry_run and (backup := saving.save(config, [agent.servers])):
        change.backup = str(backup)
    return change
