"""`compartmentd`: claim the vault, open the socket, find a passphrase for the start, and become the daemon.

This stage still has the user's environment and the network, which a password manager's command may need.
"""

import argparse
import json
import os
import sys
from contextlib import suppress
from typing import NamedTuple

import msgspec

from compartmentd import settings
from compartmentd.daemon.claim import name_socket, take_lock
from compartmentd.daemon.handover import Handover, become_daemon
from compartmentd.errors import AlreadyExists, CompartmentError, DaemonUnavailable
from compartmentd.protocol.callers import offline_asserted
from compartmentd.system import daemons, paths, permissions, process, sockets
from compartmentd.unlocking import keychain, startup
from compartmentd.version import __version__

MAX_LOG = 1 << 20


class _Locks(NamedTuple):
    lock_fd: int
    in_session: bool
    start_fd: int | None


def main() -> int:
    parser = argparse.ArgumentParser(prog="compartmentd", description="Run the daemon of one vault in the foreground.")
    parser.add_argument("--vault", help="the vault's file (default: COMPARTMENT_VAULT or ~/.compartment/memory.vault)")
    parser.add_argument("--keyfile", help="the second factor, for a vault that unlocks at start")
    parser.add_argument("--assert-offline", action="store_true", help="abort on any attempt to use the network")
    parser.add_argument("--stay-locked", action="store_true", help="do not unlock with a stored passphrase")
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
    permissions.keep_new_files_private()
    vault = paths.vault_path(options.vault)
    if os.path.isfile(vault):
        paths.refuse_incumbent(vault)
    config = settings.load(vault)
    locks = _take_locks(vault)
    if locks is None:
        if options.detach:
            return
        raise AlreadyExists(f"a daemon is already running for {vault}", "`compartmentctl stop` stops it")
    keyfile = options.keyfile and os.path.abspath(options.keyfile)
    wanted = os.path.isfile(vault) and not options.stay_locked
    try:
        factors, why_locked = startup.resolve(vault, config, keyfile) if wanted else None, None
    except keychain.KeychainUnavailable as error:  # usual over ssh, where the passphrase can still be typed
        factors, why_locked = None, error.message
    socket_name = paths.socket_name(vault)
    handover = Handover(
        config=config,
        lock_fd=locks.lock_fd,
        lock_in_session=locks.in_session,
        start_fd=locks.start_fd,
        listener_fd=_listen(socket_name, locks.lock_fd),
        socket_name=socket_name,
        assert_offline=options.assert_offline or offline_asserted(),
        foreground=not options.detach,
        factors_fd=_pipe(factors) if factors else None,
        why_locked=why_locked,
    )
    if options.detach and process.detach(_open_log(vault)):
        return
    become_daemon(vault, handover)


def _take_locks(vault: str) -> _Locks | None:
    """None if the vault has a daemon, or is about to get one."""
    start_fd = None
    if paths.has_hard_links(vault):  # each name has a lock file of its own
        file = os.stat(vault)
        with suppress(OSError):
            if (start_fd := take_lock(paths.state_path(f"{file.st_dev} {file.st_ino}", "start"))) is None:
                return None
    for rival in daemons.of(vault):
        if rival.reach():
            return None
        rival.end()  # it would serve its clients on, and no `lock` could reach it
    try:
        lock_fd, in_session = take_lock(paths.lock_path(vault)), False
    except OSError:
        if not os.path.isfile(vault) or os.access(os.path.dirname(vault), os.W_OK):
            raise
        lock_fd, in_session = take_lock(paths.session_lock_path(vault)), True
    return None if lock_fd is None else _Locks(lock_fd, in_session, start_fd)


def _listen(name: str, lock_fd: int) -> int:
    """Whatever socket is there is stale, since we hold the vault's lock. That file names the new one."""
    permissions.claim_folder(paths.session_dir(), "the session dir", f"set {paths.SESSION_VARIABLE} to your own")
    path = os.path.join(paths.session_dir(), name)
    listener = sockets.listen(path)
    name_socket(lock_fd, path)
    return listener


def _pipe(factors: startup.StartFactors) -> int:
    try:
        encoded = msgspec.msgpack.encode(factors)
    except UnicodeEncodeError:
        raise DaemonUnavailable(f"the passphrase from {factors.origin} is not valid UTF-8") from None
    if len(encoded) > process.PIPE_CAPACITY:  # all of it must fit in the pipe, which is read only after exec
        raise DaemonUnavailable(f"the passphrase from {factors.origin} is too long")
    return process.filled_pipe(encoded)


def _open_log(vault: str) -> int:
    descriptor = permissions.open_private(paths.log_path(vault), append=True)
    if os.fstat(descriptor).st_size > MAX_LOG:
        os.ftruncate(descriptor, 0)
    return descriptor


if __name__ == "__main__":
    sys.exit(main())
