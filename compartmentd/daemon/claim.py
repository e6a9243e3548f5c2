"""What makes a process the one daemon of a vault: the lock that it holds, and the socket that the lock file names."""

import logging
import os
import threading
from contextlib import suppress

from compartmentd.daemon.handover import Handover
from compartmentd.system import locks, paths, permissions


def take_lock(path: str) -> int | None:
    """None if another process holds it. We never delete a lock file: two could then each lock one of that name."""
    descriptor = permissions.open_private(path)
    if locks.try_lock(descriptor):
        return descriptor
    os.close(descriptor)
    return None


def name_socket(lock_fd: int, socket_path: str) -> None:
    """In place, and only if it differs, so that a daemon can still start on a full disk."""
    with open(lock_fd, "r+b", buffering=0, closefd=False) as lock:
        lock.seek(0)
        if lock.read(4096).partition(b"\0")[0] != os.fsencode(socket_path):
            lock.seek(0)
            lock.write(os.fsencode(socket_path) + b"\0")


class Claim:
    def __init__(self, vault: str, handover: Handover) -> None:
        self._lock_fd = handover.lock_fd
        self._lock_path = paths.session_lock_path(vault) if handover.lock_in_session else paths.lock_path(vault)
        self._socket_path = os.path.join(paths.session_dir(), handover.socket_name)
        self._socket = _inode(self._socket_path)
        self._lock_as_checked: tuple[int, ...] | None = None
        self._mending = threading.Lock()

    def keep(self) -> bool:
        """Whether this is still the daemon that clients find. It costs two `stat`s, unless the lock file changed."""
        if not self._has_socket():
            logging.warning("the socket was removed or replaced, so no client can reach this daemon")
            return False
        if self._lock_as_checked and _version(self._lock_path) == self._lock_as_checked:
            return True
        try:
            with self._mending:
                return self._mend_lock()
        except OSError as error:
            logging.warning("the lock file was lost, and cannot be made again: %s", error.strerror)
            return False

    def give_up(self) -> None:
        if self._has_socket():
            with suppress(OSError):
                os.unlink(self._socket_path)
        locks.release_lock(self._lock_fd)

    def _has_socket(self) -> bool:
        return self._socket is not None and _inode(self._socket_path) == self._socket

    def _mend_lock(self) -> bool:
        held = os.fstat(self._lock_fd)
        if _inode(self._lock_path) != (held.st_dev, held.st_ino):
            os.stat(os.path.dirname(self._lock_path))  # a folder that was deleted must stay so
            if (taken := take_lock(self._lock_path)) is None:
                logging.warning("the lock file was replaced, and another process holds the new one")
                return False
            locks.move_lock(taken, self._lock_fd)
        name_socket(self._lock_fd, self._socket_path)
        self._lock_as_checked = _version(self._lock_fd)
        return True


def _version(file: str | int) -> tuple[int, ...] | None:
    try:
        found = os.stat(file)
    except OSError:
        return None
    return found.st_dev, found.st_ino, found.st_size, found.st_mtime_ns


def _inode(path: str) -> tuple[int, ...] | None:
    version = _version(path)
    return version and version[:2]
