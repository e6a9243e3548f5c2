"""What the commands that work on the vault's whole file share: progress, a passphrase when needed, and findings."""

import os
from argparse import Namespace
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from compartmentd import errors
from compartmentd.cli import output, prompts
from compartmentd.cli.context import Context
from compartmentd.client import notices, spawning
from compartmentd.client.options import command_line
from compartmentd.errors import PassphraseNeeded
from compartmentd.protocol.declare import Operation
from compartmentd.protocol.operations.backups import Withheld
from compartmentd.protocol.operations.checks import Inventory, Problem
from compartmentd.protocol.operations.control import GetStatus, Stop
from compartmentd.protocol.operations.exports import Exported
from compartmentd.protocol.params import WithFactors
from compartmentd.system import files, paths, permissions
from compartmentd.unlocking import keychain
from compartmentd.unlocking.keyfiles import read_keyfile
from compartmentd.unlocking.startup import choose_keyfile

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


def with_keys[R](
    context: Context, args: Namespace, label: str, operation: Operation[R], prompt: str = "Passphrase: "
) -> R:
    """Ask for the passphrase only if the daemon has not the keys."""
    assert isinstance(operation, WithFactors)
    if not args.passphrase_stdin:
        with suppress(PassphraseNeeded):
            return context.long_call(label, operation)
    operation.keyfile = read_keyfile(choose_keyfile(context.vault, context.options.keyfile, if_present=True))
    operation.passphrase = prompts.passphrase(args, prompt)
    return context.long_call(label, operation)


@contextmanager
def visiting(context: Context, *writable: Path) -> Iterator[None]:
    """Looking into a copy, or from a home that is read-only, leaves no daemon of its own behind."""
    client, has_session = context.client, permissions.can_write_in(paths.session_dir())
    if (has_session and context.vault == paths.vault_path()) or client.call_if_running(GetStatus()) is not None:
        yield
        return
    with ExitStack() as stack:
        if not has_session:
            os.environ[paths.SESSION_VARIABLE] = stack.enter_context(files.scratch_folder(*writable))
        # An unlock at start could write to the copy, and would leave it open.
        spawning.start_detached(context.vault, ["--stay-locked", *context.options.daemon_flags()])
        try:
            yield
        finally:
            if (status := client.call_if_running(GetStatus())) and status.locked:
                client.call_if_running(Stop())


def require_unlocked(context: Context) -> None:
    """So that this is reported before a passphrase is asked for."""
    status = context.client.call(GetStatus())
    if status.locked:
        raise errors.VaultLocked
    if status.read_only:
        raise errors.ReadOnly(status.warning, status.hint)


def keep_unlocking(context: Context, passphrase: str, *, needs_keyfile: bool, new_keyfile: str | None = None) -> None:
    try:
        keychain.update(context.vault, passphrase, needs_keyfile=needs_keyfile, new_keyfile=new_keyfile)
    except keychain.KeychainUnavailable as error:
        output.warn(f"The keychain was not updated: {error.message}", "Run `compartment unlock --keychain` again.")


def name_unmerged(context: Context) -> dict[str, list[str]]:
    """Tell the owner of the copies that wait to be merged. Returns the field that names them under `--json`."""
    if not context.client.is_private or not (copies := paths.copies_beside(context.vault, paths.UNMERGED)):
        return {}
    for message, mend in notices.unmerged(context.vault):
        output.warn(f"Note: {message}; {mend}.")
    return {"unmerged": copies}


def name_copies_after_shred(context: Context) -> None:
    if context.client.is_private:
        for kind in (paths.UNMERGED, paths.REPLACED):
            for path in paths.copies_beside(context.vault, kind):
                output.warn(f"{path} still holds it if that copy is damaged or has other keys: delete it when done.")


def show_problems(problems: list[Problem]) -> None:
    for problem in problems:
        output.say(f"{problem.part}: {problem.message}")
        for field, named in (("rows", problem.rows), ("ids", problem.ids)):
            if named:
                more = f" and {problem.count - SHOWN:,} more" if problem.count > SHOWN else ""
                output.say(f"  {field} {', '.join(map(str, named[:SHOWN]))}{more}")


def inventory(reply: Inventory | Exported) -> str:
    counts = vars(reply)
    nouns = ("memories", "relations", "conversations", "secrets", "grants", "packs", "tombstones", "audit_entries")
    held = [noun for noun in nouns if counts.get(noun) or noun == "memories"]
    return ", ".join(f"{noun.replace('_', ' ')} {counts[noun]:,}" for noun in held)


def tell_withheld(context: Context, withheld: list[Withheld], why: str) -> None:
    if withheld:
        grants = (command_line(context.vault, "grant", each.caller, each.namespace, each.level) for each in withheld)
        output.warn(f"{why} To give it, run:", *(f"  {each}" for each in grants))
