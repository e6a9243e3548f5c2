"""Stored text on a screen stays text: no control character of it has any effect."""

import re

# Controls, and the marks that reorder text on screen. JSON itself escapes only those below 0x20.
_BEYOND_JSON = "\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069"
_UNSAFE = re.compile(f"[\x00-\x1f{_BEYOND_JSON}]")
_UNSAFE_IN_JSON = re.compile(f"[{_BEYOND_JSON}]")


def inert(text: object) -> str:
    """On one line, with each control character spelled out."""
    return _UNSAFE.sub(lambda found: ascii(found[0])[1:-1], str(text))


def inert_json(text: str) -> str:
    return _UNSAFE_IN_JSON.sub(lambda found: f"\\u{ord(found[0]):04x}", text)
