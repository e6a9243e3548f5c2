"""What every lookup shares. A lookup takes a row and returns the cells that the origin gives for it."""

import os
import re
import shutil
import subprocess
import tempfile
from collections.abc import Callable, Mapping
from functools import cache
from pathlib import Path

from packs.table import Row

Cells = dict[str, str]
Lookup = Callable[[Row], Cells]


class NotInstalled(Exception):
    """This machine lacks the origin, so the row can be neither confirmed nor refuted."""


class NotInOrigin(Exception):
    """The origin is here, and does not have what the row names."""


@cache
def read(path: str) -> str:
    try:
        return Path(path).read_text(encoding="utf-8", errors="replace")
    except FileNotFoundError:
        raise NotInstalled(path) from None


@cache
def pairs(path: str, pattern: str) -> dict[str, str]:
    """The file's matches of a two-group pattern, as a map from the first group to the second."""
    return dict(re.findall(pattern, read(path), re.MULTILINE))


def entry[Value](registry: Mapping[str, Value], key: str) -> Value:
    if key not in registry:
        raise NotInOrigin(key)
    return registry[key]


@cache
def run(*command: str) -> subprocess.CompletedProcess[str]:
    """Run a program in an empty home folder, away from the user's settings."""
    if not shutil.which(command[0]):
        raise NotInstalled(command[0])
    with tempfile.TemporaryDirectory() as home:
        environment = {name: os.environ[name] for name in ("PATH", "MANPATH") if name in os.environ} | {
            "HOME": home,
            "LC_ALL": "C",
            "TZ": "UTC",
            # Wide enough that no paragraph of a manual is wrapped.
            "MANWIDTH": "4000",
            "COLUMNS": "4000",
            # Even to print help, docker would ask its daemon and npm its registry.
            "DOCKER_HOST": f"unix://{home}/none",
            "npm_config_update_notifier": "false",
        }
        return subprocess.run(
            command, cwd=home, env=environment, input="", capture_output=True, text=True, errors="replace", timeout=120
        )
