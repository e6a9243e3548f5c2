"""A connection to the daemon of one vault, which starts it, and reconnects, as needed."""

from __future__ import annotations

import _socket
import os
import time

from compartmentd import __version__, errors
from compartmentd.protocol import frames
from compartmentd.system import paths, sockets

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

OWNER = "user"
CHAT_TYPES = ("direct", "group", "channel")
START_SECONDS = 20
ATTEMPTS = 3

# These bring their own passphrase or need none, so a start-up credential that fails must not stand in their way.
NO_AUTO_UNLOCK = ("init", "unlock", "lock", "restore")


class Client:
    """One request at a time: give each thread its own.

    `agent` marks a connection that a model drives, which is never the owner's. `projects` names the namespaces
    of captures that a search spans (None: all). Without `start`, an absent daemon is NotRunning.
    """

    def __init__(
        self,
        vault: str | None = None,
        *,
        caller: str = OWNER,
        agent: bool = False,
        chat_type: str | None = None,
        peer: str | None = None,
        projects: list[str] | None = None,
        keyfile: str | None = None,
        assert_offline: bool = False,
        start: bool = True,
        timeout: float | None = None,
    ) -> None:
        self.vault = paths.vault_path(vault)
        self._start, self._timeout, self._keyfile = start, timeout, keyfile
        self._limit = frames.MAX_AGENT_FRAME if agent else frames.MAX_FRAME
        self._connection: tuple[_socket.socket, sockets.Reader] | None = None
        self._hello = {
            "protocol": frames.PROTOCOL,
            "version": __version__,
            "vault": os.fsencode(self.vault),
            "caller": caller,
            "agent": agent,
            "chat_type": resolve_chat_type(chat_type),
            "peer": peer,
            "projects": projects,
            "assert_offline": assert_offline or offline_asserted(),
            "zone": os.environ.get("TZ") or os.path.realpath("/etc/localtime"),
            "utc_offset": time.localtime().tm_gmtoff,
        }

    def __enter__(self) -> Client:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        if self._connection:
            self._connection[0].close()
            self._connection = None

    def call(self, operation: str, /, **arguments: object) -> Any:
        return self.request(operation, arguments)

    def request(self, operation: str, arguments: object, on_part: Callable[[Any], None] | None = None) -> Any:
        """Send a request, pass each part of the answer (progress, or data) to `on_part`, and return its end."""
        # The daemon derives new ids from the token, so a write that is sent again is applied once.
        token = os.urandom(16)
        for attempt in range(ATTEMPTS):
            frame = frames.encode([operation, arguments, token, attempt > 0], self._limit)
            kind, value = self._exchange(frame, operation)
            if kind is None:
                continue
            while kind == frames.PART:
                try:
                    if on_part:
                        on_part(value)
                except BaseException:
                    self.close()  # the rest of this answer must not be taken for the next one
                    raise
                kind, value = self._exchange(b"", operation)
            if kind == frames.OK:
                return value
            if kind == frames.FAILED:
                raise errors.from_wire(value)
            break  # parts were delivered, so the request cannot start over
        raise errors.DaemonUnavailable(
            "the daemon stopped or was locked before it finished", f"its log is {paths.log_path(self.vault)}"
        )

    def _exchange(self, frame: bytes, operation: str) -> tuple[str | None, Any]:
        """Send a frame, if any, and read one. The kind is None if the connection was lost."""
        try:
            connection, reader = self._connection or self._connect(operation)
            if frame:
                connection.sendall(frame)
            kind, value = frames.receive(reader.read)
        except (ConnectionError, EOFError):
            self.close()
            return None, None
        except (TimeoutError, BlockingIOError):
            self.close()
            raise errors.DaemonUnavailable("the daemon did not answer in time") from None
        return kind, value

    def _connect(self, operation: str) -> tuple[_socket.socket, sockets.Reader]:
        self._connection = self._dial(operation) or self._start_daemon(operation)
        return self._connection

    def _start_daemon(self, operation: str) -> tuple[_socket.socket, sockets.Reader]:
        if operation not in ("init", "restore"):
            paths.require_vault(self.vault)
        if not self._start:
            raise errors.NotRunning
        from compartmentd.client import spawning

        flags = ["--assert-offline"] if self._hello["assert_offline"] else []
        flags += ["--stay-locked"] if operation in NO_AUTO_UNLOCK else []
        flags += ["--keyfile", self._keyfile] if self._keyfile else []
        deadline = time.monotonic() + START_SECONDS
        next_launch = time.monotonic() + 5 if spawning.start_service(self.vault) else 0
        while time.monotonic() < deadline:
            # Again after a pause: the launcher gives way to a daemon that holds the lock, even one that is exiting.
            if time.monotonic() >= next_launch:
                spawning.start_detached(self.vault, *flags)
                next_launch = time.monotonic() + 0.5
            if connection := self._dial(operation):
                return connection
            time.sleep(0.01)
        raise errors.DaemonUnavailable("the daemon does not answer", f"its log is {paths.log_path(self.vault)}")

    def _dial(self, operation: str) -> tuple[_socket.socket, sockets.Reader] | None:
        """Connect to the socket that the vault's lock file names. None if no daemon of this vault is there."""
        connection = _socket.socket(_socket.AF_UNIX)
        connection.settimeout(self._timeout)
        try:
            with open(paths.lock_path(self.vault), "rb") as file:
                sockets.reach(connection.connect, os.fsdecode(file.read(4096).partition(b"\0")[0]))
            if not sockets.is_same_user(connection):
                raise errors.Denied("the daemon's socket belongs to another user", "")
            reader = sockets.Reader(connection)
            connection.sendall(frames.encode(self._hello | {"stopping": operation == "stop"}))
            kind, value = frames.receive(reader.read)
            if kind == frames.FAILED:
                raise errors.from_wire(value)
            if value["vault"] == self._hello["vault"]:  # a lock file copied with its vault names the original's
                return connection, reader
        except (TimeoutError, BlockingIOError, errors.CompartmentError):
            connection.close()
            raise
        except (OSError, EOFError):
            pass
        connection.close()
        return None


def resolve_chat_type(named: str | None) -> str:
    """The flag, else the variable, else `direct`. A misspelling must not open private memory."""
    chat_type = (named or os.environ.get("COMPARTMENT_CHAT_TYPE", "")).strip().lower() or "direct"
    if chat_type not in CHAT_TYPES:
        raise errors.InvalidInput(f"the chat type must be one of {', '.join(CHAT_TYPES)}, not {chat_type!r}")
    return chat_type


def offline_asserted() -> bool:
    return os.environ.get("COMPARTMENT_ASSERT_OFFLINE", "").lower() not in ("", "0", "false", "no", "off")


def absent_status(vault: str) -> dict[str, object]:
    """What `status` says when there is no daemon to ask."""
    exists = os.path.isfile(vault)
    hint = (errors.VaultLocked if exists else errors.NoVault).hint
    return {"locked": True, "exists": exists, "running": False, "hint": hint}
