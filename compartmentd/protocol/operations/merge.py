"""Merging another vault, or a copy of this one, into it."""

from compartmentd.protocol.declare import Operation, required
from compartmentd.protocol.messages import Reply
from compartmentd.protocol.operations.backups import Withheld
from compartmentd.protocol.params import PATH, WithFactors


class Merged(Reply):
    added: int
    updated: int
    erased: int
    joined: int  # changed on both sides
    folded: int  # stored on both sides
    secrets_renamed: int
    grants_narrowed: int
    audit_entries: int
    conflicts: list[list[str]] = []  # pairs of current memories that each corrected the same one
    withheld: list[Withheld] = []  # access that this vault gave, and that one of another `init` did not
    changed: bool
    dry_run: bool


class MergeVault(WithFactors, Operation[Merged], name="merge", writes=True, whole_file=True):
    """Take in what another vault holds."""

    path: bytes = required(PATH)
    dry_run: bool = False
