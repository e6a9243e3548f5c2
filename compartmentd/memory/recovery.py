"""What a recovery adds to the authentic records, so that no loss brings back a memory or opens a door."""

import time

from compartmentd.memory import types
from compartmentd.memory.access import ANYONE, CHAT
from compartmentd.memory.types import Grant, grant_id
from compartmentd.vault.records import Kind, Record
from compartmentd.vault.repair.verify import Verification
from compartmentd.vault.writing import Change

# Whoever lost a grant falls back on one of these: an agent on the first, a correspondent on the second.
FALLBACKS = (ANYONE, CHAT + "direct")
GRANTING = {"grant", "revoke"}


class Recovery:
    """For use once the verification's records have been read."""

    def __init__(self, verification: Verification, caller: str) -> None:
        self.verification, self._caller = verification, caller

    def closing_change(self) -> Change:
        verification = self.verification
        records = [Record(each, Kind.TOMBSTONE) for each in self._absent(erased=True)]
        if self.grant_may_be_lost:
            for name in FALLBACKS:
                if name == ANYONE or grant_id(name) in verification.history.latest:
                    closed = Grant(created=time.time(), author=self._caller, caller=name, grants={"*": "none"})
                    records.append(Record(grant_id(name), Kind.GRANT, types.encode(closed)))
        lost = sorted(set(self._absent(erased=False)) - {record.id for record in records})
        return Change(self._caller, "recover", records, lost=lost, gaps=sorted(verification.history.gaps))

    @property
    def lost(self) -> int:
        return len(self._absent(erased=False)) + self._unnamed()

    def _absent(self, *, erased: bool) -> list[str]:
        return sorted(
            each for each in self.verification.absent if self.verification.history.latest[each].erased == erased
        )

    def _unnamed(self) -> int:
        """Lost rows that the audit chain cannot account for, because their entries were lost too."""
        return max(self.verification.lost_rows + len(self.verification.replayed) - len(self.verification.absent), 0)

    @property
    def grant_may_be_lost(self) -> bool:
        verification = self.verification
        vault, history = verification.vault, verification.history
        # A grant that two copies changed was last written by their merge.
        suspects = GRANTING | {"merge", "recover"}
        named = any(history.latest[each].action in suspects for each in self._absent(erased=False))
        if vault.plain_head is None:  # then nothing says what the vault held
            return named or bool(self._unnamed()) or bool(history.lost_entries and verification.kinds[Kind.GRANT])
        return Kind.GRANT in vault.head.kinds and (named or bool(self._unnamed()))
