"""Installing a vault's login service with systemd or launchd."""

import os
import shlex
import subprocess
import sys
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from compartmentd.agents.editors import write_atomically
from compartmentd.client import options
from compartmentd.client.connection import Client
from compartmentd.errors import CompartmentError, NotRunning
from compartmentd.system import paths, service_files
from compartmentd.system.services import service_name, start_command, unit_path

TIMEOUT_SECONDS = 60


class ServiceFailed(CompartmentError):
    code = "service_failed"


class NoServiceManager(ServiceFailed):
    code = "no_service_manager"
    message = "this login has neither a systemd user manager nor launchd, so no service was installed"
    hint = "none is needed: the first client that wants the daemon starts it"


@dataclass(frozen=True)
class ServiceStatus:
    manager: str | None
    unit: str
    installed: bool
    # False once the package has moved, or the vault's passphrase has come to need another confinement.
    current: bool
    enabled: bool
    active: bool


class Systemd:
    name = "systemd"
    render = staticmethod(service_files.systemd_unit)
    command_in = staticmethod(service_files.systemd_command)
    fits = staticmethod(service_files.systemd_unit_fits)

    def __init__(self, vault: str) -> None:
        self._vault, self._unit = vault, service_name(vault) + ".service"

    def answers(self) -> bool:
        return _output("systemctl", "--user", "show-environment") is not None

    def enable(self) -> None:
        _run("systemctl", "--user", "daemon-reload")
        _run("systemctl", "--user", "enable", self._unit)

    def start(self) -> None:
        _run(*start_command(self._vault))

    def disable(self) -> None:
        _run("systemctl", "--user", "disable", "--now", self._unit)

    def is_enabled(self) -> bool:
        return _output("systemctl", "--user", "is-enabled", self._unit) is not None

    def is_active(self) -> bool:
        return _output("systemctl", "--user", "is-active", self._unit) is not None


class Launchd:
    name = "launchd"
    render = staticmethod(service_files.launchd_agent)
    command_in = staticmethod(service_files.launchd_command)
    fits = staticmethod(service_files.launchd_agent_fits)

    def __init__(self, vault: str) -> None:
        self._vault, self._label, self._domain = vault, service_name(vault), f"gui/{os.getuid()}"
        self._target = f"{self._domain}/{self._label}"

    def answers(self) -> bool:
        return _output("launchctl", "print", self._domain) is not None

    def enable(self) -> None:
        # launchd does not make the folder of the log that it opens.
        os.makedirs(paths.session_dir(), 0o700, exist_ok=True)
        _run("launchctl", "enable", self._target)

    def start(self) -> None:
        # A loaded agent keeps the old file's contents, and loading it runs it.
        self.disable()
        _run("launchctl", "bootstrap", self._domain, unit_path(self._vault))

    def disable(self) -> None:
        if _output("launchctl", "print", self._target) is not None:
            _run("launchctl", "bootout", self._target)

    def is_enabled(self) -> bool:
        overrides = _output("launchctl", "print-disabled", self._domain) or ""
        return not any(f'"{self._label}" => {word}' in overrides for word in ("disabled", "true"))

    def is_active(self) -> bool:
        return "state = running" in (_output("launchctl", "print", self._target) or "")


def manager_for(vault: str) -> Systemd | Launchd:
    return Launchd(vault) if sys.platform == "darwin" else Systemd(vault)


def install(vault: str, *, keyfile: str | None = None, assert_offline: bool = False) -> bool:
    """Have the daemon start at login. Returns whether it was started now: one that runs is not locked for this."""
    paths.require_vault(vault)
    manager, unit = manager_for(vault), Path(unit_path(vault))
    if not manager.answers():
        raise NoServiceManager
    is_new = not unit.exists()
    old = [] if is_new else manager.command_in(unit.read_bytes())
    write_atomically(
        unit, manager.render(vault, options.daemon_flags(old, keyfile=keyfile, assert_offline=assert_offline))
    )
    try:
        manager.enable()
    except ServiceFailed:
        if is_new:
            unit.unlink()
        raise
    if _daemon_runs(vault):
        return False
    manager.start()
    return True


def uninstall(vault: str) -> bool:
    """Stop the service's daemon and remove its unit. Returns whether there was one."""
    manager, unit = manager_for(vault), Path(unit_path(vault))
    if not unit.exists():
        return False
    if manager.answers():
        manager.disable()
    # Where no manager answers, as over some SSH logins, systemd's link to the unit is still there.
    (unit.parent / "default.target.wants" / unit.name).unlink(missing_ok=True)
    unit.unlink()
    return True


def status(vault: str) -> ServiceStatus:
    manager, unit = manager_for(vault), Path(unit_path(vault))
    answers, installed = manager.answers(), unit.exists()
    return ServiceStatus(
        manager=manager.name if answers else None,
        unit=str(unit),
        installed=installed,
        current=installed and manager.fits(vault, unit.read_bytes()),
        enabled=answers and installed and manager.is_enabled(),
        active=answers and installed and manager.is_active(),
    )


def _daemon_runs(vault: str) -> bool:
    with suppress(NotRunning), Client(vault, start=False, timeout=TIMEOUT_SECONDS) as client:
        client.call("status")
        return True
    return False


def _run(*command: str) -> str:
    try:
        done = subprocess.run(
            command, stdin=subprocess.DEVNULL, capture_output=True, errors="replace", timeout=TIMEOUT_SECONDS
        )
    except (OSError, subprocess.TimeoutExpired) as error:
        raise ServiceFailed(f"`{shlex.join(command)}` failed: {error}") from None
    if done.returncode:
        raise ServiceFailed(f"`{shlex.join(command)}` failed: {done.stderr.strip()}")
    return done.stdout


def _output(*command: str) -> str | None:
    """What a question to the manager printed, or None if the answer was no."""
    with suppress(ServiceFailed):
        return _run(*command)
    return None
