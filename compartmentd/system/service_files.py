"""The text of a vault's login service, from the units that ship with the package."""

import json
import plistlib
import re
import sys
from contextlib import suppress
from importlib import resources
from xml.parsers.expat import ExpatError

from compartmentd.system import paths
from compartmentd.system.services import service_name

_CONFINEMENT = re.compile(r"^# Confinement.*?\n\n", re.MULTILINE | re.DOTALL)
_EXEC_START = re.compile(r"^ExecStart=.*", re.MULTILINE)
_WORD = re.compile(r'"(?:[^"\\]|\\.)*"|\S+')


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
