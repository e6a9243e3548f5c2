"""What a recovery adds to the authentic records, so that no loss brings back a memory or opens a door."""

from __future__ import annotations

import time
from typing import Any

from compartmentd.memory import values
from compartmentd.memory.access import ANYONE, CHAT
from compartmentd.memory.values import Grant, grant_id
from compartmentd.vault.records import Kind, Record
from compartmentd.vault.survey import Survey
from compartmentd.vault.writing import Change

# Whoever lost a grant falls back on one of these: an agent on the first, a correspondent on the second.
FALLBACKS = (ANYONE, CHAT + "direct")
GRANTING = {"grant", "revoke"}


class Recovery:
    """For use once the survey's records have been read."""

    def __init__(self, survey: Survey, caller: str) -> None:
        self.survey, self._caller = survey, caller

    def closing_change(self) -> Change:
        survey = self.survey
        records = [Record(each, Kind.TOMBSTONE) for each in self._absent(erased=True)]
        if self._grant_may_be_lost():
            for name in FALLBACKS:
                if name == ANYONE or grant_id(name) in survey.history.latest:
                    closed = Grant(created=time.time(), author=self._caller, caller=name, grants={"*": "none"})
                    records.append(Record(grant_id(name), Kind.GRANT, values.encode(closed)))
        lost = sorted(set(self._absent(erased=False)) - {record.id for record in records})
        return Change(self._caller, "recover", records, lost=lost, gaps=sorted(survey.history.gaps))

    def losses(self) -> dict[str, Any]:
        survey = self.survey
        return {
            "lost": len(self._absent(erased=False)) + self._unnamed(),
            "lost_audit_entries": survey.history.lost_entries,
            "count_is_certain": survey.vault.plain_head is not None,
            "access_closed": self._grant_may_be_lost(),
        }

    def _absent(self, *, erased: bool) -> list[str]:
        return sorted(each for each in self.survey.absent if self.survey.history.latest[each].erased == erased)

    def _unnamed(self) -> int:
        """Lost rows that the audit chain cannot account for, because their entries were lost too."""
        return max(self.survey.lost_rows + len(self.survey.replayed) - len(self.survey.absent), 0)

    def _grant_may_be_lost(self) -> bool:
        survey = self.survey
        vault, history = survey.vault, survey.history
        # A grant that two copies changed was last written by their merge.
        suspects = GRANTING | {"merge", "recover"}
        named = any(history.latest[each].action in suspects for each in self._absent(erased=False))
        if vault.plain_head is None:  # then nothing says what the vault held
            return named or bool(self._unnamed()) or bool(history.lost_entries and survey.kinds[Kind.GRANT])
        return Kind.GRANT in vault.head.kinds and (named or bool(self._unnamed()))
