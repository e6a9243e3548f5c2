"""A memory as the line that a hook puts before a model, and such a line when the model stores it again."""

import re
import unicodedata
from collections.abc import Sequence

from compartmentd.display import without_hidden
from compartmentd.handlers import replies
from compartmentd.memory.call import Call
from compartmentd.memory.types import Memory
from compartmentd.protocol.operations.briefings import ITEM, MARKER

LONGEST_TEXT = 500
_JOINERS = "\u200c\u200d"  # invisible, but part of the spelling in some scripts
_MARKER = re.compile(rf"(?:^\s*- )?{MARKER}")
OUTDATED = " (probably outdated by memory {})"
_OUTDATED = re.compile(re.escape(OUTDATED).replace(r"\{\}", "[0-9a-f, ]+"))


def line_of(call: Call, memory: Memory, outdated_by: Sequence[str] = ()) -> str:
    mark = OUTDATED.format(", ".join(each[:12] for each in outdated_by)) if outdated_by else ""
    return ITEM.format(id=memory.id[:12], day=memory.discovered, text=_said(call, memory) + mark)


def unmarked(call: Call, text: str) -> tuple[str, Memory | None]:
    """The text without a line's marker. If it is a memory's whole line, then that memory's own text, and the memory."""
    marker = _MARKER.search(text) if "[memory " in text else None
    if marker is None or not (said := _OUTDATED.sub("", _MARKER.sub("", text)).strip()):
        return text, None
    for record_id in call.catalog.ids_starting(marker["id"]):
        memory = call.catalog.get(Memory, record_id)
        if memory and call.sees(memory) and said in (memory.text.strip(), _inert(memory.text), _said(call, memory)):
            return memory.text, memory
    return said, None


def _said(call: Call, memory: Memory) -> str:
    rivals = ", ".join(each[:12] for each in replies.conflicts(call, memory))
    return _inert(memory.text) + (f" (conflicts with memory {rivals}: ask which holds)" if rivals else "")


def _inert(text: str) -> str:
    """On one line, with nothing hidden in it, and no way to write a tag."""
    cut = " ".join(without_hidden(text[:LONGEST_TEXT]).split())
    cut += " … (memory_get has the rest)" if len(text) > LONGEST_TEXT else ""
    if not cut.isprintable():
        cut = "".join(c for c in cut if c in _JOINERS or unicodedata.category(c) not in ("Cc", "Cf"))
    return cut.replace("<", "&lt;").replace("＜", "&lt;").replace("﹤", "&lt;")
