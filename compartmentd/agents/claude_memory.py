"""Importing the memory files that Claude Code has written."""

import os
from pathlib import Path

from compartmentd.agents.hooks import folders
from compartmentd.client.compartment import Compartment
from compartmentd.errors import InvalidInput
from compartmentd.protocol.projects import captures_namespace, project_namespaces
from compartmentd.transfer.markdown_import import COUNTS, Mirror
from compartmentd.transfer.report import Report


def import_memory_files(
    client: Compartment, *, folder: str | None = None, namespace: str | None = None, dry_run: bool = False
) -> Report:
    """With no files, it needs no vault."""
    report = Report(COUNTS, dry_run=dry_run)
    found = _named(folder) if folder else folders.memory_folders(os.path.join(folders.config_dir(), "projects"))
    with client.batches():
        for each, own_namespace in found.items():
            Mirror(client, namespace or own_namespace, report).folder(Path(each))
    return report


def _named(folder: str) -> dict[str, str]:
    path = Path(os.path.abspath(os.path.expanduser(folder)))
    if not path.is_dir():
        raise InvalidInput(f"{folder} is not a folder")
    for projects in (path / "projects", path):
        if found := folders.memory_folders(str(projects)):
            return found
    memory = path / "memory" if (path / "memory").is_dir() else path
    if memory.name == "memory" and memory.parent.parent.name == "projects":
        return {str(memory): captures_namespace(memory.parent.name)}
    # Nothing says whose folder this is, so it goes to the project that the user is working in.
    return {str(memory): namespace for namespace in project_namespaces()[:1]}
