"""The text of a vault's login service, from the units that ship with the package."""

import json
import plistlib
import re
from contextlib import suppress
from importlib import resources
from pathlib import Path
from xml.parsers.expat import ExpatError

from compartmentd import settings
from compartmentd.client import options
from compartmentd.system import paths
from compartmentd.system.services import service_name

_CONFINEMENT = re.compile(r"^# Confinement.*?\n\n", re.MULTILINE | re.DOTALL)
_EXEC_START = re.compile(r"^ExecStart=.*", re.MULTILINE)
_WORD = re.compile(r'"(?:[^"\\]|\\.)*"|\S+')


def systemd_unit(vault: str, flags: list[str]) -> bytes:
    program, *arguments = _command(vault, flags)
    # systemd expands $NAME in the arguments, but not in the program's path.
    words = [program, *(argument.replace("$", "$$") for argument in arguments)]
    lines = ["ExecStart=" + " ".join(map(_quoted, words))]
    lines += [f"Environment={_quoted(f'{name}={value}')}" for name, value in options.session_environment().items()]
    unit = _EXEC_START.sub(lambda _: "\n".join(lines), _template("systemd/compartmentd.service").decode())
    # A password manager's command needs the network, and may be setgid. The daemon still shuts out the network itself.
    return (_CONFINEMENT.sub("", unit) if _runs_a_passphrase_program(vault) else unit).encode()


def launchd_agent(vault: str, flags: list[str]) -> bytes:
    agent = plistlib.loads(_template("launchd/compartmentd.plist"))
    agent |= {"Label": service_name(vault), "ProgramArguments": _command(vault, flags)}
    agent["StandardErrorPath"] = paths.log_path(vault)
    if environment := options.session_environment():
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


def systemd_unit_fits(vault: str, unit: bytes) -> bool:
    too_confined = _runs_a_passphrase_program(vault) and _CONFINEMENT.search(unit.decode(errors="replace"))
    return options.executable("compartmentd") in systemd_command(unit) and not too_confined


def launchd_agent_fits(vault: str, agent: bytes) -> bool:
    return options.executable("compartmentd") in launchd_command(agent)


def _command(vault: str, flags: list[str]) -> list[str]:
    return [options.executable("compartmentd"), "--vault", vault, *flags]


def _template(name: str) -> bytes:
    return (resources.files("compartmentd") / "bundled" / name).read_bytes()


def _quoted(word: str) -> str:
    # JSON's escapes are all among systemd's.
    return json.dumps(word, ensure_ascii=False).replace("%", "%%")


def _unquoted(word: str) -> str:
    return str(json.loads(word) if word.startswith('"') else word).replace("%%", "%")


def _runs_a_passphrase_program(vault: str) -> bool:
    reference = settings.read_document(Path(paths.settings_path(vault))).get("settings", {}).get("passphrase")
    return isinstance(reference, dict) and reference.get("source") == "exec"
