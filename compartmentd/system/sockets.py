"""Connections between the processes of one user: Unix sockets, at paths of any length."""

import os
import sys

from compartmentd.errors import Denied
from compartmentd.system.fast_imports import socket

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import TypeVar

    A = TypeVar("A")
    R = TypeVar("R")

MAX_SUN_PATH = 100  # 104 bytes on macOS, 108 on Linux
BACKLOG = 512
SILENCE_SECONDS = 2.0


class Stream:
    """One end of a connection. `on_silence` gets the seconds waited for the other end so far, and may raise."""

    def __init__(self, connection: socket.socket, on_silence: Callable[[float], None] | None = None) -> None:
        self._socket, self._on_silence = connection, on_silence
        self._timeout: float | None = None
        self._buffer = bytearray()

    @classmethod
    def connect(cls, path: str, timeout: float | None, on_silence: Callable[[float], None] | None = None) -> Stream:
        stream = cls(socket.socket(socket.AF_UNIX), on_silence)
        try:
            stream.set_timeout(timeout)
            _reach(stream._socket.connect, path)
            if not stream.is_same_user():
                raise Denied("the daemon's socket belongs to another user", "")
        except BaseException:
            stream.close()
            raise
        return stream

    @classmethod
    def inherit(cls, descriptor: int) -> Stream:
        return cls(socket.socket(fileno=descriptor))

    @property
    def descriptor(self) -> int:
        return self._socket.fileno()

    def close(self) -> None:
        self._socket.close()

    def set_timeout(self, seconds: float | None) -> None:
        self._timeout = seconds
        self._socket.settimeout(min(seconds or SILENCE_SECONDS, SILENCE_SECONDS) if self._on_silence else seconds)

    def read(self, size: int) -> bytes:
        """So many bytes, or fewer only at the end. A small frame takes one system call."""
        buffer = self._buffer
        while len(buffer) < size and (chunk := self._patiently(self._socket.recv, 1 << 16)):
            buffer += chunk
        taken = bytes(buffer[:size])
        del buffer[:size]
        return taken

    def send(self, data: bytes) -> None:
        left = memoryview(data)
        while left:
            left = left[self._patiently(self._socket.send, left) :]

    def _patiently(self, transfer: Callable[[A], R], argument: A) -> R:
        waited = 0.0
        while True:
            try:
                return transfer(argument)
            except TimeoutError:
                waited += SILENCE_SECONDS
                if not self._on_silence or (self._timeout and waited >= self._timeout):
                    raise
            self._on_silence(waited)

    def can_send(self) -> bool:
        """Whether a small frame would go without waiting for the other end to read."""
        import select

        poll = select.poll()
        poll.register(self._socket, select.POLLOUT)
        return bool(poll.poll(0))

    def send_and_close(self, data: bytes) -> None:
        """A last small frame, if the other end can take it at once."""
        try:
            self._socket.send(data, socket.MSG_DONTWAIT)
        except OSError:
            return
        finally:
            self.close()

    def is_same_user(self) -> bool:
        if sys.platform == "linux":
            peer = self._socket.getsockopt(socket.SOL_SOCKET, socket.SO_PEERCRED, 12)
        else:
            sol_local, local_peercred, sizeof_xucred = 0, 1, 76
            peer = self._socket.getsockopt(sol_local, local_peercred, sizeof_xucred)
        # The uid is the second 32-bit field of both `ucred` and `xucred`.
        return int.from_bytes(peer[4:8], sys.byteorder) == os.geteuid()


class Listener:
    def __init__(self, descriptor: int) -> None:
        from socket import socket as full_socket

        self._socket = full_socket(fileno=descriptor)
        self._socket.setblocking(False)

    def fileno(self) -> int:
        return self._socket.fileno()

    def accept(self) -> Stream:
        connection, _ = self._socket.accept()
        connection.setblocking(True)
        return Stream(connection)


def listen(path: str) -> int:
    """A descriptor for `Listener`. Whatever is at the path is taken to be stale."""
    if os.path.lexists(path):
        os.unlink(path)
    listener = socket.socket(socket.AF_UNIX)
    _reach(listener.bind, path)
    listener.listen(BACKLOG)
    return listener.detach()


def is_listening(path: str) -> bool:
    try:
        Stream.connect(path, SILENCE_SECONDS).close()
    except TimeoutError, BlockingIOError:  # its queue is full
        return True
    except OSError:
        return False
    return True


def _reach(bind_or_connect: Callable[[str], None], path: str) -> None:
    if len(os.fsencode(path)) <= MAX_SUN_PATH:
        bind_or_connect(path)
        return
    folder, name = os.path.split(path)
    if sys.platform == "linux":
        descriptor = os.open(folder, os.O_PATH)
        try:
            bind_or_connect(f"/proc/self/fd/{descriptor}/{name}")
        finally:
            os.close(descriptor)
    else:
        from contextlib import chdir

        with chdir(folder):
            bind_or_connect(name)
