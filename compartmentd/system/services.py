"""The manager that starts a vault's daemon at login, systemd or launchd, and the text of its service file."""

import json
import os
import plistlib
import re
import shlex
import subprocess
import sys
from contextlib import suppress
from importlib import resources
from xml.parsers.expat import ExpatError

from compartmentd.errors import CompartmentError
from compartmentd.system import paths
from compartmentd.system.permissions import make_private_folder

TIMEOUT_SECONDS, WAKE_SECONDS = 60, 10

_CONFINEMENT = re.compile(r"^# Confinement.*?\n\n", re.MULTILINE | re.DOTALL)
_EXEC_START = re.compile(r"^ExecStart=.*", re.MULTILINE)
_WORD = re.compile(r'"(?:[^"\\]|\\.)*"|\S+')


class ServiceFailed(CompartmentError):
    code = "service_failed"


class NoServiceManager(ServiceFailed):
    code = "no_service_manager"
    message = "this login has neither a systemd user manager nor launchd, so no service was installed"
    hint = "none is needed: the first client that wants the daemon starts it"


class Systemd:
    name = "systemd"

    def __init__(self, vault: str) -> None:
        self._unit = service_name(vault) + ".service"
        # Not XDG_CONFIG_HOME: MCP clients strip it, and would then miss the service.
        self.file = os.path.expanduser(f"~/.config/systemd/user/{self._unit}")
        self.wake_command = ["systemctl", "--user", "start", self._unit]

    def answers(self) -> bool:
        return _output("systemctl", "--user", "show-environment") is not None

    def enable(self) -> None:
        _run("systemctl", "--user", "daemon-reload")
        _run("systemctl", "--user", "enable", self._unit)

    def start(self) -> None:
        _run(*self.wake_command)

    def disable(self) -> None:
        if self.answers():
            _run("systemctl", "--user", "disable", "--now", self._unit)
        # Where no manager answers, as over some SSH logins, its link to the unit is still there.
        with suppress(FileNotFoundError):
            os.unlink(os.path.join(os.path.dirname(self.file), "default.target.wants", self._unit))

    def is_enabled(self) -> bool:
        return _output("systemctl", "--user", "is-enabled", self._unit) is not None

    def is_active(self) -> bool:
        return _output("systemctl", "--user", "is-active", self._unit) is not None


class Launchd:
    name = "launchd"

    def __init__(self, vault: str) -> None:
        self._label, self._domain = service_name(vault), f"gui/{os.getuid()}"
        self._target = f"{self._domain}/{self._label}"
        self.file = os.path.expanduser(f"~/Library/LaunchAgents/{self._label}.plist")
        self.wake_command = ["launchctl", "kickstart", self._target]

    def answers(self) -> bool:
        return _output("launchctl", "print", self._domain) is not None

    def enable(self) -> None:
        make_private_folder(paths.session_dir())  # launchd does not make the folder of the log that it opens
        _run("launchctl", "enable", self._target)

    def start(self) -> None:
        # A loaded agent keeps the old file's contents, and loading it runs it.
        self.disable()
        _run("launchctl", "bootstrap", self._domain, self.file)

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


def service_name(vault: str) -> str:
    """The systemd unit's name without `.service`, and launchd's label."""
    return "compartmentd" if vault == paths.default_vault() else f"compartmentd-{paths.vault_key(vault)}"


def wake(vault: str) -> bool:
    """Have the vault's service start its daemon. False if it has none, or the manager will not."""
    manager = manager_for(vault)
    if not os.path.exists(manager.file):
        return False
    # systemctl finds the user's manager through a variable that MCP clients strip.
    environment = {"XDG_RUNTIME_DIR": f"/run/user/{os.getuid()}"} | dict(os.environ)
    with suppress(ServiceFailed):
        _run(*manager.wake_command, environment=environment, seconds=WAKE_SECONDS)
        return True
    return False


def _run(*command: str, environment: dict[str, str] | None = None, seconds: int = TIMEOUT_SECONDS) -> str:
    try:
        done = subprocess.run(
            command, stdin=subprocess.DEVNULL, capture_output=True, errors="replace", env=environment, timeout=seconds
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


def render(vault: str, command: list[str], environment: dict[str, str], *, confined: bool) -> bytes:
    """`confined` has the manager keep the service from the network and from other users' rights, where it can."""
    if sys.platform == "darwin":
        return launchd_agent(vault, command, environment)
    return systemd_unit(command, environment, confined=confined)


def command_in(content: bytes) -> list[str]:
    """Empty if the file cannot be understood."""
    return launchd_command(content) if sys.platform == "darwin" else systemd_command(content)


def is_confined(content: bytes) -> bool:
    return _CONFINEMENT.search(content.decode(errors="replace")) is not None


def systemd_unit(command: list[str], environment: dict[str, str], *, confined: bool) -> bytes:
    program, *arguments = command
    # systemd expands $NAME in the arguments, but not in the program's path.
    words = [program, *(argument.replace("$", "$$") for argument in arguments)]
    lines = ["ExecStart=" + " ".join(map(_quoted, words))]
    lines += [f"Environment={_quoted(f'{name}={value}')}" for name, value in environment.items()]
    unit = _EXEC_START.sub(lambda _: "\n".join(lines), _template("systemd/compartmentd.service").decode())
    return (unit if confined else _CONFINEMENT.sub("", unit)).encode()


def launchd_agent(vault: str, command: list[str], environment: dict[str, str]) -> bytes:
    agent = plistlib.loads(_template("launchd/compartmentd.plist"))
    agent |= {"Label": service_name(vault), "ProgramArguments": command}
    agent["StandardErrorPath"] = paths.log_path(vault)
    if environment:
        agent["EnvironmentVariables"] = environment
    return plistlib.dumps(agent)


def systemd_command(unit: bytes) -> list[str]:
    line = _EXEC_START.search(unit.decode(errors="replace"))
    with suppress(ValueError):
        words = [_unquoted(word) for word in _WORD.findall(line[0].partition("=")[2] if line else "")]
        return words[:1] + [word.replace("$$", "$") for word in words[1:]]
    return []


def launchd_command(agent: bytes) -> list[str]:
    with suppress(ValueError, ExpatError, LookupError, TypeError):
        return [str(word) for word in plistlib.loads(agent)["ProgramArguments"]]
    return []


def _template(name: str) -> bytes:
    return (resources.files("compartmentd") / "bundled" / name).read_bytes()


def _quoted(word: str) -> str:
    # JSON's escapes are all among systemd's.
    return json.dumps(word, ensure_ascii=False).replace("%", "%%")


def _unquoted(word: str) -> str:
    return str(json.loads(word) if word.startswith('"') else word).replace("%%", "%")
