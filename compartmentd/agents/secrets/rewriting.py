"""Edits to one document, each noted so that it can be undone. The notes hold names, never values.

An MCP server's entry is wrapped in `secrets run --expand`, so that its `env` and `args` can hold references.
"""

import os
import re
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import msgspec

from compartmentd import scanner
from compartmentd.agents.editors import Editor, Key, KeyPath
from compartmentd.agents.known import AGENTS, Shape
from compartmentd.agents.secrets import dotenv, exposure
from compartmentd.agents.secrets.documents import Document
from compartmentd.client.options import vault_flags
from compartmentd.client.secret_store import name_in
from compartmentd.scanner.references import SCHEME
from compartmentd.system import programs

Keep = Callable[[str, str], str]  # from a proposed name and a value to the name that it is kept under

ServerPath = tuple[Key, ...]

_LISTS = {agent.servers[-1] for agent in AGENTS}
_SHAPES = {agent.shape.env: agent.shape for agent in AGENTS}
_RUN = ["secrets", "run", "--expand", "--"]


class Changed(msgspec.Struct, tag=True, omit_defaults=True):
    """A place in a config. None stands for an absent key."""

    path: list[str | int]
    now: Any = None
    was: Any = None
    was_secret: str | None = None


class Wrapped(msgspec.Struct, tag=True):
    path: list[str | int]
    had_arguments: bool


class Withdrawn(msgspec.Struct, tag=True):
    variable: str


class Replaced(msgspec.Struct, tag=True):
    """One credential in running text."""

    name: str


Step = Changed | Wrapped | Withdrawn | Replaced


class Rewrite:
    def __init__(self, document: Document, owner: str, keep: Keep) -> None:
        self.document = document
        self.steps: list[Step] = []
        self.moves: list[tuple[str, str]] = []  # where, and the secret's name
        self.notes: list[str] = []
        self._owner, self._keep = owner, keep

    @property
    def editor(self) -> Editor:
        assert self.document.editor
        return self.document.editor

    def keep(self, where: str, value: str, called: str | None = None) -> str:
        owner, rest = (re.sub(r"[^A-Za-z0-9._-]+", "-", each).strip("._-") for each in (self._owner, called or where))
        name = self._keep(f"{owner[:40] or 'file'}/{rest[-180:] or 'secret'}", value)
        self.moves.append((where, name))
        return name

    def change(self, path: KeyPath, now: Any, *, was_secret: str | None = None) -> None:
        """Set a value, or with None delete it. `was_secret` names what it replaces, if that is a credential."""
        while len(path) > 1 and self.editor.get(path[:-1]) is None:  # so that undoing it leaves no empty mapping
            self.change(path[:-1], {})
        self.steps.append(Changed(list(path), now, None if was_secret else self.editor.get(path), was_secret))
        _put(self.editor, path, now)

    def refer(self, field: exposure.Field, called: str | None = None) -> None:
        name = self.keep(field.where, field.value, called)
        self.change(field.path, SCHEME + name, was_secret=name)

    def withdraw(self, assignment: dotenv.Assignment) -> None:
        name = self.keep(assignment.variable, assignment.value)
        self.document.text = dotenv.withdrawn(self.document.text, assignment, SCHEME + name)
        self.steps.append(Withdrawn(assignment.variable))

    def replace_passages(self) -> None:
        def reference(kind: str, value: str) -> str:
            name = self.keep(f"{kind} in the text", value, kind)
            self.steps.append(Replaced(name))
            return SCHEME + name

        if found := exposure.passages(self.document):
            self.document.text = scanner.replace(self.document.text, found, reference)


def undo(document: Document, step: Step, values: Mapping[str, str], names: list[str]) -> None:
    """Put back the secret's value as it is now. What has been edited since stays as it is."""
    editor, text = document.editor, document.text
    if isinstance(step, Changed) and editor:
        path, parent = step.path, editor.get(step.path[:-1])
        if isinstance(parent, list) and step.now in parent:  # an argument may have moved along
            path = [*path[:-1], parent.index(step.now)]
        if parent is not None and editor.get(path) == step.now:
            _put(editor, path, values[step.was_secret] if step.was_secret else step.was)
    elif isinstance(step, Wrapped) and editor:
        unwrap(editor, tuple(step.path), had_arguments=step.had_arguments)
    elif isinstance(step, Withdrawn):
        for each in dotenv.assignments(text):
            if each.marked and each.variable == step.variable and (name := name_in(each.value) or "") in values:
                document.text = dotenv.restored(text, each, values[name])
                break
    elif isinstance(step, Replaced):
        longer = "".join(f"(?!{re.escape(other)})" for other in names if other[:-1].startswith(step.name))
        pattern = f"{SCHEME}{longer}{re.escape(step.name)}"
        for match in re.finditer(pattern, text):
            restored = text[: match.start()] + values[step.name] + text[match.end() :]
            if _settings(document, restored) == _settings(document, text):  # not the same reference in a setting
                document.text = restored
                break


def _settings(document: Document, text: str) -> object:
    editor = document.parsed(text)
    return editor.data if editor else [each[:2] for each in dotenv.assignments(text) if each.marked]


def _put(editor: Editor, path: KeyPath, value: Any) -> None:
    if value is None:
        editor.delete(path)
    else:
        editor.set(path, value)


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
