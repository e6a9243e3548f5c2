"""SIGKILL the daemon while a request is under way, start it again, and check the vault."""

import shutil
import sys
import time
from collections import Counter
from collections.abc import Callable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import ExitStack
from random import Random

from compartmentd.errors import DaemonUnavailable
from tests.campaign.rig import Rig, State, Step, WarmRig

OPERATIONS = ("store", "import", "shred", "rekey", "merge", "reindex")
MEMORIES = 60
KILLS_PER_VAULT = 28  # so that trials stay cheap as the vault grows


class Workload(ExitStack):
    """The requests of one trial. What they need is prepared before the clock starts."""

    def __init__(self, rig: Rig) -> None:
        super().__init__()
        self.rig = self.enter_context(rig)
        self._other: Rig | None = None
        self._shredded_there: set[str] = set()

    def steps(self, operation: str) -> list[Step]:
        rig = self.rig
        if operation == "store":
            return self._series(rig.storing, 6)
        if operation == "import":
            return self._series(lambda state: rig.importing(state, 12), 2)
        if operation == "shred":
            rig.take(rig.importing(rig.state, max(MEMORIES - len(rig.state.texts), 0)))
            return self._series(rig.shredding, 6)
        if operation == "rekey":
            return [rig.rekeying(rig.state)]
        if operation == "merge":
            return [self._merging()]
        return [Step("reindex", {"re_embed": True}, rig.state)]

    def _series(self, make: Callable[[State], Step], count: int) -> list[Step]:
        steps = [make(self.rig.state)]
        while len(steps) < count:
            steps.append(make(steps[-1].after))
        return steps

    def _merging(self) -> Step:
        """A second daemon adds to a copy and shreds from it, while this vault gains a memory of its own."""
        rig = self.rig
        if self._other is None:
            self._other = self.enter_context(type(rig)(rig.random))
            self._other.vault.parent.mkdir()
            shutil.copy(rig.vault, self._other.vault)
            self._other.state = rig.state
            self._other.start()
            self._other.check_daemon()
        other = self._other
        other.take(other.importing(other.state, 8))
        shredding = other.shredding(other.state)
        self._shredded_there |= other.state.texts - shredding.after.texts
        other.take(shredding)
        rig.take(rig.storing(rig.state))
        return Step("merge", {"path": bytes(other.vault)}, rig.state.changed(other.state.texts, self._shredded_there))


def run(count: int, seed: int, only: Sequence[str] | None = None, warm: bool = False) -> Counter[str]:
    operations, outcomes = only or OPERATIONS, Counter()
    for position, operation in enumerate(operations):
        random, share = Random(f"{seed} {operation}"), len(range(position, count, len(operations)))
        for start in range(0, share, KILLS_PER_VAULT):
            with Workload((WarmRig if warm else Rig)(random)) as workload:
                workload.rig.create(MEMORIES)
                outcomes += _kill_repeatedly(workload, operation, min(KILLS_PER_VAULT, share - start))
            print(dict(outcomes), file=sys.stderr)
    return outcomes


def _kill_repeatedly(workload: Workload, operation: str, count: int) -> Counter[str]:
    """A kill counts only if it cut a request short. Every second one waits for a journal or a draft."""
    rig, outcomes, usual = workload.rig, Counter(), None
    while (done := outcomes[f"{operation}: kills"]) < count:
        steps = workload.steps(operation)
        with ThreadPoolExecutor(1) as pool:
            began, work = time.monotonic(), pool.submit(_take_all, rig, steps)
            if usual and done % 2 == 0:
                while not work.done() and not rig.leftovers():
                    time.sleep(0.0001)
                wait([work], usual * 10 ** rig.random.uniform(-4, -0.7))
            else:
                wait([work], usual and rig.random.uniform(0, 1.2 * usual))
            if _has_finished(work):
                usual = time.monotonic() - began
                continue
            rig.kill()
        unfinished, torn = work.result(), bool(rig.leftovers())
        applied = rig.settle(unfinished)
        rig.start()
        rig.check_daemon()
        if unfinished:
            outcomes[f"{operation}: kills"] += 1
            outcomes[f"{operation}: left a journal or a draft"] += torn
            outcomes[f"{operation}: applied but not acknowledged"] += applied
    return outcomes


def _take_all(rig: Rig, steps: list[Step]) -> Step | None:
    """Returns the step that got no answer."""
    for step in steps:
        try:
            rig.take(step)
        except DaemonUnavailable:
            return step
    return None


def _has_finished(work: Future) -> bool:
    if finished := work.done():
        assert work.result() is None, "the daemon died before it was killed"
    return finished
