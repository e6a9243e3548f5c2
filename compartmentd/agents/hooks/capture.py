"""`hook capture`: keep the vault in step with the memory files that the agent writes.

A write is first noted by its file's name, and the note is dropped once the vault has the file. So a locked vault
misses nothing, and no text is kept on the side: the file itself is read later.
"""

from __future__ import annotations

import _signal  # type: ignore[import-not-found]
import fcntl
import os

from compartmentd.agents.hooks import folders
from compartmentd.agents.hooks.ledger import Ledger
from compartmentd.client.connection import Client
from compartmentd.errors import Denied, InvalidInput
from compartmentd.system import paths

TYPE_CHECKING = False
if TYPE_CHECKING:
    from compartmentd.agents.hooks.event import Event

CHILD_SECONDS = 120
MAX_MISSED = 5000
_BETWEEN = "\x1f"  # the fields of a note


def capture(event: Event) -> None:
    named = event.text("tool_input", "file_path")
    if not named.lower().endswith(".md") or event.shared:
        return
    path = os.path.realpath(os.path.join(event.folder, named))
    if place := folders.place_of(path, event.folder, event.projects):
        paths.require_vault(event.client.vault)
        # The random part tells this write from an earlier one of the same file, which another hook may be storing.
        note = _BETWEEN.join([event.caller, *place, path, os.urandom(4).hex()])
        with Ledger(event.client.vault, "missed") as notes:
            others = [each for each in notes if each[:-8] != note[:-8]]
            notes[:] = [*others[-MAX_MISSED:], note]
        catch_up_in_child(event.client)


def catch_up_in_child(client: Client) -> None:
    """The hook waits as long as its deadline lets it; the child, which holds none of the host's pipes, goes on."""
    if client.call("status")["locked"]:
        return
    client.close()
    if child := os.fork():
        os.waitpid(child, 0)
        return
    os.setsid()
    for descriptor in (0, 1, 2):
        os.dup2(os.open(os.devnull, os.O_RDWR), descriptor)
    _signal.alarm(CHILD_SECONDS)
    catch_up(client.vault)


def catch_up(vault: str) -> None:
    """Store every file that is noted, as the caller that wrote it. Only private sessions leave notes."""
    if not os.path.exists(paths.state_path(vault, "missed")):
        return
    with open(paths.state_path(vault, "capturing"), "wb") as turn:
        fcntl.flock(turn, fcntl.LOCK_EX)  # or an older reading of a file could land after a newer one
        with Ledger(vault, "missed") as notes:
            taken = set(notes)
        written: dict[tuple[str, ...], list[str]] = {}
        for fields in (note.split(_BETWEEN) for note in sorted(taken)):
            if len(fields) == 5:
                written.setdefault(tuple(fields[:3]), []).append(fields[3])
        for (caller, folder, namespace), files in written.items():
            with Client(
                vault, caller=caller, agent=True, chat_type="direct", projects=[namespace], start=False
            ) as client:
                _store(client, folder, namespace, files)
        with Ledger(vault, "missed") as notes:
            notes[:] = [each for each in notes if each not in taken]


def _store(client: Client, folder: str, namespace: str, files: list[str]) -> None:
    from pathlib import Path

    from compartmentd.transfer.markdown_import import Mirror

    try:
        Mirror(client, namespace, lenient=True).folder(Path(folder), only=set(map(Path, files)))
    except (Denied, InvalidInput):  # trying again would change nothing
        return
