"""Locks on open files, between processes. One ends when its file is closed, and so with the process that holds it."""

import fcntl
import os


def try_lock(descriptor: int) -> bool:
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True


def wait_for_lock(descriptor: int) -> None:
    fcntl.flock(descriptor, fcntl.LOCK_EX)


def move_lock(descriptor: int, to: int) -> None:
    """Hold it under the number of another descriptor, which is closed."""
    os.dup2(descriptor, to, inheritable=os.get_inheritable(to))
    os.close(descriptor)


def release_lock(descriptor: int) -> None:
    fcntl.flock(descriptor, fcntl.LOCK_UN)
