"""A short list that hooks share while no daemon can keep it. It holds names and ids, never what was said."""

from __future__ import annotations

import fcntl
import os

from compartmentd.system import paths


class Ledger:
    """Entering it gives the list, to one process at a time; leaving it saves the changes."""

    def __init__(self, vault: str, name: str) -> None:
        self._path = paths.state_path(vault, name)

    def __enter__(self) -> list[str]:
        for folder in (paths.home_dir(), os.path.dirname(self._path)):
            os.makedirs(folder, 0o700, exist_ok=True)
        self._file = open(os.open(self._path, os.O_RDWR | os.O_CREAT, 0o600), "r+b")
        fcntl.flock(self._file, fcntl.LOCK_EX)
        self._saved = self._file.read()
        self._entries = os.fsdecode(self._saved).split("\0")[:-1]
        return self._entries

    def __exit__(self, *_: object) -> None:
        with self._file as file:
            content = os.fsencode("".join(entry + "\0" for entry in self._entries))
            if content != self._saved:
                file.seek(0)
                file.write(content)
                file.truncate()
