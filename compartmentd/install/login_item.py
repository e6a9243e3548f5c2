"""The login item that opens the panel. It imports no Tk, so `uninstall` can remove it anywhere."""

import os
import plistlib
import re
import sys
from pathlib import Path

from compartmentd.client import options
from compartmentd.system.files import write_file

NAME = "compartment-panel"


def item_path() -> Path:
    if sys.platform == "darwin":
        return Path.home() / "Library/LaunchAgents" / f"{NAME}.plist"
    return Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config", "autostart", f"{NAME}.desktop")


def enabled() -> bool:
    return item_path().is_file()


def enable(vault: str, *, keyfile: str | None = None, assert_offline: bool = False) -> None:
    """There is one item, so this replaces that of another vault."""
    flags = [*options.vault_arguments(vault), *options.daemon_flags(keyfile=keyfile, assert_offline=assert_offline)]
    command = [options.executable(), *flags, "panel", "--background"]
    describe = launch_agent if sys.platform == "darwin" else desktop_entry
    path = item_path()
    path.parent.mkdir(parents=True, exist_ok=True)
    write_file(path, describe(command, options.session_environment()), mode=0o644)


def disable() -> bool:
    """Whether there was an item to remove."""
    found = enabled()
    item_path().unlink(missing_ok=True)
    return found


def launch_agent(command: list[str], environment: dict[str, str]) -> bytes:
    agent = {"Label": NAME, "ProgramArguments": command, "EnvironmentVariables": environment}
    return plistlib.dumps(agent | {"RunAtLoad": True, "LimitLoadToSessionType": "Aqua"})


def desktop_entry(command: list[str], environment: dict[str, str]) -> bytes:
    if environment:
        command = ["env", *(f"{name}={value}" for name, value in environment.items()), *command]
    lines = [
        "[Desktop Entry]",
        "Type=Application",
        "Name=Compartment",
        "Comment=Unlock your agents' memory",
        f"Exec={' '.join(map(_quoted, command))}",
        "Terminal=false",
    ]
    return os.fsencode("\n".join(lines) + "\n")


def _quoted(word: str) -> str:
    """A desktop entry is unescaped twice: as a string, and then as a command line."""
    quoted = '"' + re.sub(r'(["`$\\])', r"\\\1", word) + '"'
    return quoted.replace("\\", "\\\\").replace("\n", "\\n").replace("%", "%%")
