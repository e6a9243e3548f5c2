"""Start the daemon of a vault: through its login service if it has one, else as a detached process."""

from __future__ import annotations

import json
import os
import subprocess
import sys

from compartmentd import errors
from compartmentd.system import services


def start_service(vault: str) -> bool:
    if not os.path.exists(services.unit_path(vault)):
        return False
    # systemctl finds the user's manager through a variable that MCP clients strip.
    environment = {"XDG_RUNTIME_DIR": f"/run/user/{os.getuid()}"} | dict(os.environ)
    try:
        command = services.start_command(vault)
        done = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, env=environment, timeout=10)
    except (OSError, subprocess.TimeoutExpired):
        return False
    return done.returncode == 0


def launch(vault: str, *flags: str) -> subprocess.Popen[bytes]:
    """Run the launcher, which exits once the socket listens. It sheds this environment before the daemon runs."""
    return subprocess.Popen(
        [sys.executable, "-P", "-m", "compartmentd.daemon.launcher", "--detach", "--vault", vault, *flags],
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        start_new_session=True,
    )


def start_detached(vault: str, *flags: str) -> None:
    launcher = launch(vault, *flags)
    report, _ = launcher.communicate()
    if report:
        raise errors.from_wire(json.loads(report))
    if launcher.returncode:
        raise errors.DaemonUnavailable("the daemon could not start", "run `compartmentd` in a terminal to see why")
