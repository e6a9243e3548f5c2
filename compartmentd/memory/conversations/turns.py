"""A conversation's turns. They are a set by key that only grows, so imports and merges agree in any order."""

import zlib
from collections.abc import Iterable

import msgspec
from msgspec import msgpack
from msgspec.structs import replace

from compartmentd import scanner
from compartmentd.memory.intake import capturing
from compartmentd.memory.types import Conversation
from compartmentd.scanner.references import CAPTURED, SCHEME

KEY_SIZE = 8
OPENING = 80  # characters


class Turn(msgspec.Struct, frozen=True, array_like=True, gc=False):
    key: bytes
    created: float
    day: str
    speaker: str
    text: str


_decode = msgpack.Decoder(list[Turn]).decode


def turns_of(conversation: Conversation) -> list[Turn]:
    return _decode(zlib.decompress(conversation.turns))


def with_turns(conversation: Conversation, turns: Iterable[Turn]) -> Conversation:
    """With these turns alone. Of two with one key, that with more credentials taken out stays."""
    by_key = {turn.key: turn for turn in sorted(turns, key=lambda t: (t.text.count(SCHEME), msgpack.encode(t)))}
    ordered = sorted(by_key.values(), key=lambda turn: (turn.created, turn.key))
    texts = [conversation.source, conversation.title, conversation.project]
    texts += (text for turn in ordered for text in (turn.speaker, turn.text))
    names = {name for text in texts if SCHEME in text for name in CAPTURED.findall(text)}
    packed = zlib.compress(msgpack.encode(ordered))
    return replace(conversation, turns=packed, ended=ordered[-1].created, secrets=tuple(sorted(names)))


def joined(one: Conversation, other: Conversation) -> Conversation:
    """Every turn of either, under the later title."""
    named = max(one, other, key=lambda each: (bool(each.title), each.titled, each.title, each.project, each.source))
    created, author = min((each.created, each.author) for each in (one, other))
    return with_turns(replace(named, created=created, author=author), [*turns_of(one), *turns_of(other)])


def scrubbed(conversation: Conversation, key: bytes) -> tuple[Conversation, dict[str, str]]:
    """With a reference in place of each credential, and those by name."""
    secrets: dict[str, str] = {}
    reference = capturing(secrets, key)

    def clean(text: str) -> str:
        return scanner.replace(text, scanner.find(text), reference)

    turns = [replace(turn, speaker=clean(turn.speaker), text=clean(turn.text)) for turn in turns_of(conversation)]
    about = {name: clean(getattr(conversation, name)) for name in ("source", "title", "project")}
    return with_turns(replace(conversation, **about), turns) if secrets else conversation, secrets


def title_of(conversation: Conversation, turns: list[Turn] | None = None) -> str:
    """One that was given none goes by its first words."""
    if conversation.title:
        return conversation.title
    opening = " ".join((turns or turns_of(conversation))[0].text[: 4 * OPENING].split())
    return opening if len(opening) <= OPENING else opening[:OPENING].rsplit(" ", 1)[0] + "…"
