"""The daemon and its lock. A locked daemon answers all of these."""

from compartmentd.protocol.declare import Operation, optional, required
from compartmentd.protocol.messages import Reply
from compartmentd.protocol.params import KEYFILE, PASSPHRASE


class AuditState(Reply):
    ok: bool
    # For a caller that no grant restricts.
    head: str | None = None
    clock: int | None = None


class LockStatus(Reply):
    locked: bool
    read_only: bool = False
    warning: str | None = None
    hint: str | None = None
    keychain_item_remains: bool = False
    # At the command line.
    model_problem: str | None = None
    credentials_moved: list[str] = []  # lately, out of the memories and relations with these ids


class Status(LockStatus):
    exists: bool | None = None
    running: bool | None = None
    reason: str | None = None  # for the lock
    denied: str | None = None  # why this caller gets nothing
    settings_error: str | None = None
    # While unlocked. They count only what the caller may read.
    records: int | None = None
    total: int | None = None
    organic_records: int | None = None  # the user's memories
    seeded_records: int | None = None  # the facts of packs
    relations: int | None = None
    conversations: int = 0
    model: str | None = None
    audit: AuditState | None = None
    # At the command line.
    vault: str | None = None
    pid: int | None = None
    version: str | None = None
    network_guard: str | None = None
    replaced: bool = False  # it locked because another program changed its file


class Stopped(Reply):
    running: bool


class Reloaded(Reply):
    reloaded: bool


class GetStatus(Operation[Status], name="status", title="Status", doc="Lock state and counts.", needs_key=False):
    pass


class Init(Operation[Status], name="init", writes=True, needs_key=False):
    """Create the vault and leave it unlocked."""

    passphrase: str = required(PASSPHRASE)
    keyfile: bytes | None = optional(KEYFILE)


class Lock(
    Operation[LockStatus],
    name="lock",
    title="Lock",
    doc="Lock memory for every agent. Only if the user asks.",
    private=True,
    writes=True,
    needs_key=False,
):
    pass


class Unlock(
    Operation[LockStatus],
    name="unlock",
    title="Unlock",
    doc="Off by default: have the user run `compartment unlock`.",
    private=True,
    writes=True,
    needs_key=False,
):
    passphrase: str = required(PASSPHRASE)
    keyfile: bytes | None = optional(KEYFILE)
    once: bool = optional(doc="Only check the passphrase", default=False, owner_only=True)


class Stop(Operation[Stopped], name="stop", needs_key=False):
    """Stop the daemon, which locks the vault."""


class Reload(Operation[Reloaded], name="reload", needs_key=False):
    """Read the settings file again."""
