"""One client's connection: its hello, the gate ahead of dispatch, and its answers."""

from __future__ import annotations

import os
import select
import socket
import time
from contextlib import suppress
from typing import TYPE_CHECKING, Annotated, Any, TypeVar

import msgspec
from msgspec import Meta

from compartmentd import __version__
from compartmentd.daemon import housekeeping
from compartmentd.daemon.daemon import Daemon
from compartmentd.daemon.handlers import handler_of
from compartmentd.errors import (
    CompartmentError,
    Denied,
    InvalidInput,
    ProtocolMismatch,
    StorageFailed,
    VaultLocked,
    VaultReplaced,
)
from compartmentd.memory.access import Identity
from compartmentd.protocol import frames, validation
from compartmentd.rpc.operations.registry import OPERATIONS
from compartmentd.system import paths, sockets
from compartmentd.vault.keyslots import Factors

if TYPE_CHECKING:
    from compartmentd.memory.call import Call

T = TypeVar("T")

HELLO_SECONDS = 10


class _Hello(msgspec.Struct):
    """The part of a hello that every version of the protocol keeps, so that any client can stop any daemon."""

    protocol: int
    version: Annotated[str, Meta(max_length=64)] = "?"
    vault: bytes = b""
    stopping: bool = False
    assert_offline: bool = False


class _Request(msgspec.Struct, array_like=True):
    operation: Annotated[str, Meta(max_length=64)]
    arguments: Any
    token: Annotated[bytes, Meta(min_length=16, max_length=16)]
    resent: bool = False


class Session:
    def __init__(self, daemon: Daemon, connection: socket.socket) -> None:
        self.daemon, self.config = daemon, daemon.config.current()
        self.who = Identity()
        self._connection, self._reader = connection, sockets.Reader(connection)
        self._request = _Request("", None, b"")

    @property
    def descriptor(self) -> int:
        return self._connection.fileno()

    @property
    def outsider(self) -> bool:
        return self.who.is_outsider(self.config)

    @property
    def is_owner(self) -> bool:
        """At the owner's command line. Once unlocked, a caller that is restricted does not count: see `_dispatch`."""
        return not self.who.agent and not self.outsider

    def serve(self) -> None:
        with self._connection, suppress(OSError, EOFError):  # the client has gone
            try:
                if self._greet():
                    limit = frames.MAX_AGENT_FRAME if self.who.agent else frames.MAX_FRAME
                    while True:
                        self._answer(_convert(frames.receive(self._reader.read, limit), _Request))
            except CompartmentError as refusal:  # of a frame, after which the stream cannot be trusted
                self.send(frames.FAILED, refusal.to_wire())

    def send(self, kind: str, value: object) -> None:
        self._connection.sendall(frames.encode([kind, value]))

    def part(self, value: object) -> None:
        self._require_open()
        self.send(frames.PART, value)

    def progress(self, done: int, total: int) -> None:
        self._require_open()
        poll = select.poll()
        poll.register(self._connection, select.POLLOUT)
        if poll.poll(0):
            self.send(frames.PART, {"done": done, "total": total})

    def failure(self, error: Exception) -> dict[str, str]:
        return _printable(self._explain(error))

    def call(self) -> Call:
        store = self.daemon.require_store()
        from compartmentd.memory.call import Call

        return Call(store, self.config, self.who, self, self._request.token, self._request.resent)

    def _greet(self) -> bool:
        if not sockets.is_same_user(self._connection):
            return False
        self._connection.settimeout(HELLO_SECONDS)
        message = frames.receive(self._reader.read, frames.MAX_HELLO)
        self._connection.settimeout(None)
        hello, vault = _convert(message, _Hello), os.fsencode(self.daemon.vault_path)
        if hello.vault == vault:
            if hello.protocol != frames.PROTOCOL and not hello.stopping:
                raise ProtocolMismatch(f"this client ({hello.version}) cannot talk to the daemon ({__version__})")
            self.who = _convert(message, Identity)
            if hello.assert_offline:
                self.daemon.guard_network(assert_offline=True)
        self.send(frames.OK, {"protocol": frames.PROTOCOL, "version": __version__, "vault": vault})
        return hello.vault == vault

    def _answer(self, request: _Request) -> None:
        self._request, self.config = request, self.daemon.config.current()
        housekeeping.lock_if_idle(self.daemon, self.config)
        with self.daemon.gate.entered():
            try:
                reply = frames.encode([frames.OK, self._dispatch(request)])
            except VaultReplaced as error:
                with suppress(OSError):
                    self.send(frames.FAILED, error.to_wire())
                self.daemon.lock(self.who.caller, housekeeping.REPLACED)
            except ConnectionError:
                raise
            except Exception as error:  # noqa: BLE001 (one request's fault must not end the daemon)
                reply = frames.encode([frames.FAILED, self.failure(error)])
            self._request = _Request("", None, b"")  # an idle connection keeps no text or passphrase
            self._connection.sendall(reply)

    def _dispatch(self, request: _Request) -> object:
        operation = OPERATIONS.get(request.operation)
        if operation is None:
            raise ProtocolMismatch(f"the running daemon ({__version__}) has no operation {request.operation!r}")
        if not operation.agent and not self.is_owner:
            raise Denied("only the owner may do this, from the command line of a private session", "")
        given = validation.check(operation.params, request.arguments, owner=not self.who.agent)
        if not operation.agent and self.daemon.store and not self.call().access.unrestricted:
            raise Denied(f"only the owner may do this, and the caller {self.who.caller!r} is restricted", "")
        if operation.confirm:
            self.daemon.confirm(Factors(given.pop("passphrase")))
        if not operation.needs_key:
            return handler_of(operation.name)(self, **given)
        call = self.call()
        call.require_trustworthy_grants()
        call.access.require_registered()
        self.daemon.last_used = time.time()
        return handler_of(operation.name)(call, **given)

    def _require_open(self) -> None:
        if self.daemon.gate.closing.is_set():
            raise VaultLocked("the vault was locked before this was finished")
        self.daemon.last_used = time.time()

    def _explain(self, error: Exception) -> CompartmentError:
        if isinstance(error, CompartmentError):
            return error
        if isinstance(error, OSError):
            return StorageFailed(f"a file could not be read or written: {error}")
        housekeeping.log_fault(error)
        log = paths.log_path(str(self.daemon.vault_path))
        return CompartmentError(f"internal error ({type(error).__name__})", f"please report it, with {log}")


def _convert(message: object, shape: type[T]) -> T:
    try:
        return msgspec.convert(message, shape)
    except msgspec.ValidationError as error:
        raise InvalidInput(f"the message is malformed: {str(error).replace('$.', '')}") from None


def _printable(error: CompartmentError) -> dict[str, str]:
    """A path in a message need not be valid Unicode."""
    return {key: text.encode(errors="replace").decode() for key, text in error.to_wire().items()}
