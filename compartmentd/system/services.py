"""The login service of a vault, as far as a client needs it: its name, its file, and how to start it."""

from __future__ import annotations

import os
import sys

from compartmentd.system import paths


def service_name(vault: str) -> str:
    """The systemd unit's name without `.service`, and launchd's label."""
    return "compartmentd" if vault == paths.default_vault() else f"compartmentd-{paths.vault_key(vault)}"


def unit_path(vault: str) -> str:
    if sys.platform == "darwin":
        return os.path.expanduser(f"~/Library/LaunchAgents/{service_name(vault)}.plist")
    # Not XDG_CONFIG_HOME: MCP clients strip it, and would then miss the service.
    return os.path.expanduser(f"~/.config/systemd/user/{service_name(vault)}.service")


def start_command(vault: str) -> list[str]:
    if sys.platform == "darwin":
        return ["launchctl", "kickstart", f"gui/{os.getuid()}/{service_name(vault)}"]
    return ["systemctl", "--user", "start", f"{service_name(vault)}.service"]
