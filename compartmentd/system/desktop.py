"""The desktop: where its programs keep their configs, its keychain, and what opens at login."""

import os
import re
import sys
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from keyring.backend import KeyringBackend

NAME = "compartment-panel"
KEYCHAIN_ADDRESS = "DBUS_SESSION_BUS_ADDRESS"  # the variable that leads to the keychain, where one does


def has_display() -> bool:
    return sys.platform == "darwin" or any(map(os.environ.get, ("DISPLAY", "WAYLAND_DISPLAY")))


def has_native_tk() -> bool:
    """Tk's own theme is the right one, and its loop is the application's, outside which no thread may draw."""
    return sys.platform == "darwin"


def linux_config_home() -> str:
    """Where the user has moved `~/.config` to, on a system that allows it. Otherwise empty."""
    return "" if sys.platform == "darwin" else os.environ.get("XDG_CONFIG_HOME", "").strip()


def app_configs() -> str:
    return "~/Library/Application Support" if sys.platform == "darwin" else linux_config_home() or "~/.config"


def keychain_backend() -> type[KeyringBackend]:
    """Named here, not discovered: `keyring` would take a plaintext or null back end from a plug-in or a setting."""
    from keyring.backends import SecretService, macOS

    return macOS.Keyring if sys.platform == "darwin" else SecretService.Keyring


def login_item_path() -> Path:
    if sys.platform == "darwin":
        return Path.home() / "Library/LaunchAgents" / f"{NAME}.plist"
    return Path(app_configs(), "autostart", f"{NAME}.desktop").expanduser()


def login_item(command: list[str], environment: dict[str, str]) -> bytes:
    return (launch_agent if sys.platform == "darwin" else desktop_entry)(command, environment)


def launch_agent(command: list[str], environment: dict[str, str]) -> bytes:
    import plistlib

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
