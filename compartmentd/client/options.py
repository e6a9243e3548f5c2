"""How another program starts ours, with none of this shell's PATH or environment."""

import argparse
import os
from collections.abc import Sequence
from functools import cache
from importlib import metadata

from compartmentd.errors import NotFound
from compartmentd.system import paths

SESSION_VARIABLE = "COMPARTMENT_SESSION_DIR"


@cache
def executable(name: str = "compartment") -> str:
    """The absolute path of one of this installation's commands. PATH may lead to another package's."""
    for file in metadata.files("compartmentd") or ():
        if file.parts[-2:] == ("bin", name) and os.access(path := os.path.abspath(file.locate()), os.X_OK):
            return path
    raise NotFound(f"this installation has no `{name}` command", "install the package again")


def vault_arguments(vault: str) -> list[str]:
    return [] if vault == paths.default_vault() else ["--vault", vault]


def options_of(command: Sequence[str]) -> argparse.Namespace:
    """The flags of one of our commands that say which memory it reaches, and how."""
    parser = argparse.ArgumentParser(add_help=False, allow_abbrev=False)
    for flag in ("--vault", "--chat-type", "--peer", "--keyfile"):
        parser.add_argument(flag, nargs="?")
    parser.add_argument("--assert-offline", action="count", default=0)
    return parser.parse_known_args(command[1:])[0]


def daemon_flags(old_command: Sequence[str] = (), *, keyfile: str | None, assert_offline: bool) -> list[str]:
    """The global flags that whoever starts the daemon must pass on. Those of the command being replaced stay."""
    kept = options_of(old_command)
    keyfile, assert_offline = keyfile or kept.keyfile, assert_offline or kept.assert_offline
    flags = ["--keyfile", os.path.abspath(os.path.expanduser(keyfile))] if keyfile else []
    return flags + (["--assert-offline"] if assert_offline else [])


def session_environment() -> dict[str, str]:
    folder = paths.session_dir()
    return {} if folder == os.path.join(paths.home_dir(), "session") else {SESSION_VARIABLE: folder}
