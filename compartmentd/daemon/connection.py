"""One client's connection: its hello, its requests and their answers."""

import os
import time
from contextlib import ExitStack, closing, suppress
from typing import Annotated, Any, NoReturn

import msgspec
from msgspec import Meta

from compartmentd.daemon import gate, housekeeping
from compartmentd.daemon.daemon import Daemon
from compartmentd.errors import (
    CompartmentError,
    InvalidInput,
    ProtocolMismatch,
    StorageFailed,
    VaultLocked,
    VaultReplaced,
    printable,
)
from compartmentd.handlers.request import Request
from compartmentd.memory.access import Identity
from compartmentd.memory.lock_state import REPLACED
from compartmentd.memory.locks import require_none_held
from compartmentd.protocol import frames
from compartmentd.protocol.operations.backups import Recover
from compartmentd.protocol.operations.checks import Verify
from compartmentd.protocol.operations.control import LockStatus
from compartmentd.protocol.registry import OPERATIONS
from compartmentd.system import paths
from compartmentd.system.sockets import Stream
from compartmentd.version import __version__

HELLO_SECONDS = 10


class _Hello(msgspec.Struct):
    """The part of a hello that every version of the protocol keeps, so that any client can stop any daemon."""

    protocol: int
    version: Annotated[str, Meta(max_length=64)] = "?"
    vault: bytes = b""
    stopping: bool = False
    assert_offline: bool = False


class _Frame(msgspec.Struct, array_like=True):
    operation: Annotated[str, Meta(max_length=64)]
    arguments: Any
    token: Annotated[bytes, Meta(min_length=16, max_length=16)]
    resent: bool = False


class Connection:
    def __init__(self, daemon: Daemon, stream: Stream) -> None:
        self._daemon, self._stream, self._who = daemon, stream, Identity()

    def serve(self) -> None:
        with closing(self._stream), suppress(OSError, EOFError):  # the client has gone
            try:
                if self._greet():
                    limit = frames.MAX_AGENT_FRAME if self._who.agent else frames.MAX_FRAME
                    while True:
                        self._answer(_convert(frames.receive(self._stream.read, limit), _Frame))
            except CompartmentError as refusal:  # of a frame, after which the stream cannot be trusted
                self._send(frames.FAILED, refusal.to_wire())

    def part(self, value: object) -> None:
        require_none_held()
        self._require_open()
        self._send(frames.PART, value)

    def progress(self, done: int, total: int) -> None:
        self._require_open()
        if self._stream.can_send():
            self._send(frames.PART, {"done": done, "total": total})

    def _greet(self) -> bool:
        if not self._stream.is_same_user():
            return False
        self._stream.set_timeout(HELLO_SECONDS)
        message = frames.receive(self._stream.read, frames.MAX_HELLO)
        self._stream.set_timeout(None)
        hello, vault = _convert(message, _Hello), os.fsencode(self._daemon.vault)
        if hello.vault == vault:
            if hello.protocol != frames.PROTOCOL and not hello.stopping:
                raise ProtocolMismatch(f"this client ({hello.version}) cannot talk to the daemon ({__version__})")
            self._who = _convert(message, Identity)
            if hello.assert_offline:
                self._daemon.guard_network(assert_offline=True)
        self._send(frames.OK, {"protocol": frames.PROTOCOL, "version": __version__, "vault": vault})
        return hello.vault == vault

    def _answer(self, frame: _Frame) -> None:
        daemon, config = self._daemon, self._daemon.settings.current()
        housekeeping.keep_claim(daemon)
        housekeeping.lock_if_idle(daemon, config)
        if (declared := OPERATIONS.get(frame.operation)) is None:
            unknown = ProtocolMismatch(f"the running daemon ({__version__}) has no operation {frame.operation!r}")
            self._send(frames.FAILED, unknown.to_wire())
            return
        guard = daemon.handover.guard
        request = Request(
            declared, self._who, daemon.state, daemon.settings, config, self, frame.token, frame.resent, guard
        )
        with daemon.answering():
            with ExitStack() as held:
                kind, value = self._outcome(request, frame.arguments, held)
                if request.then == "stop":
                    daemon.stop(self._who.caller, then=lambda: self._send(kind, value))
                if request.then == "lock":
                    self._lock(kind, value)
            try:
                answer = frames.encode([kind, value])
            except InvalidInput as error:
                answer = frames.encode([frames.FAILED, error.to_wire()])
            self._stream.send(answer)

    def _outcome(self, request: Request, arguments: object, held: ExitStack) -> tuple[str, object]:
        try:
            self._mind_the_file(request)
            return frames.OK, gate.perform(request, arguments, held)
        except VaultReplaced as error:
            failure: CompartmentError = error
            request.then, request.state.why_locked = "lock", REPLACED
        except CompartmentError as error:
            failure = error
        except OSError as error:
            if isinstance(error, ConnectionError) and not request.then:
                raise
            failure = StorageFailed(f"a file could not be read or written: {error}")
        except Exception as error:  # noqa: BLE001 (one request's fault must not end the daemon)
            housekeeping.log_fault(error)
            log = paths.log_path(self._daemon.vault)
            failure = CompartmentError(f"internal error ({type(error).__name__})", f"please report it, with {log}")
        return frames.FAILED, {key: printable(text) for key, text in failure.to_wire().items()}

    def _mind_the_file(self, request: Request) -> None:
        """Nothing is answered from memory once another program has changed or replaced the vault's file."""
        state = request.state
        if state.store is None or not state.store.file_is_replaced():
            return
        if request.declared.needs_key:
            raise VaultReplaced
        if request.declared.operation not in (Verify, Recover):  # which read the file, and may need our keys for that
            self._daemon.lock(self._who.caller, REPLACED)  # the client asks the next image
        request.then, state.why_locked = "lock", REPLACED

    def _lock(self, kind: str, value: object) -> NoReturn:
        """The next image has the last word, so that the client knows that the keys are gone."""
        if not isinstance(value, LockStatus):
            with suppress(OSError, InvalidInput):
                self._send(frames.PART, {"outcome": [kind, value]})
            value = LockStatus(locked=True)
        self._daemon.lock(self._who.caller, self._daemon.state.why_locked, self._stream.descriptor, vars(value))

    def _send(self, kind: str, value: object) -> None:
        self._stream.send(frames.encode([kind, value]))

    def _require_open(self) -> None:
        if self._daemon.state.closing.is_set():
            raise VaultLocked("the vault was locked before this was finished")
        self._daemon.state.last_used = time.time()


def _convert[T](message: object, shape: type[T]) -> T:
    try:
        return msgspec.convert(message, shape)
    except msgspec.ValidationError as error:
        raise InvalidInput(f"the message is malformed: {str(error).replace('$.', '')}") from None
