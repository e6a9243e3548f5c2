"""The settings in force. The file is looked at on each request, so a change needs no signal and no polling."""

from __future__ import annotations

import logging
import os
import threading
from pathlib import Path

from compartmentd import settings
from compartmentd.rpc.errors import CompartmentError
from compartmentd.settings import Config


class LiveConfig:
    def __init__(self, path: str, last_good: Config) -> None:
        self.problem: CompartmentError | None = None
        self._path, self._loading = Path(path), threading.Lock()
        self._config = last_good
        self._seen: object = object()

    def current(self, *, force: bool = False) -> Config:
        """A bad file keeps the last good settings."""
        with self._loading:
            if (stamp := self._stamp()) != self._seen or force:
                self._seen = stamp
                try:
                    self._config, self.problem = settings.load(self._path), None
                except CompartmentError as error:
                    self.problem = error
                    logging.warning("the settings file was refused")
        return self._config

    def _stamp(self) -> object:
        try:
            found = os.stat(self._path)
        except OSError:
            return None
        return found.st_ino, found.st_size, found.st_mtime_ns, found.st_ctime_ns
