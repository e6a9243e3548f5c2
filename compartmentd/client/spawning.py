"""Starting the daemon of a vault: through its login service if it has one, else as a detached process."""

import json
import time
from collections.abc import Iterator

from compartmentd import errors
from compartmentd.system import programs, services
from compartmentd.system.process import module_command

START_SECONDS, SERVICE_SECONDS, RELAUNCH_SECONDS = 20, 5, 0.5


def starting(vault: str, flags: list[str]) -> Iterator[None]:
    """Yields each time that the daemon may have come to listen, until it is given up."""
    deadline = time.monotonic() + START_SECONDS
    next_launch = time.monotonic() + SERVICE_SECONDS if services.wake(vault) else 0
    while time.monotonic() < deadline:
        # Again after a pause: the launcher gives way to a daemon that holds the lock, even one that is exiting.
        if time.monotonic() >= next_launch:
            start_detached(vault, flags)
            next_launch = time.monotonic() + RELAUNCH_SECONDS
        yield
        time.sleep(0.01)


def start_detached(vault: str, flags: list[str]) -> None:
    """Run the launcher, which exits once the socket listens. It sheds this environment before the daemon runs."""
    launcher = programs.start_apart(
        module_command("compartmentd.daemon.launcher", "--detach", "--vault", vault, *flags)
    )
    report, _ = launcher.communicate()
    if report:
        raise errors.from_wire(json.loads(report))
    if launcher.returncode:
        raise errors.DaemonUnavailable("the daemon could not start", "run `compartmentd` in a terminal to see why")
