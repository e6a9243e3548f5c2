"""Which files of a folder are notes, and whether a file that was imported is gone."""

import json
import os
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path

from compartmentd.transfer import MARKDOWN_SUFFIXES, TEXT_SUFFIX, is_note

# What tells an agent how to behave is not memory. Named on its own, such a file is imported all the same.
INSTRUCTIONS = ("agents", "boot", "bootstrap", "claude", "gemini", "heartbeat", "identity", "skill", "soul", "tools")
_FOR_PROGRAMS = re.compile(
    r"(?:requirements|constraints|licen[cs]e|copying|notice|robots|cmakelists|llms)[\w.-]*\.txt|.*\.excalidraw\.md",
    re.I,
)
_TEMPLATE_SETTINGS = {"templates.json": "folder", "plugins/templater-obsidian/data.json": "templates_folder"}


def walk(root: Path, on_skip: Callable[[], None], on_fault: Callable[[Path, OSError], None]) -> Iterator[Path]:
    """Links are followed last, so that a file with two paths is read once, by its own."""
    seen: set[Path] = {*root.parents}
    templates, starts = _templates(root), [root]

    def visit(path: Path) -> Iterator[Path]:
        try:
            real = path.resolve(strict=True)
            inner = sorted(path.iterdir(), key=lambda each: (each.is_dir(), each)) if real.is_dir() else None
        except OSError as error:
            on_fault(path, error)
            return
        if inner is None and path.suffix.lower() not in (*MARKDOWN_SUFFIXES, TEXT_SUFFIX):
            return
        if real in seen or (inner is None and not _is_wanted(path, templates)):
            on_skip()
            return
        seen.add(real)
        if inner is None:
            yield path
        for each in inner or ():
            if each.name.startswith(".") or each.name == "node_modules":
                continue
            if each.is_symlink():
                starts.append(each)
            else:
                yield from visit(each)

    for start in starts:
        yield from visit(start)


def _is_wanted(path: Path, templates: list[Path]) -> bool:
    is_instruction = path.stem.isupper() and path.stem.lower() in INSTRUCTIONS
    if is_instruction or _FOR_PROGRAMS.fullmatch(path.name) or any(map(path.is_relative_to, templates)):
        return False
    return path.is_file() and is_note(str(path))


def _templates(root: Path) -> list[Path]:
    """The folders that an Obsidian vault's settings name."""
    found = []
    for file, key in _TEMPLATE_SETTINGS.items():
        with suppress(OSError, ValueError, LookupError, TypeError, AttributeError):
            if folder := json.loads((root / ".obsidian" / file).read_bytes())[key].strip("/"):
                found.append(root / folder)
    return found


def is_gone(path: str) -> bool:
    """A file that merely cannot be reached is not, nor one behind a link that leads nowhere."""
    try:
        os.lstat(path)
    except FileNotFoundError, NotADirectoryError:
        return _nearest(path).exists()
    except OSError:
        pass
    return False


def was_here(path: str) -> bool:
    """Whether a missing file is likely this machine's, and not that of a merged vault with another home folder."""
    return len(_nearest(path).parts) > 2


def _nearest(path: str) -> Path:
    return next(filter(os.path.lexists, Path(path).parents), Path("/"))
