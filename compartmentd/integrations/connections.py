"""Putting our MCP server into a client's config, taking it out, and seeing where it stands."""

import os
import shutil
from dataclasses import dataclass, field
from typing import Literal

from compartmentd.integrations import hermes, launch, scaffolding
from compartmentd.integrations.clients import CLIENTS, McpClient
from compartmentd.integrations.editors import ConfigError, ConfigFile
from compartmentd.integrations.entry import Entry, is_switched_off, read_entry, wanted_entry, write_entry
from compartmentd.rpc.errors import NotFound

State = Literal[
    "not found", "not connected", "connected", "switched off", "stale", "another vault", "another program", "broken"
]


@dataclass(frozen=True)
class Standing:
    client: McpClient
    state: State
    entry: Entry | None = None
    error: ConfigError | None = None


@dataclass
class Change:
    """What was done to one client, or what would be in a dry run."""

    client: str
    config: str
    action: Literal["added", "updated", "removed", "unchanged", "failed"]
    command: list[str] | None = None
    backup: str | None = None
    notes: list[str] = field(default_factory=list)
    error: dict[str, str] | None = None


def standing(client: McpClient, vault: str) -> Standing:
    if not client.is_present():
        return Standing(client, "not found")
    try:
        editor = client.open_config().editor
    except ConfigError as error:
        return Standing(client, "broken", error=error)
    entry = read_entry(client, editor)
    if entry is None:
        return Standing(client, "not connected")
    program = shutil.which(entry.command[0])
    if program and not os.path.samefile(program, launch.executable()):
        return Standing(client, "another program", entry)
    if entry.vault != vault:
        return Standing(client, "another vault", entry)
    if program is None:
        return Standing(client, "stale", entry)
    off = is_switched_off(client, editor) and not hermes.stands_in_for(client)
    return Standing(client, "switched off" if off else "connected", entry)


def survey(vault: str) -> list[Standing]:
    return [standing(client, vault) for client in CLIENTS]


def clients_to_disconnect(vault: str) -> list[McpClient]:
    """An entry for another vault, or for the other `compartment` package, is taken out only when asked by name."""
    return [
        each.client for each in survey(vault) if each.state not in ("not found", "another vault", "another program")
    ]


def add_server(
    client: McpClient,
    vault: str,
    *,
    chat_type: str | None = None,
    keyfile: str | None = None,
    assert_offline: bool = False,
    dry_run: bool = False,
) -> Change:
    if not client.is_present():
        raise NotFound(f"{client.title} was not found: there is no {client.folder}", "start it once, then try again")
    config = client.open_config()
    old = read_entry(client, config.editor)
    entry = wanted_entry(client, vault, old, chat_type=chat_type, keyfile=keyfile, assert_offline=assert_offline)
    if not dry_run:
        entry.probe()
        config = client.open_config()  # a running client may have written it during the probe
    had_one = config.editor.get(client.entry_path) is not None
    write_entry(client, config.editor, entry)
    change = _save(client, config, "updated" if had_one else "added", dry_run)
    change.command = entry.command
    if hermes.stands_in_for(client):
        return change
    if is_switched_off(client, config.editor):
        change.notes.append(f"The server is switched off in {client.title}'s own settings, and was left so.")
    if client.group_chats and entry.options.chat_type != "direct":
        change.notes.append(
            f"{client.title} does not tell a server which chats are groups, so this one keeps private memory from all "
            f"of them. If only you can reach it, run `compartment integrate {client.name} --chat-type direct`."
        )
    return change


def remove_server(client: McpClient, *, dry_run: bool = False) -> Change:
    config = client.open_config()
    if read_entry(client, config.editor):
        config.editor.delete(client.entry_path)
    return _save(client, config, "removed", dry_run)


def _save(
    client: McpClient, config: ConfigFile, action: Literal["added", "updated", "removed"], dry_run: bool
) -> Change:
    change = Change(client.name, str(config.path), action if config.changed else "unchanged")
    if not dry_run and (backup := scaffolding.save(config, [client.servers])):
        change.backup = str(backup)
    return change
