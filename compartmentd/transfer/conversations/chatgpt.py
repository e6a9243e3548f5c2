"""ChatGPT's data export. A conversation is a tree of messages, in which each edit and retry is a branch."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from compartmentd.errors import InvalidInput
from compartmentd.transfer.conversations.chats import (
    USER,
    Chat,
    Json,
    Said,
    Saved,
    as_list,
    as_object,
    as_text,
    branch,
    instant,
    spoken,
)

SOURCE = "ChatGPT"
SAID, REMEMBERED, MEMORY_LIST = "said", "remembered", "memory list"
# Citations and widgets stand between characters of the private use area. An entity's shows its name.
_ENTITY = re.compile('\ue200entity\ue202\\["[^"\ue200]*", ?"([^"\ue200]*)"[^\ue200\ue201]*\ue201')
_CITATION = re.compile(
    " ?\ue200[^\ue200\ue201]*\ue201|[\ue203\ue204\ue206]|【\\d+(?::\\d+)?†[^【】]*】"
    r"| ?\u200b?:{1,2}contentReference\[oaicite:\d+]\{index=\d+}"
)
_LISTED = re.compile(r"^\d+\. (?:\[(\d{4}-\d\d-\d\d)]\.? )?", re.MULTILINE)
_FORGET = re.compile(r"(?:(?:the )?user (?:has )?(?:wants|asked|requested)(?: me)? to |please )?forget\b", re.I)


class Message(NamedTuple):
    kind: str | None
    speaker: str
    text: str
    created: float | None


def is_message(value: Json) -> bool:
    return "author" in value and "content" in value


def message(value: Json) -> Message:
    """The little of it that is kept."""
    author, content, about = (as_object(value.get(key)) for key in ("author", "content", "metadata"))
    role, form, created = author.get("role"), content.get("content_type", "text"), instant(value.get("create_time"))
    if form == "model_editable_context":
        return Message(MEMORY_LIST, SOURCE, as_text(content.get("model_set_context")), created)
    if role not in ("user", "assistant") or form not in ("text", "multimodal_text"):
        return Message(None, "", "", created)
    text, recipient = spoken(list(map(_part, as_list(content.get("parts"))))), value.get("recipient") or "all"
    if role == "assistant" and recipient == "bio":
        return Message(REMEMBERED, SOURCE, text, created)
    is_hidden = about.get("is_visually_hidden_from_conversation") or about.get("is_user_system_message")
    if is_hidden or recipient != "all" or value.get("channel") == "analysis":
        return Message(None, "", "", created)
    if role == "user":
        return Message(SAID, as_text(author.get("name")).strip() or USER, text, created)
    return Message(SAID, SOURCE, _CITATION.sub("", _ENTITY.sub(r"\1", text)).strip(), created)


def _part(part: object) -> str:
    is_speech = as_object(part).get("content_type") == "audio_transcription"
    return as_text(as_object(part).get("text") if is_speech else part)


class SavedMemories:
    """The export has no list of them. Its conversations hold the list as it once stood, and each later addition."""

    def __init__(self) -> None:
        self._list: tuple[float, str] = (0, "")
        self._written: list[tuple[float, str]] = []

    def note(self, found: Message, created: float) -> None:
        if found.kind == MEMORY_LIST and found.text.strip():
            self._list = max(self._list, (created, found.text))
        elif found.kind == REMEMBERED and found.text:
            self._written.append((created, found.text))

    def __iter__(self) -> Iterator[Saved]:
        listed_at, listing = self._list
        first, *rest = _LISTED.split(listing)
        # Noon, so that the day is the same in most time zones.
        days = [listed_at, *(instant(f"{day}T12:00") or listed_at for day in rest[::2])]
        kept = {text.strip(): day for text, day in zip([first, *rest[1::2]], days, strict=True) if text.strip()}
        # One that is older than the list, and not on it, was deleted or reworded.
        for created, text in sorted(each for each in self._written if each[0] >= listed_at):
            if _FORGET.match(text):
                kept = {each: day for each, day in kept.items() if each.casefold().rstrip(".") not in text.casefold()}
            else:
                kept.setdefault(text, created)
        return (Saved(SOURCE, text, created or None) for text, created in kept.items())


def conversation(record: Json, saved: SavedMemories) -> Chat:
    """Its messages have been through `message`."""
    if not isinstance(record["mapping"], dict):
        raise InvalidInput("its `mapping` is not an object")
    nodes = {key: as_object(node) for key, node in record["mapping"].items()}
    messages = {key: found for key, node in nodes.items() if isinstance(found := node.get("message"), Message)}
    parents = {key: as_text(node.get("parent")) for key, node in nodes.items()}
    leaf, created = as_text(record.get("current_node")), instant(record.get("create_time"))
    if leaf not in nodes:
        inner = set(parents.values())
        leaves = (key for key in reversed(messages) if key not in inner)
        leaf = max(leaves, key=lambda key: messages[key].created or 0, default="")
    kept, time = [key for key in branch(parents, leaf) if key in messages], created or 0
    for key in kept:
        saved.note(messages[key], time := messages[key].created or time)
    turns = [Said(key, *messages[key][1:]) for key in kept if messages[key].kind == SAID and messages[key].text]
    title = as_text(record.get("title"))
    named = as_text(record.get("conversation_id") or record.get("id")) or f"{created} {next(iter(nodes), '')} {title}"
    return Chat(SOURCE, named, turns, title, created=created)
