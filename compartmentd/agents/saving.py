"""Saving an agent's config, so that it is as it was once our entries are taken out again.

A note says what stood in each place that we filled: nothing, or a blank such as `null`, `''` or `{ }`. What was there
comes back, even if empty: some clients refuse a config that has no `mcpServers`.
"""

import copy
import json
import os
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from compartmentd.agents.editors import ConfigError, ConfigFile, Editor, write_atomically
from compartmentd.system import paths
from compartmentd.system.permissions import make_private_folder

# The keys that lead to a value. With none, it is the file itself.
Place = tuple[str, ...]
# How each place was spelled before we filled it; None if we made it.
Notes = dict[Place, str | None]

_COMMENT_MARKS = ("#", "//", "/*")


def notes_path() -> Path:
    return Path(paths.state_dir(), "scaffolding.json")


def save(config: ConfigFile, holders: Iterable[Place]) -> Path | None:
    """Save edits that filled these places, or took our entries out of them. Returns the backup, if one was taken."""
    if not config.changed:
        return None
    file, by_file = os.path.realpath(config.path), _read_notes()
    places = {holder[:depth] for holder in holders for depth in range(len(holder) + 1)}
    notes = by_file.pop(file, {}) | _newly_filled(config, places)
    for place in sorted(notes, key=len, reverse=True):
        if config.editor.get(place) in ({}, []) and (place or notes[place] is not None):
            _restore_if_harmless(config, place, notes[place])
    backup = config.save()
    if () in notes and notes[()] is None and config.editor.render().strip() in ("", "{}"):
        os.unlink(file)
    elif standing := {place: was for place, was in notes.items() if _is_filled(config.editor, place, was)}:
        by_file[file] = standing
    _write_notes(by_file)
    return backup


def was_set_by_us(config: ConfigFile, place: Place) -> bool:
    return place in _read_notes().get(os.path.realpath(config.path), {})


def unset(config: ConfigFile, place: Place) -> None:
    """Give a setting what it had before we set it."""
    _restore(config.editor, place, _read_notes().get(os.path.realpath(config.path), {}).get(place))


def _newly_filled(config: ConfigFile, places: set[Place]) -> Notes:
    notes: Notes = {}
    for place in places:
        if config.as_opened is None or (old := config.as_opened.get(place, ...)) is ...:
            notes[place] = None
        elif not (old and isinstance(old, dict | list)) and old != config.editor.get(place):
            spelling = config.as_opened.spelling(place)
            # A comment may hold a credential, and stays in the file anyway.
            if spelling is not None and not any(mark in spelling for mark in _COMMENT_MARKS):
                notes[place] = spelling
    return notes


def _is_filled(editor: Editor, place: Place, was: str | None) -> bool:
    return editor.get(place) is not None and (was is None or editor.spelling(place) != was)


def _restore(editor: Editor, place: Place, was: str | None) -> None:
    if was is None:
        editor.delete(place)
        return
    try:
        editor.respell(place, was)
    except ConfigError:  # its program has written the file in another style since
        if place:
            editor.delete(place)


def _restore_if_harmless(config: ConfigFile, place: Place, was: str | None) -> None:
    restored = copy.copy(config.editor)
    _restore(restored, place, was)
    before, after = config.editor.render(), restored.render()
    if all(before.count(mark) == after.count(mark) for mark in _COMMENT_MARKS):
        config.editor = restored


def _read_notes() -> dict[str, Notes]:
    """In the file, a place that we made is its keys, and any other is an object."""
    with suppress(OSError, ValueError, TypeError, KeyError):  # without them, only an empty collection is left behind
        return {
            file: dict((tuple(n), None) if isinstance(n, list) else (tuple(n["place"]), str(n["was"])) for n in notes)
            for file, notes in dict(json.loads(notes_path().read_bytes())).items()
        }
    return {}


def _write_notes(by_file: dict[str, Notes]) -> None:
    path = notes_path()
    if not by_file:
        path.unlink(missing_ok=True)
        return
    listed = {
        file: [place if was is None else {"place": place, "was": was} for place, was in notes.items()]
        for file, notes in by_file.items()
    }
    make_private_folder(path.parent)
    write_atomically(path, json.dumps(listed).encode())
