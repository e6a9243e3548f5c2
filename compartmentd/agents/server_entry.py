"""Our entry in an agent's config: what it says now, and how it is written and taken out."""

from dataclasses import dataclass
from typing import Any

from compartmentd.agents.editors import Editor
from compartmentd.agents.known import Agent
from compartmentd.agents.probe import probe
from compartmentd.client.options import Options, parse_flags, session_environment
from compartmentd.system import paths, programs


@dataclass(frozen=True)
class ServerEntry:
    command: list[str]
    env: dict[str, Any]  # as the config has it, where a value may be a number or a reference

    @property
    def options(self) -> Options:
        return parse_flags(self.command[1:])[1]

    @property
    def vault(self) -> str:
        return paths.vault_path(
            str(self.options.named_vault or self.env.get("COMPARTMENT_VAULT") or paths.default_vault())
        )

    @property
    def chat_type(self) -> str | None:
        return str(self.options.chat_type or self.env.get("COMPARTMENT_CHAT_TYPE") or "") or None

    def probe(self) -> list[str]:
        return probe(self.command, {name: str(value) for name, value in self.env.items()})


def read_entry(agent: Agent, editor: Editor) -> ServerEntry | None:
    """None unless the entry under our name runs a `serve` command."""
    found, shape = editor.get(agent.entry_path), agent.shape
    if not isinstance(found, dict):
        return None
    command, env = found.get(shape.command), found.get(shape.env)
    if shape.args:
        command = [command, *args] if isinstance(args := found.get(shape.args), list) else None
    if not isinstance(command, list) or "serve" not in command:
        return None
    return ServerEntry([str(word) for word in command], env if isinstance(env, dict) else {})


def is_switched_off(agent: Agent, editor: Editor) -> bool:
    return editor.get((*agent.entry_path, "enabled")) is False or editor.get((*agent.entry_path, "disabled")) is True


def wanted_entry(agent: Agent, options: Options, old: ServerEntry | None) -> ServerEntry:
    """The entry for this vault. It keeps the limits that the owner put on the old one."""
    old = old or ServerEntry([], {})
    kept = old.options
    chat = Options(
        chat_type=options.chat_type or kept.chat_type or ("group" if agent.group_chats else None), peer=kept.peer
    )
    command = [programs.executable(), "serve", "--caller", agent.name, *options.vault_flags()]
    command += [*chat.chat_flags(), *options.daemon_flags(keeping=kept)]
    env = {name: value for name, value in old.env.items() if name not in (paths.SESSION_VARIABLE, "COMPARTMENT_VAULT")}
    return ServerEntry(command, env | session_environment())


def write_entry(agent: Agent, editor: Editor, entry: ServerEntry) -> None:
    """Set the command and the session dir. The user's other fields, such as approved tools, stay."""
    shape = agent.shape
    fields = dict(editor.get(agent.entry_path)) if read_entry(agent, editor) else {}
    fields = {**shape.initial, **fields}
    if shape.args:
        fields |= {shape.command: entry.command[0], shape.args: entry.command[1:]}
    else:
        fields[shape.command] = entry.command
    if entry.env or shape.env in fields:
        fields[shape.env] = entry.env
    editor.set(agent.entry_path, fields)
