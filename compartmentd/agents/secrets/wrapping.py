"""An MCP server's entry, started through `secrets run --expand` so that its `env` and `args` can hold references."""

import os
from collections.abc import Sequence
from typing import Any

from compartmentd.agents.editors import Editor, Key
from compartmentd.agents.known import AGENTS, Shape
from compartmentd.client.options import vault_flags
from compartmentd.system import programs

ServerPath = tuple[Key, ...]

_LISTS = {agent.servers[-1] for agent in AGENTS}
_SHAPES = {agent.shape.env: agent.shape for agent in AGENTS}
_RUN = ["secrets", "run", "--expand", "--"]


def runner(vault: str) -> list[str]:
    return [programs.executable(), *vault_flags(vault), *_RUN]


def server_of(editor: Editor, path: ServerPath) -> ServerPath | None:
    """The entry of a local server, if `path` is one of its variables or arguments."""
    server = path[:-2]
    listed = server[:-1] if server[-1:] == ("transport",) else server
    entry = editor.get(server)
    if len(listed) < 2 or listed[-2] not in _LISTS or not isinstance(entry, dict) or not (words := _words(entry)):
        return None
    shape = _shape(entry)
    # Some clients split a command that has spaces in it, which `secrets run` would take for one name.
    runnable = " " not in words[0] or os.path.exists(words[0])
    return server if runnable and path[-2] in (shape.env, shape.args or shape.command) else None


def is_wrapped(editor: Editor, server: ServerPath) -> bool:
    return _runner_length(_words(editor.get(server))) > 0


def has_arguments(editor: Editor, server: ServerPath) -> bool:
    return "args" in editor.get(server)


def wrap(editor: Editor, server: ServerPath, vault: str) -> None:
    _write(editor, server, [*runner(vault), *_words(editor.get(server))])


def unwrap(editor: Editor, server: ServerPath, *, had_arguments: bool) -> None:
    words = _words(editor.get(server))
    if length := _runner_length(words):
        _write(editor, server, words[length:])
        if not had_arguments and editor.get((*server, "args")) == []:
            editor.delete((*server, "args"))


def _shape(entry: dict[str, Any]) -> Shape:
    if isinstance(entry.get("command"), list):
        return _SHAPES["environment"]
    return _SHAPES["envs" if "cmd" in entry else "env"]


def _words(entry: object) -> list[Any]:
    """The command line; empty if the entry has none."""
    if not isinstance(entry, dict):
        return []
    shape = _shape(entry)
    command, arguments = entry.get(shape.command), entry.get(shape.args) or []
    words = command if shape.args is None else [command, *arguments] if isinstance(arguments, list) else []
    return words if words and isinstance(words[0], str) else []


def _runner_length(words: Sequence[object]) -> int:
    ends = (end for end in range(len(_RUN), len(words)) if words[end - len(_RUN) : end] == _RUN)
    return next(ends, 0)


def _write(editor: Editor, server: ServerPath, words: list[Any]) -> None:
    shape = _shape(editor.get(server))
    if shape.args:
        editor.set((*server, shape.command), words[0])
    path, items = ((*server, shape.args), words[1:]) if shape.args else ((*server, shape.command), words)
    # Item by item: a list that is replaced whole loses the comments in it.
    held = len(editor.get(path) or ())
    for position in reversed(range(len(items), held)):
        editor.delete((*path, position))
    for position, item in enumerate(items):
        if position < held:
            editor.set((*path, position), item)
        else:
            editor.append(path, item)
