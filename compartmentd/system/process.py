"""This process: its deadline, its signals and its input, and how it goes into the background or is replaced."""

import os
import sys

from compartmentd.system.fast_imports import signal

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
    from typing import NoReturn

DAEMON_MODULE = "compartmentd.daemon.main"  # a daemon from before an upgrade runs it too, at its next lock
PARENT_CHECK_SECONDS = 1
PIPE_CAPACITY = 8192
STOP_SIGNALS, RELOAD_SIGNAL = (signal.SIGTERM, signal.SIGINT), signal.SIGHUP
# A removed variable stays readable in /proc/PID/environ, so the daemon gets a new environment, not a cleaned one.
DAEMON_INHERITS = (
    *("HOME", "USER", "LOGNAME", "PATH", "PYTHONPATH", "LD_LIBRARY_PATH"),
    *("DBUS_SESSION_BUS_ADDRESS", "XDG_RUNTIME_DIR"),  # to delete the keychain item on a lock
)
DAEMON_TUNING = {
    "MALLOC_ARENA_MAX": "2",  # or glibc keeps a heap for each client's thread
    "GLIBC_TUNABLES": "glibc.malloc.hugetlb=1",  # huge pages, since each run of the model reads all its weights
}


def module_command(module: str, *arguments: str) -> list[str]:
    """Runs one of our modules in this Python, whatever the working directory holds."""
    return [sys.executable, "-P", "-m", module, *arguments]


def exit_after(seconds: float) -> None:
    """With status 0, whatever the process is doing by then."""
    signal.signal(signal.SIGALRM, lambda *_: os._exit(0))
    signal.setitimer(signal.ITIMER_REAL, seconds)


def detach(output: int) -> int:
    """Fork. The parent gets the child's pid. The child gets 0, a session of its own and `output` for its pipes."""
    if child := os.fork():
        return child
    os.setsid()
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(output, 1)  # which lets go of whoever reads our output to its end
    os.dup2(output, 2)
    return 0


def outlast_deadline(work: Callable[[], None], seconds: float) -> None:
    """Wait for work that goes on, for up to so many seconds, even if `exit_after` ends this process first."""
    if child := detach(os.open(os.devnull, os.O_WRONLY)):
        os.waitpid(child, 0)
        return
    try:
        exit_after(seconds)
        work()
    finally:
        os._exit(0)


def replace_image(command: Sequence[str], variables: Mapping[str, str], descriptors: Iterable[int]) -> NoReturn:
    """Become a new image of the daemon. Nothing of this one's memory is left, and only these descriptors stay open."""
    try:
        for descriptor in descriptors:
            os.set_inheritable(descriptor, True)
        inherited = {name: os.environ[name] for name in DAEMON_INHERITS if name in os.environ}
        os.chdir("/")
        os.execve(command[0], list(command), {**inherited, **DAEMON_TUNING, **variables})
    finally:
        os._exit(1)  # exec failed, and this image may hold keys


def keep_from_children(descriptors: Iterable[int]) -> None:
    for descriptor in descriptors:
        os.set_inheritable(descriptor, False)


def filled_pipe(content: bytes) -> int:
    """A descriptor from which the next image reads this, which is at most PIPE_CAPACITY bytes."""
    reader, writer = os.pipe()
    os.write(writer, content)
    os.close(writer)
    return reader


def become_program(command: Sequence[str], environment: Mapping[str, str]) -> NoReturn:
    """As a shell's `exec`. Raises OSError if the program cannot be run."""
    for ignored_by_python in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(ignored_by_python, signal.SIG_DFL)
    os.execvpe(command[0], list(command), environment)


def discard_output() -> None:
    """Once its reader has gone, so that the exit does not fail on what is still buffered."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), 1)


def first_input(seconds: float) -> bytes | None:
    """The start of standard input: b"" if it is empty, closed or a terminal, and None if it stays silent so long."""
    import select

    try:
        if os.isatty(0):
            return b""
        return os.read(0, 1 << 16) if select.select([0], [], [], seconds)[0] else None
    except OSError:
        return b""


def input_chunks() -> Iterator[bytes]:
    """Standard input, with b"" at its end. It stops if the parent dies: another child of it may hold our input open."""
    import select

    parent = os.getppid()
    while True:
        if select.select([0], [], [], PARENT_CHECK_SECONDS)[0]:
            yield (chunk := os.read(0, 1 << 16))
            if not chunk:
                return
        elif os.getppid() != parent:
            return
