"""Verifying the vault, reading its audit chain, and signing it. All of it works while the vault is locked."""

from __future__ import annotations

import sys
from collections import deque
from collections.abc import Generator
from contextlib import closing

import msgspec

from compartmentd.daemon.keyholding import Job, Reply, as_job
from compartmentd.errors import InvalidInput, VaultDamaged
from compartmentd.vault import signature as signatures
from compartmentd.vault.audit import AuditEntry, decode_entry, read_chain, read_page
from compartmentd.vault.container import Container
from compartmentd.vault.records import Kind
from compartmentd.vault.repair.salvage import sound
from compartmentd.vault.repair.verify import MAX_NAMED, Problem, Verification
from compartmentd.vault.vault import BEHIND

NOUNS = {
    Kind.MEMORY: "memories",
    Kind.RELATION: "relations",
    Kind.SECRET: "secrets",
    Kind.GRANT: "grants",
    Kind.PACK: "packs",
    Kind.TOMBSTONE: "tombstones",
}
RECOVER = "`compartment recover NEW.vault` saves all that is still authentic; or restore a backup"
REMEDIES = {
    "derived": "no memory is lost: `compartment reindex` makes the search data again",
    "witness": BEHIND.hint,
    "signature": "get the file again from whoever signed it",
}


def counts(verification: Verification) -> Reply:
    by_kind = {noun: verification.kinds[kind] for kind, noun in NOUNS.items()}
    return {"records": verification.kinds.total(), **by_kind, "audit_entries": len(verification.history.hashes)}


@as_job
def verify(job: Job, *, only: str | None) -> Reply:
    if only == "signature":
        with job.still(), sound(job.path, own=True) as container:
            return _verdict(*_signature(job, container))
    with job.own_vault() as (vault, fault):
        verification = Verification(vault, job.progress)
        problems = [Problem("file", fault)] if fault else []
        problems += verification.audit_damage() if only else verification.finish().damage()
        with job.still():
            if problems and job.store and not job.store.vault.container.replaced:
                job.store.vault.settle(whole=False)
        if verification.history.whole and job.witnessed and job.witnessed not in verification.history.hashes:
            problems.append(Problem("witness", "the vault is older than, or diverged from, the one last seen here"))
        if only:
            return _verdict({"audit_entries": len(verification.history.hashes), "head": vault.head.tip.hex()}, problems)
        if verification.damaged_features:
            problems.append(Problem.naming("derived", "search data is damaged", verification.damaged_features))
        signed, unsound = _signature(job, vault.container)
        return _verdict(counts(verification) | signed, problems + unsound)


@as_job
def audit_log(job: Job, *, limit: int, by: str | None, action: str | None, record_id: str | None) -> Reply:
    entries: deque[Reply] = deque()
    damaged, prefix = 0, (record_id or "").strip().lower()
    with closing(_newest_entries(job)) as chain:
        for _row, plain in job.progress.over(chain):
            if plain is None:
                damaged += 1
                continue
            entry = decode_entry(plain)
            if by in (None, entry.caller) and action in (None, entry.action) and (shown := _shown(entry, prefix)):
                entries.appendleft(shown)
                if len(entries) == limit:
                    break
    # A merge appends the other copy's entries, which are often older.
    return {"entries": sorted(entries, key=lambda each: each["time"]), "damaged": damaged}


@as_job
def message_to_sign(job: Job, *, time: int) -> Reply:
    _require_locked(job)
    with sound(job.path, own=True) as container:
        return {"message": signatures.message(container, time, job.progress)}


@as_job
def sign(job: Job, *, time: int, key: bytes, signature: bytes) -> Reply:
    _require_locked(job)
    with closing(Container(job.path)) as container:
        signatures.attach(container, signatures.Signature(key, time, signature), job.progress)
    return {"signer": key.hex(), "signed_at": time}


def _newest_entries(job: Job) -> Generator[tuple[int, bytes | None]]:
    """The last few entries of a sound, open vault should not cost a check of the whole file."""
    if job.store is None or job.store.vault.damaged or job.store.vault.container.replaced:
        with job.own_vault() as (vault, _):
            yield from read_chain(vault.container, vault.keys, newest_first=True)
        return
    last_row = sys.maxsize
    while True:
        with job.still():
            job.store.require_open()
            page = read_page(job.store.vault.container, job.store.vault.keys, last_row)
        if not page:
            return
        yield from page
        last_row = page[-1][0] - 1


def _require_locked(job: Job) -> None:
    if job.store:
        raise InvalidInput("the vault was unlocked again before it could be signed")


def _signature(job: Job, container: Container) -> tuple[Reply, list[Problem]]:
    try:
        found = signatures.check(container, job.progress)
    except VaultDamaged as damage:
        return {"signer": None}, [Problem("signature", damage.message)]
    return {"signer": found.key.hex(), "signed_at": found.time} if found else {"signer": None}, []


def _verdict(facts: Reply, problems: list[Problem]) -> Reply:
    hint = {"hint": REMEDIES.get(problems[0].part, RECOVER)} if problems else {}
    return {"ok": not problems, **facts, "problems": msgspec.to_builtins(problems), **hint}


def _shown(entry: AuditEntry, prefix: str) -> Reply | None:
    """None if it names no id with this prefix."""
    about: Reply = {}
    for field in ("wrote", "erased", "read", "lost"):
        if ids := [each for each in map(bytes.hex, getattr(entry, field)) if each.startswith(prefix)]:
            about[field] = {"count": len(ids), "ids": ids[:MAX_NAMED]}
    if prefix and not about:
        return None
    who = {"time": entry.time, "clock": entry.clock, "caller": entry.caller, "action": entry.action}
    return who | about | ({"searches": entry.searches} if entry.searches else {})


HANDLERS = {"verify": verify, "audit_log": audit_log, "message_to_sign": message_to_sign, "sign": sign}
