"""`hook capture`: keep the vault in step with the memory files that the agent writes.

A write is first noted by its file's name, and the note is dropped once the vault has the file. So a locked vault
misses nothing, and no text is kept on the side: the file itself is read later.
"""

import os

from compartmentd.agents.hooks import folders
from compartmentd.agents.hooks.event import Event
from compartmentd.agents.hooks.ledger import Ledger
from compartmentd.client.connection import Connection
from compartmentd.errors import Denied, InvalidInput
from compartmentd.protocol.operations.control import GetStatus
from compartmentd.system import paths
from compartmentd.system.locks import wait_for_lock
from compartmentd.system.process import outlast_deadline
from compartmentd.version import __version__

CHILD_SECONDS = 120
MAX_MISSED = 5000
_BETWEEN = "\x1f"  # the fields of a note


def capture(event: Event) -> None:
    named = event.text("tool_input", "file_path")
    if not named.lower().endswith(".md") or not event.client.is_private:
        return
    path = os.path.realpath(os.path.join(event.folder, named))
    own = event.client.captures or []
    if place := folders.place_of(path, event.folder, own):
        paths.require_vault(event.client.vault)
        note = _note(event, place, path)
        with Ledger(event.client.vault, "missed") as notes:
            others = [each for each in notes if each[:-8] != note[:-8]]
            notes[:] = [*others[-MAX_MISSED:], note]
        catch_up_in_child(event.client)


def notice_deleted(event: Event, origins: list[str]) -> None:
    """Follow captured files that are gone. No hook tells of one that was deleted or renamed from the shell."""
    own, notes = event.client.captures or [], []
    for path in origins:
        if place := folders.place_of(path, event.folder, own):
            notes.append(_note(event, place, path))
    if notes:
        with Ledger(event.client.vault, "missed") as missed:
            noted = {each[:-8] for each in missed}
            missed[:] = [*missed, *(each for each in notes if each[:-8] not in noted)][-MAX_MISSED:]
        catch_up_in_child(event.client)


def _note(event: Event, place: tuple[str, str], path: str) -> str:
    """The random part tells this write from an earlier one of the same file, which another hook may be storing."""
    working_in = os.path.abspath(event.folder) if place[1] in (event.client.captures or ()) else ""
    return _BETWEEN.join([event.client.options.caller, *place, path, working_in, os.urandom(4).hex()])


def catch_up_in_child(client: Connection) -> None:
    """The hook waits as long as its deadline lets it; the child, which holds none of the host's pipes, goes on."""
    if client.call(GetStatus()).locked or client.daemon_version != __version__:  # it would refuse our claims
        return
    client.close()
    outlast_deadline(lambda: catch_up(client.vault), CHILD_SECONDS)


def catch_up(vault: str) -> None:
    """Store every file that is noted, as the caller that wrote it. Only private sessions leave notes."""
    if not os.path.exists(paths.state_path(vault, "missed")):
        return
    with open(paths.state_path(vault, "capturing"), "wb") as turn:
        wait_for_lock(turn.fileno())  # or an older reading of a file could land after a newer one
        with Ledger(vault, "missed") as notes:
            taken = set(notes)
        written: dict[tuple[str, ...], list[str]] = {}
        for fields in (note.split(_BETWEEN) for note in sorted(taken)):
            if len(fields) >= 5:
                caller, folder, namespace, path, *working_in, _ = fields
                written.setdefault((caller, folder, namespace, "".join(working_in)), []).append(path)
        for (caller, folder, namespace, project), files in written.items():
            _store(vault, caller, folder, namespace, project, files)
        with Ledger(vault, "missed") as notes:
            notes[:] = [each for each in notes if each not in taken]


def _store(vault: str, caller: str, folder: str, namespace: str, project: str, files: list[str]) -> None:
    """`project` is the folder whose captures these are, if that is known."""
    from pathlib import Path

    from compartmentd.client.compartment import Compartment
    from compartmentd.transfer.markdown_import import COUNTS, Mirror
    from compartmentd.transfer.report import Report

    client = Compartment(vault, caller=caller, chat_type="direct", projects=[], start=False)
    if project:
        client.work_in(project)
    try:
        with client.batches():
            mirror = Mirror(client, namespace, Report(COUNTS, dry_run=False))
            mirror.folder(Path(folder), only=set(map(Path, files)))
    except Denied, InvalidInput:  # trying again would change nothing
        return
