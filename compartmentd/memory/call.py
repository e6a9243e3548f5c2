"""One request to an unlocked vault: who asks, what they may see, and how they are answered."""

from __future__ import annotations

import re
import time
from collections.abc import Callable
from datetime import date, datetime
from hashlib import blake2b
from typing import Any, Protocol, TypeVar

from compartmentd.memory import lookup_keys, times
from compartmentd.memory.access import STARTER_FACTS, Access, Identity, best_match
from compartmentd.memory.draft import Draft
from compartmentd.memory.store import Store
from compartmentd.memory.values import PACKS, Memory, Relation
from compartmentd.memory.view import View
from compartmentd.recall.entries import Filter
from compartmentd.rpc.errors import InvalidInput, NotFound, VaultDamaged
from compartmentd.rpc.project import CAPTURES
from compartmentd.settings import Config
from compartmentd.vault.records import Kind

R = TypeVar("R")
T = TypeVar("T", Memory, Relation)
Reply = dict[str, Any]

MIN_PREFIX = 6
_HEX = re.compile(rf"[0-9a-f]{{{MIN_PREFIX},32}}")


class Channel(Protocol):
    """The way back to the client before the answer is ready. Both raise once the vault is being locked."""

    def part(self, value: object) -> None:
        """Send a piece of the answer. It waits for the client, so never call it while holding the writer."""

    def progress(self, done: int, total: int) -> None:
        """Say how far the work is, unless the client is not reading."""


class Call:
    def __init__(
        self, store: Store, config: Config, who: Identity, channel: Channel, token: bytes, resent: bool = False
    ) -> None:
        self.store, self.catalog, self.who, self.channel = store, store.catalog, who, channel
        self.config, self.settings = config, config.settings
        self.access = Access(who, self.catalog.grants, config)
        self.zone = times.zone_of(who.zone, who.utc_offset)
        self.now = time.time()
        self._token, self.resent = token, resent

    def require_trustworthy_grants(self) -> None:
        """Damage may have taken a grant with it, and a missing grant would open everything."""
        vault = self.store.vault
        if vault.damaged and not self.access.owner and (Kind.GRANT in vault.head.kinds or not vault.head.rows):
            raise VaultDamaged("the vault is damaged and its grants cannot be trusted, so only its owner may read it")

    @property
    def today(self) -> date:
        return datetime.fromtimestamp(self.now, self.zone).date()

    def new_id(self, position: int = 0) -> str:
        """Random, yet the same if this request is sent again: the id itself shows that it was applied."""
        return blake2b(f"{position} {self.who.caller}".encode(), key=self._token, digest_size=16).hexdigest()

    def write(self, action: str, plan: Callable[[Draft], R]) -> R:
        return self.store.write(self.who.caller, action, plan)

    def target_namespace(self, named: str | None) -> str:
        """Where a new memory or relation goes."""
        namespace = named or self.access.default_namespace
        if namespace.startswith(PACKS):
            raise InvalidInput(f"namespace: those under {PACKS} hold read-only packs")
        self.access.require_write(namespace)
        return namespace

    def readable(self) -> list[str]:
        return [namespace for namespace in self.catalog.namespaces if self.access.can_read(namespace)]

    def spanned(self, named: str | None, *, seeded: bool) -> list[str]:
        """The namespaces that a search covers: the one named, or all that the caller may read and has a use for."""
        if named:
            self.access.require_read(named)
            return [named]
        return [namespace for namespace in self.readable() if self.spans(namespace, seeded=seeded)]

    def filter(self, namespaces: list[str], **conditions: Any) -> Filter:
        return Filter(namespaces=namespaces, now=self.now, **conditions)

    def half_lives(self, namespaces: list[str]) -> dict[str, float]:
        return {each: days for each in namespaces if (days := best_match(self.settings.half_life_days, each))}

    def sees(self, value: Memory | Relation, view: View | None = None) -> bool:
        if not self.access.can_read(value.namespace):
            return False
        if isinstance(value, Memory):
            return not value.expired(self.now)
        # A relation repeats its source's claim, so it is hidden wherever that is.
        source = (view or self.catalog).get(Memory, value.src_id) if value.src_id else None
        return source is None or self.sees(source)

    def resolve(self, value_type: type[T], named: str, field: str, view: View | None = None) -> T:
        """By id or unambiguous prefix. What the caller may not read is answered as if it did not exist."""
        view, prefix = view or self.catalog, named.strip().lower()
        ids = [prefix] if len(prefix) == 32 else self.catalog.ids_starting(prefix) if _HEX.fullmatch(prefix) else []
        found = [value for each in ids if (value := view.get(value_type, each)) and self.sees(value, view)]
        if len(found) > 1:
            raise InvalidInput(f"{field}: several ids start so; give more of it")
        if not found:
            noun = value_type.__name__.lower()
            raise NotFound(f"{field}: no {noun} has this id", f"use an id from a reply, or {MIN_PREFIX}+ of its digits")
        return found[0]

    def erased_before(self, named: str, view: View) -> str | None:
        """The id, if this request is being sent again and finds its work done."""
        record_id = named.strip().lower()
        return record_id if self.resent and view.knows(record_id) and not view.value(record_id) else None

    def spans(self, namespace: str, *, seeded: bool) -> bool:
        if namespace == STARTER_FACTS:
            return seeded and self.settings.search_starter_facts
        if namespace.startswith(PACKS):
            return seeded and self.settings.include_packs_in_search
        return not namespace.startswith(CAPTURES) or self.who.projects is None or namespace in self.who.projects


def clean_tags(tags: list[str] | tuple[str, ...]) -> tuple[str, ...]:
    """Without blanks and repeats; of two spellings of a tag, the first stays."""
    distinct: dict[str, str] = {}
    for tag in tags:
        distinct.setdefault(lookup_keys.fold(tag), tag.strip())
    return tuple(filter(None, distinct.values()))
