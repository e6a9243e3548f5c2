"""What the kernel is told about this process: no core dumps, no debuggers, and no network.

A Python audit hook cannot see a socket that native code opens, so the network is shut by the kernel.
"""

import ctypes
import errno
import os
import resource
import struct
import sys
from typing import Literal, NamedTuple

from compartmentd.system.permissions import keep_new_files_private

Guard = Literal["none", "refuse", "abort"]  # what an attempt to use the network meets

_libc = ctypes.CDLL(None, use_errno=True)

PR_SET_DUMPABLE, PR_SET_NO_NEW_PRIVS, PT_DENY_ATTACH = 4, 38, 31
SECCOMP_SET_MODE_FILTER, SECCOMP_FILTER_FLAG_TSYNC = 1, 1
ALLOW, KILL_PROCESS, REFUSE = 0x7FFF0000, 0x80000000, 0x00050000 | errno.EACCES
LOAD, IF_EQUAL, IF_AT_LEAST, RETURN = 0x20, 0x15, 0x35, 0x06
AF_UNIX, IO_URING_SETUP, X32_BIT = 1, 425, 0x40000000


class _Abi(NamedTuple):
    audit_arch: int
    socket: int
    socketpair: int
    seccomp: int


_ABIS = {"x86_64": _Abi(0xC000003E, 41, 53, 317), "aarch64": _Abi(0xC00000B7, 198, 199, 277)}


def keep_memory_private() -> None:
    """Exec resets this, so each image calls it first."""
    keep_new_files_private()
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    if sys.platform == "linux":
        _prctl(PR_SET_DUMPABLE, 0)
    else:
        _libc.ptrace(PT_DENY_ATTACH, 0, None, 0)


def shut_network(guard: Guard) -> None:
    """For every thread, and for good. Raises OSError where the kernel cannot do it."""
    if sys.platform == "linux":
        _seccomp(KILL_PROCESS if guard == "abort" else REFUSE)
    else:
        _sandbox(" (with send-signal SIGKILL)" if guard == "abort" else "")


def _seccomp(verdict: int) -> None:
    abi = _ABIS.get(os.uname().machine)
    if abi is None or sys.maxsize < 1 << 32:
        raise OSError(errno.ENOSYS, "no network filter is known for this processor")
    # Each row: operation, rows to skip if true, rows to skip if false, operand.
    program = [
        (LOAD, 0, 0, 4),  # the ABI: a foreign one numbers its calls differently
        (IF_EQUAL, 0, 7, abi.audit_arch),
        (LOAD, 0, 0, 0),  # the call
        (IF_AT_LEAST, 5, 0, X32_BIT),
        (IF_EQUAL, 4, 0, IO_URING_SETUP),  # a ring can open sockets without the call
        (IF_EQUAL, 1, 0, abi.socket),
        (IF_EQUAL, 0, 3, abi.socketpair),
        (LOAD, 0, 0, 16),  # the address family
        (IF_EQUAL, 1, 0, AF_UNIX),
        (RETURN, 0, 0, verdict),
        (RETURN, 0, 0, ALLOW),
    ]
    rows = ctypes.create_string_buffer(b"".join(struct.pack("HBBI", *row) for row in program))
    sock_fprog = struct.pack("HP", len(program), ctypes.addressof(rows))
    _prctl(PR_SET_NO_NEW_PRIVS, 1)
    numbers = map(ctypes.c_long, (abi.seccomp, SECCOMP_SET_MODE_FILTER, SECCOMP_FILTER_FLAG_TSYNC))
    _check(_libc.syscall(*numbers, sock_fprog))


def _sandbox(modifier: str) -> None:
    profile = f'(version 1) (allow default) (deny network*{modifier} (local ip "*:*") (remote ip "*:*"))'
    _check(_libc.sandbox_init(profile.encode(), ctypes.c_uint64(0), ctypes.byref(ctypes.c_char_p())))


def _prctl(option: int, value: int) -> None:
    _check(_libc.prctl(option, *map(ctypes.c_ulong, (value, 0, 0, 0))))


def _check(result: int) -> None:
    if result:
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))
