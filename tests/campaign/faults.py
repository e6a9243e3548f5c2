"""Fail each write, sync, rename and removal of a store and of a rekey in turn, in the real daemon."""

import errno
import struct
import subprocess
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import count, product
from pathlib import Path
from random import Random

from compartmentd.errors import StorageFailed, VaultReplaced
from tests.campaign.rig import Rig, Step

OPERATIONS = ("store", "rekey")
FULL, GLITCH = (errno.ENOSPC, True), (errno.EIO, False)  # the error, and whether every later call fails too
MEMORIES = 10
FOREVER = 2**31 - 1


class FailingDisk:
    """Controls failing_disk.c, which it compiles and puts into the rig's environment."""

    CONTROL = struct.Struct("4i")

    def __init__(self, rig: Rig) -> None:
        self._control, library = rig.path / "control", rig.path / "failing_disk.so"
        self._control.write_bytes(bytes(self.CONTROL.size))
        paths = f'-DCONTROL="{self._control}"', f'-DLIBRARY="{library}"'
        source = Path(__file__).with_name("failing_disk.c")
        subprocess.run(["cc", "-shared", "-fPIC", *paths, "-o", library, source, "-ldl"], check=True)
        rig.env["LD_PRELOAD"] = str(library)
        self.struck = False

    @contextmanager
    def failing(self, first: int, last: int, error: int) -> Iterator[None]:
        with self._control.open("r+b", buffering=0) as control:
            control.write(self.CONTROL.pack(0, first, last, error))
            try:
                yield
            finally:
                self.struck = self.CONTROL.unpack(self._control.read_bytes())[0] >= first
                control.seek(0)
                control.write(bytes(self.CONTROL.size))


def run(seed: int, only: Sequence[str] | None = None, stride: int = 1) -> Counter[str]:
    """`stride` skips calls, for a quick run."""
    outcomes, random = Counter(), Random(seed)
    for operation, (error, lasting) in product(only or OPERATIONS, (FULL, GLITCH)):
        with Rig(random) as rig:
            disk = FailingDisk(rig)
            rig.create(MEMORIES)
            for call in count(random.randrange(stride) + 1, stride):
                step = (rig.storing if operation == "store" else rig.rekeying)(rig.state)
                with disk.failing(call, FOREVER if lasting else call, error):
                    refusal = _attempt(rig, step)
                if not disk.struck:
                    assert refusal is None, refusal
                    break
                outcomes[f"{operation}: {_judge(rig, step, refusal)}"] += 1
                outcomes[f"{operation}: faults"] += 1
    return outcomes


def _attempt(rig: Rig, step: Step) -> StorageFailed | VaultReplaced | None:
    try:
        rig.take(step)
    except (StorageFailed, VaultReplaced) as refusal:
        return refusal
    return None


def _judge(rig: Rig, step: Step, refusal: StorageFailed | VaultReplaced | None) -> str:
    applied = rig.settle(step if refusal else None)
    if applied and step.operation == "rekey":
        assert "new keys are in force" in refusal.message, "the user was not told which passphrase holds"
    rig.check_daemon()
    return "refused, but applied whole" if applied else "refused" if refusal else "acknowledged and applied"
