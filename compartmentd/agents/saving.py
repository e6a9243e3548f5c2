"""Saving an agent's config, so that the files and collections that we made only to hold our entries go when those do.

What was there before stays, even if empty: some clients refuse a config that has no `mcpServers`.
"""

import copy
import json
import os
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from compartmentd.agents.editors import ConfigFile, write_atomically
from compartmentd.system import paths
from compartmentd.system.permissions import make_private_folder

# The keys that lead to a collection. With none, it is the file itself.
Place = tuple[str, ...]

_COMMENT_MARKS = ("#", "//", "/*")


def notes_path() -> Path:
    return Path(paths.state_dir(), "scaffolding.json")


def save(config: ConfigFile, holders: Iterable[Place]) -> Path | None:
    """Save edits that put entries into these collections, or took them out. Returns the backup, if one was taken."""
    if not config.changed:
        return None
    file, notes = os.path.realpath(config.path), _read_notes()
    places = {holder[:depth] for holder in holders for depth in range(len(holder) + 1)}
    made = {tuple(place) for place in notes.pop(file, [])} | {place for place in places if not config.had(place)}
    for place in sorted(made - {()}, key=len, reverse=True):
        _drop_if_empty(config, place)
    backup = config.save()
    if () in made and config.editor.render().strip() in ("", "{}"):
        os.unlink(file)
    elif standing := [place for place in sorted(made) if config.editor.get(place) is not None]:
        notes[file] = [list(place) for place in standing]
    _write_notes(notes)
    return backup


def _drop_if_empty(config: ConfigFile, place: Place) -> None:
    if config.editor.get(place) not in ({}, []):
        return
    without = copy.copy(config.editor)
    without.delete(place)
    before, after = config.editor.render(), without.render()
    if all(before.count(mark) == after.count(mark) for mark in _COMMENT_MARKS):
        config.editor = without


def _read_notes() -> dict[str, list[list[str]]]:
    with suppress(OSError, ValueError, TypeError):  # without them, an empty collection is all that is left behind
        return dict(json.loads(notes_path().read_bytes()))
    return {}


def _write_notes(notes: dict[str, list[list[str]]]) -> None:
    path = notes_path()
    if not notes:
        path.unlink(missing_ok=True)
        return
    make_private_folder(path.parent)
    write_atomically(path, json.dumps(notes).encode())
