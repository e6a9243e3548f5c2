"""Cutting turns into the passages that are searched, and the features that are sealed beside a conversation.

Those are a map from a passage's hash to its features. So whatever becomes of a conversation, only new text is embedded.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from hashlib import blake2b
from typing import NamedTuple

from msgspec import msgpack

from compartmentd.memory.conversations.turns import Turn
from compartmentd.recall.model.features import PASSAGE_CHARS, Featurizer
from compartmentd.vault.progress import STEP, Progress

MAX_SPEAKER = 40
_GAPS = [re.compile(gap, re.DOTALL) for gap in (r".*\n\s*\n", r".*(?:\n|[.!?]\s|[。！？])", r".*\s")]  # the best first
_NAMED = re.compile(r"[^\W\d_]{2,20}: ")
_decode = msgpack.Decoder(dict[bytes, bytes]).decode

Features = dict[bytes, bytes]
NO_FEATURES = msgpack.encode({})


class Passage(NamedTuple):
    turn: int
    start: int
    end: int
    text: str  # as it is embedded

    @property
    def key(self) -> bytes:
        return blake2b(self.text.encode(), digest_size=8).digest()


def passages_of(turns: Sequence[Turn]) -> Iterator[Passage]:
    for number, turn in enumerate(turns):
        text, start, room = turn.text, 0, PASSAGE_CHARS - len(worded(turn, 0, 0))
        while start < len(text):
            end = min(start + room, len(text))
            if end < len(text):
                end = next((found.end() for gap in _GAPS if (found := gap.match(text, start + room // 2, end))), end)
            if not text[start:end].isspace():
                yield Passage(number, start, end, worded(turn, start, end))
            start = end


def worded(turn: Turn, start: int, end: int) -> str:
    """As `Name: what they said`, the form that ranking was fitted to. A line of a pasted dialogue has it already."""
    said = turn.text[start:end].strip()
    return said if _NAMED.match(said) else f"{turn.speaker[:MAX_SPEAKER]}: {said}"


def unpacked(features: bytes | None) -> Features:
    return _decode(features) if features else {}


def described(
    passages: Sequence[Passage], featurizer: Featurizer, known: Mapping[bytes, bytes], progress: Progress
) -> Features:
    """The features of these passages and no others. Those that are not `known` are made."""
    texts = {passage.key: passage.text for passage in passages}
    features = {key: known[key] for key in texts if key in known}
    missing = [key for key in texts if key not in known]
    progress.expect(len(missing))
    for start in range(0, len(missing), STEP):
        batch = missing[start : start + STEP]
        features.update(zip(batch, featurizer.describe_many([texts[key] for key in batch]), strict=True))
        progress.advance(len(batch))
    return features
