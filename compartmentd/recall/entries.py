"""What goes into the index and what comes out."""

from collections.abc import Collection, Sequence
from datetime import tzinfo

import msgspec


class IndexEntry(msgspec.Struct, gc=False):
    features: bytes
    namespace: str
    tags: Sequence[str]
    created: float
    discovered: int  # a date's ordinal
    expires_at: float  # infinite if never
    importance: float
    from_pack: bool  # a starter or pack fact
    opinion: bool
    quarantined: bool


class Filter(msgspec.Struct, frozen=True, kw_only=True):
    """Which rows exist, as far as one call is concerned. Every bound is inclusive."""

    namespaces: Collection[str]
    now: float  # hides what expires at or before it
    zone: tzinfo | None = None  # the caller's, for the days that a query names
    tags: Sequence[str] = ()  # all must match, in any letter case or Unicode form
    since: float | None = None
    until: float | None = None
    discovered_since: int | None = None
    discovered_until: int | None = None
    quarantined: bool = True  # False leaves quarantined rows out


class Hit(msgspec.Struct):
    row: int
    score: float
    parts: dict[str, float] = {}
