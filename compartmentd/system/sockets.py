"""Unix sockets at paths of any length, between processes of one user.

Clients use `_socket`, the C module behind `socket`, whose import alone would be a quarter of a hook's run time.
"""

from __future__ import annotations

import _socket
import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

MAX_SUN_PATH = 100  # 104 bytes on macOS, 108 on Linux


def reach(bind_or_connect: Callable[[str], None], path: str) -> None:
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


def is_same_user(connection: _socket.socket) -> bool:
    if sys.platform == "linux":
        credentials = connection.getsockopt(_socket.SOL_SOCKET, _socket.SO_PEERCRED, 12)
    else:
        sol_local, local_peercred, sizeof_xucred = 0, 1, 76
        credentials = connection.getsockopt(sol_local, local_peercred, sizeof_xucred)
    # The uid is the second 32-bit field of both `ucred` and `xucred`.
    return int.from_bytes(credentials[4:8], sys.byteorder) == os.geteuid()


class Reader:
    """Exact reads from a stream socket, with one system call for a small frame."""

    def __init__(self, connection: _socket.socket) -> None:
        self._connection = connection
        self._buffer = bytearray()

    def read(self, size: int) -> bytes:
        buffer = self._buffer
        while len(buffer) < size and (chunk := self._connection.recv(1 << 16)):
            buffer += chunk
        taken = bytes(buffer[:size])
        del buffer[:size]
        return taken
