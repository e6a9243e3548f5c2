"""Finding credentials in text."""

from __future__ import annotations

from typing import NamedTuple


class Found(NamedTuple):
    start: int
    end: int
    kind: str  # lower-case letters, digits and hyphens


def find(text: str) -> list[Found]:
    """In order, without overlaps."""
    return []
