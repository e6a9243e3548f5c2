"""Edits to one document, each noted so that it can be undone. The notes hold names, never values."""

import re
from collections.abc import Callable, Mapping
from typing import Any

import msgspec

from compartmentd import scanner
from compartmentd.agents.editors import Editor, KeyPath
from compartmentd.agents.secrets import dotenv, exposure, wrapping
from compartmentd.agents.secrets.documents import Document
from compartmentd.client.secret_store import name_in
from compartmentd.scanner.references import SCHEME

Keep = Callable[[str, str], str]  # from a proposed name and a value to the name that it is kept under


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
        wrapping.unwrap(editor, tuple(step.path), had_arguments=step.had_arguments)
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
