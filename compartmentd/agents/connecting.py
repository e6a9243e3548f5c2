"""Connecting an agent: our server in its config, and whatever else it can take. And seeing where each one stands."""

import os
import shutil
from dataclasses import dataclass, field
from typing import Literal, Protocol

from compartmentd.agents import hermes, saving
from compartmentd.agents.claude_memory import import_memory_files
from compartmentd.agents.editors import ConfigError, ConfigFile
from compartmentd.agents.hooks import entries
from compartmentd.agents.known import AGENTS, Agent
from compartmentd.agents.server_entry import ServerEntry, is_switched_off, read_entry, wanted_entry, write_entry
from compartmentd.client.compartment import Compartment
from compartmentd.client.options import Options
from compartmentd.errors import CompartmentError, NotFound, NoVault, VaultLocked
from compartmentd.system import programs

State = Literal[
    "not found", "not connected", "connected", "switched off", "stale", "another vault", "another program", "broken"
]


class Companion(Protocol):
    """Each method returns whether something changed, or would."""

    def install(self, options: Options, *, dry_run: bool = False) -> bool: ...

    def uninstall(self, *, dry_run: bool = False) -> bool: ...


# What an agent takes besides the server, and what installs it.
COMPANIONS: dict[str, tuple[str, Companion]] = {
    **{name: ("the hooks", hooks) for name, hooks in entries.HOOKS.items()},
    "hermes": ("the memory provider", hermes),
}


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
    if program and not os.path.samefile(program, programs.executable()):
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


def connect(
    agent: Agent, options: Options, *, hooks: bool = True, imports: bool = True, dry_run: bool = False
) -> Change:
    """A failure is in the result's `error`, so that one broken config does not hold up the other agents."""
    change = Change(agent.name, str(agent.config_path), "failed")
    try:
        if agent is hermes.HERMES and not dry_run:
            hermes.hand_back_to_server()
        change = add_server(agent, options, dry_run=dry_run)
        if hooks and agent.name in COMPANIONS:
            _install_companion(options, change, dry_run)
        if imports and agent is entries.CLAUDE.agent:
            change.notes += _import_notes(options, dry_run)
    except CompartmentError as error:
        change.error = error.to_wire()
    return change


def disconnect(agent: Agent, *, companions: bool = True, dry_run: bool = False) -> Change:
    change = Change(agent.name, str(agent.config_path), "failed")
    try:
        change = remove_server(agent, dry_run=dry_run)
        if companions and agent.name in COMPANIONS:
            what, companion = COMPANIONS[agent.name]
            if companion.uninstall(dry_run=dry_run):
                change.notes.append(f"{'Would remove' if dry_run else 'Removed'} {what}.")
    except CompartmentError as error:
        change.error = error.to_wire()
    return change


def add_server(agent: Agent, options: Options, *, dry_run: bool = False) -> Change:
    if not agent.is_present():
        raise NotFound(f"{agent.title} was not found: there is no {agent.folder}", "start it once, then try again")
    config = agent.open_config()
    old = read_entry(agent, config.editor)
    entry = wanted_entry(agent, options, old)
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


def _install_companion(options: Options, change: Change, dry_run: bool) -> None:
    what, companion = COMPANIONS[change.client]
    try:
        changed = companion.install(options, dry_run=dry_run)
    except hermes.OtherProvider as choice:
        change.notes.append(f"{choice.message}. {choice.hint}.")
        return
    said = [f"{'Would install' if dry_run else 'Installed'} {what}."] if changed else []
    if isinstance(companion, entries.Hooks):
        change.notes += said + [companion.setup.advice] * bool(changed and companion.setup.advice)
    else:
        change.notes = [  # those about the server no longer apply
            *said,
            "The provider brings the tools, so the server entry is kept switched off.",
            "Your memory is open at the terminal, and closed in other chats. To reach it from a messenger, list "
            f'yourself under `owners` in {hermes.settings_path()}, as in "telegram:123456789".',
        ]


def _import_notes(options: Options, dry_run: bool) -> list[str]:
    try:
        with Compartment(
            options.vault, owner=True, keyfile=options.keyfile, assert_offline=options.assert_offline
        ) as client:
            report = import_memory_files(client, dry_run=dry_run)
    except (NoVault, VaultLocked) as reason:
        return [f"Its memory files were not imported, as {reason.message}: run `compartment import-claude` later."]
    notes = [report.summary()] if report.counts["files"] else []
    return notes + (["`compartment import-claude` names what was rejected."] if report.faults else [])
