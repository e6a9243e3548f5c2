"""One request to an unlocked vault: who asks, what they may see, and how they are answered."""

from __future__ import annotations

import re
import time
from collections.abc import Callable
from datetime import date, datetime
from difflib import get_close_matches
from hashlib import blake2b
from typing import Any, Protocol, TypeVar

from compartmentd.errors import InvalidInput, NotFound, VaultDamaged
from compartmentd.memory import namespaces, times
from compartmentd.memory.access import STARTER_FACTS, Access, Identity, best_match
from compartmentd.memory.lookup import View
from compartmentd.memory.store import Store
from compartmentd.memory.transaction import Transaction
from compartmentd.memory.types import PACKS, Grant, Memory, Relation
from compartmentd.protocol.projects import CAPTURES
from compartmentd.recall.entries import Filter
from compartmentd.settings import Config, FileGrant
from compartmentd.vault.records import Kind

R = TypeVar("R")
T = TypeVar("T", Memory, Relation)
Reply = dict[str, Any]

MIN_PREFIX = 6
MAX_SUGGESTED = 60  # characters, so that the smallest briefing has room for it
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
        self._new_namespaces: dict[str, str] = {}  # by key, so that the items of a batch agree on a spelling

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

    def write(self, action: str, plan: Callable[[Transaction], R]) -> R:
        return self.store.write(self.who.caller, action, plan)

    def target_namespace(self, named: str | None) -> str:
        """Where a new memory or relation goes."""
        namespace = self._spelled(named or self.access.default_namespace)
        if namespace.startswith(PACKS):
            raise InvalidInput(f"namespace: those under {PACKS} hold read-only packs")
        self.access.require_write(namespace)
        return namespace

    def named_namespaces(self, named: str) -> list[str]:
        """The one that a read names, in each spelling that it has: two merged copies may each have chosen one."""
        namespace = self._spelled(named)
        self.access.require_read(namespace)
        key = namespaces.key(namespace)
        alike = (each for each in self._in_use() if namespaces.key(each) == key and self.access.can_read(each))
        return list({namespace, *alike})

    def unknown_namespace(self, named: str | None) -> Reply:
        """A misspelt name is told so: an empty answer would pass for an empty memory."""
        if not named or self._spelled(named) in self.catalog.counts.namespaces:
            return {}
        known = {namespaces.key(each): each for each in self._in_use() if self.access.can_read(each)}
        if namespaces.key(named) in known:
            return {}
        near = [known[each] for each in get_close_matches(namespaces.key(named), known, 1, 0.75)]
        advice = f"; did you mean {near[0]!r}?" if near and len(near[0]) <= MAX_SUGGESTED else ""
        return {"warning": "nothing is stored in this namespace" + advice}

    def readable(self) -> list[str]:
        return [namespace for namespace in self.catalog.namespaces if self.access.can_read(namespace)]

    def spanned(self, named: str | None, *, with_packs: bool) -> list[str]:
        """The namespaces that a search covers: the one named, or all that the caller may read and has a use for."""
        if named:
            return self.named_namespaces(named)
        return [namespace for namespace in self.readable() if self.spans(namespace, with_packs=with_packs)]

    def filter(self, spanned: list[str], **conditions: Any) -> Filter:
        return Filter(namespaces=spanned, now=self.now, **conditions)

    def half_lives(self, spanned: list[str]) -> dict[str, float]:
        return {each: days for each in spanned if (days := best_match(self.settings.half_life_days, each))}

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

    def spans(self, namespace: str, *, with_packs: bool) -> bool:
        if namespace == STARTER_FACTS:
            return with_packs and self.settings.search_starter_facts
        if namespace.startswith(PACKS):
            return with_packs and self.settings.include_packs_in_search
        return not namespace.startswith(CAPTURES) or self.who.projects is None or namespace in self.who.projects

    def _spelled(self, named: str) -> str:
        """As it is already stored or granted, unless that would tell of a namespace that the caller may not read."""
        if named in self.catalog.counts.namespaces:
            return named
        key = namespaces.key(named)
        if namespaces.is_pattern(named) and named != self.access.default_namespace:
            raise InvalidInput("namespace: a name cannot hold `*`", "leave it out to span every namespace")
        if key not in self._new_namespaces:
            grants: list[Grant | FileGrant] = [*self.catalog.grants.values(), *self.config.callers.values()]
            granted = (pattern for grant in grants for pattern in grant.grants)
            self._new_namespaces[key] = namespaces.respell(named, [*self._in_use(), *namespaces.RESERVED, *granted])
        return self._new_namespaces[key] if self.access.can_read(self._new_namespaces[key]) else named

    def _in_use(self) -> list[str]:
        return [*self.catalog.counts.namespaces, *(each for each in self.catalog.namespaces if each.startswith(PACKS))]
