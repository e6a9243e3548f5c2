"""`compartmentd`: claim the vault, open the socket, resolve a start-up credential, and become the daemon.

This stage still has the user's environment and the network, which a password manager's command may need.
"""

from __future__ import annotations

import argparse
import fcntl
import json
import os
import socket
import sys
from contextlib import suppress
from pathlib import Path

import msgspec

from compartmentd import __version__, settings
from compartmentd.client.connection import offline_asserted
from compartmentd.daemon.handover import Handover, become_daemon
from compartmentd.errors import AlreadyExists, CompartmentError, DaemonUnavailable, Denied
from compartmentd.system import paths, sockets
from compartmentd.unlocking import keychain, startup

MAX_LOG = 1 << 20


def main() -> int:
    parser = argparse.ArgumentParser(prog="compartmentd", description="Run the daemon of one vault in the foreground.")
    parser.add_argument("--vault", help="the vault's file (default: COMPARTMENT_VAULT or ~/.compartment/memory.vault)")
    parser.add_argument("--keyfile", help="the second factor, for a vault that unlocks at start")
    parser.add_argument("--assert-offline", action="store_true", help="abort on any attempt to use the network")
    parser.add_argument("--stay-locked", action="store_true", help="use no start-up credential")
    parser.add_argument("--detach", action="store_true", help=argparse.SUPPRESS)  # for clients; errors come as JSON
    parser.add_argument("--version", action="version", version=f"compartmentd {__version__}")
    options = parser.parse_args()
    try:
        try:
            launch(options)
        except OSError as error:
            raise DaemonUnavailable(f"the daemon could not start: {error}") from None
    except CompartmentError as error:
        if options.detach:
            print(json.dumps(error.to_wire()))
        else:
            print(f"compartmentd: {error.message}", error.hint, sep="\n", file=sys.stderr)
        return error.exit_status
    return 0


def launch(options: argparse.Namespace) -> None:
    os.umask(0o077)
    vault = paths.vault_path(options.vault)
    if os.path.isfile(vault):
        paths.refuse_incumbent(vault)
    config = settings.load(Path(paths.settings_path(vault)))
    lock_fd = _claim(vault)
    if lock_fd is None:
        if options.detach:
            return
        raise AlreadyExists(f"a daemon is already running for {vault}", "`compartmentctl stop` stops it")
    keyfile = options.keyfile and os.path.abspath(options.keyfile)
    wanted = os.path.isfile(vault) and not options.stay_locked
    try:
        factors, why_locked = startup.resolve(vault, config, keyfile) if wanted else None, None
    except keychain.KeychainUnavailable as error:  # usual over ssh, where the passphrase can still be typed
        factors, why_locked = None, error.message
    socket_name = paths.vault_key(vault) + ".sock"
    listener = _listen(socket_name, lock_fd)
    handover = Handover(
        config=config,
        lock_fd=lock_fd,
        listener_fd=listener.detach(),
        socket_name=socket_name,
        assert_offline=options.assert_offline or offline_asserted(),
        foreground=not options.detach,
        factors_fd=_pipe(factors) if factors else None,
        why_locked=why_locked,
    )
    if options.detach:
        log = _open_log(vault)
        if os.fork():
            return
        os.setsid()
        os.dup2(log, 1)  # which also lets go of the client that reads our output to its end
        os.dup2(log, 2)
    become_daemon(vault, handover)


def _claim(vault: str) -> int | None:
    """The lock file is never deleted: two daemons could then each lock a file of that name."""
    os.makedirs(os.path.dirname(vault), 0o700, exist_ok=True)
    descriptor = os.open(paths.lock_path(vault), os.O_RDWR | os.O_CREAT | os.O_NOFOLLOW, 0o600)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        return None
    return descriptor


def _listen(name: str, lock_fd: int) -> socket.socket:
    folder = paths.session_dir()
    os.makedirs(folder, 0o700, exist_ok=True)
    if os.stat(folder).st_uid != os.geteuid():
        raise Denied(f"the session dir {folder} belongs to another user", "set COMPARTMENT_SESSION_DIR to your own")
    if not os.stat(folder).st_mode & 0o1000:  # a folder like /tmp is not ours to close
        os.chmod(folder, 0o700)
    path = os.path.join(folder, name)
    with suppress(FileNotFoundError):
        os.unlink(path)  # stale: we hold the vault's lock
    listener = socket.socket(socket.AF_UNIX)
    sockets.reach(listener.bind, path)
    listener.listen(512)
    # In place, and only if it differs, so that a daemon can still start on a full disk.
    if os.pread(lock_fd, 4096, 0).partition(b"\0")[0] != os.fsencode(path):
        os.pwrite(lock_fd, os.fsencode(path) + b"\0", 0)
    return listener


def _pipe(factors: startup.StartFactors) -> int:
    try:
        encoded = msgspec.msgpack.encode(factors)
    except UnicodeEncodeError:
        raise DaemonUnavailable(f"the passphrase from {factors.origin} is not valid UTF-8") from None
    if len(encoded) > 8192:  # all of it must fit in the pipe, which is read only after exec
        raise DaemonUnavailable(f"the passphrase from {factors.origin} is too long")
    reader, writer = os.pipe()
    os.write(writer, encoded)
    os.close(writer)
    return reader


def _open_log(vault: str) -> int:
    descriptor = os.open(paths.log_path(vault), os.O_WRONLY | os.O_CREAT | os.O_APPEND | os.O_NOFOLLOW, 0o600)
    if os.fstat(descriptor).st_size > MAX_LOG:
        os.ftruncate(descriptor, 0)
    return descriptor


if __name__ == "__main__":
    sys.exit(main())
