"""What the commands that work on the vault's whole file share: progress, a passphrase when needed, and findings."""

from __future__ import annotations

import os
from argparse import Namespace
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from compartmentd import errors, settings
from compartmentd.cli import output, prompts
from compartmentd.cli.context import Context
from compartmentd.client import spawning
from compartmentd.errors import PassphraseNeeded
from compartmentd.protocol import frames
from compartmentd.system import paths
from compartmentd.unlocking import keychain, startup

SHOWN = 10


def absolute(named: str) -> Path:
    return Path(os.path.expanduser(named)).absolute()


def named_copy(named: str) -> Path:
    """A vault file that the user names, and that `init` would not supply."""
    path = absolute(named)
    try:
        paths.require_vault(str(path))
    except errors.NoVault as error:
        raise errors.NoVault(error.message, "name a file that `compartment backup` wrote, or another copy") from None
    return path


@contextmanager
def offering_force() -> Iterator[None]:
    try:
        yield
    except errors.AlreadyExists as error:
        raise errors.AlreadyExists(error.message, "--force replaces it") from None


def long_call(
    context: Context, label: str, operation: str, on_data: Callable[[Any], None] | None = None, /, **arguments: object
) -> Any:
    sent_ahead = []
    with output.progress(label) as advance:

        def on_part(part: dict[str, Any]) -> None:
            if "outcome" in part:
                sent_ahead.append(part["outcome"])
            elif "done" in part:
                advance(part)
            elif on_data:
                on_data(part)

        reply = context.client.request(operation, arguments, on_part)
    for kind, reply in sent_ahead:
        context.client.close()  # its process was replaced
        if kind == frames.FAILED:
            raise errors.from_wire(reply)
    return reply


def with_keys(
    context: Context, args: Namespace, label: str, operation: str, prompt: str = "Passphrase: ", **arguments: object
) -> Any:
    """Ask for the passphrase only if the daemon has not the keys."""
    if not args.passphrase_stdin:
        with suppress(PassphraseNeeded):
            return long_call(context, label, operation, **arguments)
    arguments |= {"keyfile": keyfile(context), "passphrase": prompts.passphrase(args, prompt)}
    return long_call(context, label, operation, **arguments)


@contextmanager
def visiting(context: Context) -> Iterator[None]:
    """Looking into a copy leaves no daemon of its own behind."""
    passing = context.vault != paths.vault_path() and context.call_if_running("status") is None
    if passing:  # an unlock at start could write to the copy, and would leave it open
        spawning.start_detached(context.vault, "--stay-locked", *["--assert-offline"] * context.assert_offline)
    try:
        yield
    finally:
        if passing and (context.call_if_running("status") or {}).get("locked"):
            context.call_if_running("stop")


def keyfile(context: Context) -> bytes | None:
    """The one named by the flag, or else the one that the vault unlocks with at start."""
    if context.keyfile is None:
        with suppress(errors.BadSettings):
            config = settings.load(Path(paths.settings_path(context.vault)))
            configured = startup.configured_keyfile(context.vault, config)
            context.keyfile = configured if configured and absolute(configured).exists() else None
    return context.read_keyfile()


def require_unlocked(context: Context) -> None:
    """So that this is reported before a passphrase is asked for."""
    status = context.call("status")
    if status["locked"]:
        raise errors.VaultLocked
    if status.get("read_only"):
        raise errors.ReadOnly(status["warning"], status["hint"])


def keep_unlocking(context: Context, passphrase: str, *, needs_keyfile: bool, new_keyfile: str | None = None) -> None:
    """After the credentials have changed, a start must not try the old ones."""
    if keychain.holds(context.vault):
        try:
            path = (new_keyfile or keychain.recall(context.vault).keyfile) if needs_keyfile else None
            keychain.remember(context.vault, passphrase, path)
        except keychain.KeychainUnavailable as error:
            with suppress(keychain.KeychainUnavailable):
                keychain.forget(context.vault)
            output.warn(f"The keychain was not updated: {error.message}", "Run `compartment unlock --keychain` again.")


def show_problems(problems: list[dict[str, Any]]) -> None:
    for problem in problems:
        output.say(f"{problem['part']}: {problem['message']}")
        for field in ("rows", "ids"):
            if named := problem.get(field):
                more = f" and {problem['count'] - SHOWN:,} more" if problem["count"] > SHOWN else ""
                output.say(f"  {field} {', '.join(map(str, named[:SHOWN]))}{more}")


def inventory(counts: dict[str, Any]) -> str:
    nouns = ("memories", "relations", "secrets", "grants", "packs", "tombstones", "audit_entries")
    held = [noun for noun in nouns if counts.get(noun) or noun == "memories"]
    return ", ".join(f"{noun.replace('_', ' ')} {counts[noun]:,}" for noun in held)
