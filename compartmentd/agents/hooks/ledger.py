"""A short list that hooks share while no daemon can keep it. It holds names and ids, never what was said."""

import os

from compartmentd.system import paths
from compartmentd.system.locks import wait_for_lock
from compartmentd.system.permissions import open_private


class Ledger:
    """Entering it gives the list, to one process at a time; leaving it saves the changes."""

    def __init__(self, vault: str, name: str) -> None:
        self._path = paths.state_path(vault, name)

    def __enter__(self) -> list[str]:
        self._file = open(open_private(self._path), "r+b")
        wait_for_lock(self._file.fileno())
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
