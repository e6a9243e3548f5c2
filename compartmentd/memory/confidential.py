"""Memories that a search finds, but that are not put before a model unasked."""

from collections.abc import Iterable

from msgspec.structs import replace

from compartmentd import scanner
from compartmentd.display import without_hidden
from compartmentd.memory.types import Memory
from compartmentd.protocol.params import MAX_TAGS
from compartmentd.recall.text.folding import fold

MARKS = ("secret", "credential", "password")  # as a tag, or as a part of a namespace


def is_marked(memory: Memory) -> bool:
    return any(map(_is_mark, (*memory.namespace.split("/"), *memory.tags)))


def is_confidential(memory: Memory, shown: int) -> bool:
    return is_marked(memory) or may_hold_credential(memory, shown)


def still_marked(new: Memory, olds: Iterable[Memory]) -> Memory:
    """For a change that is not the owner's, which may not take a mark away."""
    marked = [old for old in olds if is_marked(old)]
    held = set(map(fold, new.tags))
    lost = {fold(tag): tag for old in marked for tag in old.tags if _is_mark(tag) and fold(tag) not in held}
    marks = tuple(lost.values()) or (MARKS[:1] if marked and not is_marked(new) else ())
    return replace(new, tags=(*new.tags[: MAX_TAGS - len(marks)], *marks)) if marks else new


def may_hold_credential(memory: Memory, shown: int | None = None) -> bool:
    """In the first `shown` characters. A sure one is there only if a read-only vault kept it from being moved."""
    text = memory.text[:shown]
    return not memory.not_secret and (scanner.may_hold_credential(text) or bool(scanner.find(text)))


def _is_mark(label: str) -> bool:
    return fold(without_hidden(label)).removesuffix("s") in MARKS
