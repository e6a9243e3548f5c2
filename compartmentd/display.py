"""Stored text stays text: on a screen no control character has any effect, and nothing hidden in it reaches a model."""

import json
import re
from collections.abc import Callable

# Controls, and the marks that reorder text on screen. JSON itself escapes only those below 0x20.
_BEYOND_JSON = "\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069"
_UNSAFE = re.compile(f"[\x00-\x1f{_BEYOND_JSON}]")
_UNSAFE_IN_JSON = re.compile(f"[{_BEYOND_JSON}]")

_TAGS = 0xE0000  # plus an ASCII code: a copy of each letter that nothing draws, and that models read
# These patterns are compiled on first use, which would otherwise be a tenth of every command's start.
_INVISIBLE = (
    "[\u00ad\u034f\u061c\u115f\u1160\u17b4\u17b5\u180b-\u180f\u200b-\u200f\u202a-\u202e\u2060-\u206f\u3164\ufe00-\ufe0f"
    "\ufeff\uffa0\U0001d173-\U0001d17a\U000e0000-\U000e0fff]+"
)
# What writing needs of them: a joiner or a hint for a line break, marks of direction, and a selector after a symbol.
_DIRECTION = "\u061c\u200e\u200f\u202a-\u202e\u2066-\u2069"
_IN_SPELLING = f"[{_DIRECTION}]?[^\ufe00-\ufe0f]|[\u200c\u200d][{_DIRECTION}]"
_SELECTED = "[^\x00-\u1fff][\ufe00-\ufe0f]\u200d?|[#*0-9©®]\ufe0f"
_FLAGS = {"".join(chr(_TAGS + ord(letter)) for letter in f"gb{land}\x7f") for land in ("eng", "sct", "wls")}
_GLYPH_VARIANT = "[\u3400-\u9fff\uf900-\ufaff\U00020000-\U0003ffff][\U000e0100-\U000e011f]"


def inert(text: object) -> str:
    """On one line, with each control character spelled out, and hidden text shown."""
    return _UNSAFE.sub(lambda found: ascii(found[0])[1:-1], revealed(str(text)))


def inert_json(text: str) -> str:
    """The same value, with all of that as escapes."""
    text = _replace_hidden(text, lambda run: json.dumps(run)[1:-1])
    return _UNSAFE_IN_JSON.sub(lambda found: f"\\u{ord(found[0]):04x}", text)


def without_hidden(text: str) -> str:
    return _replace_hidden(text, lambda _: "")


def revealed(text: str) -> str:
    """For the owner. What it adds needs no escape, so the text may be JSON."""
    return _replace_hidden(text, _shown)


def _replace_hidden(text: str, stand_in: Callable[[str], str]) -> str:
    if text.isascii():
        return text
    return re.sub(_INVISIBLE, lambda run: stand_in(run[0]) if _is_hidden(run) else run[0], text)


def _is_hidden(run: re.Match[str]) -> bool:
    """Whether these invisible characters can carry a message, and are no part of the spelling."""
    before = run.string[max(run.start() - 1, 0) : run.start()]
    if max(run[0]) < chr(_TAGS):
        return not re.fullmatch(_IN_SPELLING, run[0]) and not re.fullmatch(_SELECTED, before + run[0])
    return not (run[0] in _FLAGS and before == "\U0001f3f4") and not re.fullmatch(_GLYPH_VARIANT, before + run[0])


def _shown(run: str) -> str:
    letters = "".join(chr(ord(each) - _TAGS) for each in run if 0x20 <= ord(each) - _TAGS < 0x7F)
    message = letters.replace('"', "'").replace("\\", "/")
    return f"[hidden: {message or f'{len(run)} invisible characters'}]"
