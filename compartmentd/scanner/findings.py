"""What a rule yields, and what later rules see in its place."""

from typing import NamedTuple

BLANK = "\0"


class Found(NamedTuple):
    start: int
    end: int
    kind: str  # lower-case letters, digits and hyphens
