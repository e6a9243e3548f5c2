"""The event loop: the listener, signals and the timer.

Each connection is served by a worker thread of its own. The model, the scan and SQLite all release the
interpreter, so clients overlap, and a slow call or an unread socket holds up only its own thread.
"""

from __future__ import annotations

import logging
import signal
import socket
from contextlib import suppress
from functools import partial
from pathlib import Path

import anyio
import msgspec
from anyio import to_thread

from compartmentd.daemon import housekeeping
from compartmentd.daemon.connection import Session
from compartmentd.daemon.daemon import Daemon
from compartmentd.daemon.handover import Handover
from compartmentd.errors import CompartmentError, DaemonUnavailable
from compartmentd.protocol import frames
from compartmentd.unlocking.startup import StartFactors
from compartmentd.vault.keyslots import Factors

MAX_CLIENTS = 200  # under macOS's default limit of 256 descriptors


def run(vault: str, handover: Handover) -> None:
    daemon = Daemon(vault, handover)
    try:
        daemon.guard_network(handover.assert_offline)
    except CompartmentError as error:
        logging.error("%s", error.message)
        if handover.foreground:
            daemon.stop(housekeeping.CALLER, status=error.exit_status)
        # Detached, it stays to tell the client that asked: the hello is refused for the same cause.
    else:
        if handover.factors_fd is not None:
            _unlock_at_start(daemon, handover.factors_fd)
    anyio.run(_serve, daemon)


def _unlock_at_start(daemon: Daemon, descriptor: int) -> None:
    with open(descriptor, "rb") as pipe:
        given = msgspec.msgpack.decode(pipe.read(), type=StartFactors)
    try:
        daemon.unlock(Factors.of(given.passphrase, Path(given.keyfile).read_bytes() if given.keyfile else None))
    except (CompartmentError, OSError) as error:
        why = f"it could not be unlocked with {given.origin}: {error}"
        logging.error("%s", why)
        if daemon.handover.foreground:
            daemon.stop(housekeeping.CALLER, status=getattr(error, "exit_status", 1))
        daemon.lock(housekeeping.CALLER, why)


async def _serve(daemon: Daemon) -> None:
    async with anyio.create_task_group() as tasks:
        with anyio.open_signal_receiver(signal.SIGTERM, signal.SIGINT, signal.SIGHUP) as signals:
            _answer_waiting_caller(daemon.handover)
            tasks.start_soon(_accept, daemon)
            tasks.start_soon(_keep_house, daemon)
            async for received in signals:
                if received == signal.SIGHUP:
                    daemon.config.current(force=True)
                else:
                    await to_thread.run_sync(daemon.stop, housekeeping.CALLER)


def _answer_waiting_caller(handover: Handover) -> None:
    if handover.caller_fd is not None:
        with socket.socket(fileno=handover.caller_fd) as caller, suppress(OSError):
            caller.send(frames.encode([frames.OK, handover.reply]), socket.MSG_DONTWAIT)


async def _accept(daemon: Daemon) -> None:
    listener = socket.socket(fileno=daemon.handover.listener_fd)
    listener.setblocking(False)
    threads = anyio.CapacityLimiter(MAX_CLIENTS)
    async with anyio.create_task_group() as tasks:
        while True:
            await anyio.wait_readable(listener)
            try:
                connection, _ = listener.accept()
            except OSError:  # the client has already gone, or descriptors ran out
                await anyio.sleep(0.01)
                continue
            connection.setblocking(True)
            if threads.available_tokens:
                tasks.start_soon(partial(to_thread.run_sync, Session(daemon, connection).serve, limiter=threads))
            else:
                refusal = DaemonUnavailable(f"the daemon is at its limit of {MAX_CLIENTS} clients", "close some")
                with connection, suppress(OSError):
                    connection.send(frames.encode([frames.FAILED, refusal.to_wire()]), socket.MSG_DONTWAIT)


async def _keep_house(daemon: Daemon) -> None:
    while True:
        await anyio.sleep(housekeeping.PERIOD_SECONDS)
        try:
            await to_thread.run_sync(housekeeping.make_round, daemon)
        except Exception as error:  # noqa: BLE001 (it would cancel the listener, and leave the vault open for good)
            housekeeping.log_fault(error)
