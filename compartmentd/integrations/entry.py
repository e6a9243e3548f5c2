"""Our entry in a client's config: what it says now, and how it is written and taken out."""

import argparse
from dataclasses import dataclass
from typing import Any

from compartmentd.integrations import launch
from compartmentd.integrations.clients import McpClient
from compartmentd.integrations.editors import Editor
from compartmentd.integrations.probe import probe
from compartmentd.rpc import locate


@dataclass(frozen=True)
class Entry:
    command: list[str]
    env: dict[str, Any]  # as the config has it, where a value may be a number or a reference

    @property
    def options(self) -> argparse.Namespace:
        return launch.options_of(self.command)

    @property
    def vault(self) -> str:
        return locate.vault_path(str(self.options.vault or self.env.get("COMPARTMENT_VAULT") or locate.default_vault()))

    @property
    def chat_type(self) -> str | None:
        return str(self.options.chat_type or self.env.get("COMPARTMENT_CHAT_TYPE") or "") or None

    def probe(self) -> list[str]:
        return probe(self.command, {name: str(value) for name, value in self.env.items()})


def read_entry(client: McpClient, editor: Editor) -> Entry | None:
    """None unless the entry under our name runs a `serve` command."""
    found, shape = editor.get(client.entry_path), client.shape
    if not isinstance(found, dict):
        return None
    command, env = found.get(shape.command), found.get(shape.env)
    if shape.args:
        command = [command, *args] if isinstance(args := found.get(shape.args), list) else None
    if not isinstance(command, list) or "serve" not in command:
        return None
    return Entry([str(word) for word in command], env if isinstance(env, dict) else {})


def is_switched_off(client: McpClient, editor: Editor) -> bool:
    return editor.get((*client.entry_path, "enabled")) is False or editor.get((*client.entry_path, "disabled")) is True


def wanted_entry(
    client: McpClient,
    vault: str,
    old: Entry | None,
    *,
    chat_type: str | None,
    keyfile: str | None,
    assert_offline: bool,
) -> Entry:
    """The entry for this vault. It keeps the limits that the owner put on the old one."""
    old = old or Entry([], {})
    kept = old.options
    chat_type = chat_type or kept.chat_type or ("group" if client.group_chats else None)
    command = [launch.executable(), "serve", "--caller", client.name, *launch.vault_arguments(vault)]
    command += ["--chat-type", chat_type] if chat_type else []
    command += ["--peer", kept.peer] if kept.peer else []
    command += launch.daemon_flags(old.command, keyfile=keyfile, assert_offline=assert_offline)
    env = {name: value for name, value in old.env.items() if name not in (launch.SESSION_VARIABLE, "COMPARTMENT_VAULT")}
    return Entry(command, env | launch.session_environment())


def write_entry(client: McpClient, editor: Editor, entry: Entry) -> None:
    """Set the command and the session dir. The user's other fields, such as approved tools, stay."""
    shape = client.shape
    fields = dict(editor.get(client.entry_path)) if read_entry(client, editor) else {}
    fields = {**shape.initial, **fields}
    if shape.args:
        fields |= {shape.command: entry.command[0], shape.args: entry.command[1:]}
    else:
        fields[shape.command] = entry.command
    if entry.env or shape.env in fields:
        fields[shape.env] = entry.env
    editor.set(client.entry_path, fields)
