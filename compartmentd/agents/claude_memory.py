"""Importing the memory files that Claude Code has written."""

import os
from collections.abc import Mapping
from pathlib import Path

from compartmentd.agents.hooks import folders
from compartmentd.client.compartment import Compartment
from compartmentd.errors import InvalidInput
from compartmentd.protocol.projects import CAPTURES, captures_namespace
from compartmentd.transfer.markdown_import import COUNTS, Mirror
from compartmentd.transfer.report import Report


def import_memory_files(
    client: Compartment, *, folder: str | None = None, namespace: str | None = None, dry_run: bool = False
) -> Report:
    """With no files, it needs no vault. It leaves `client` working in the last project that it read."""
    report = Report(COUNTS, dry_run=dry_run)
    found = _named(folder) if folder else folders.memory_folders(os.path.join(folders.config_dir(), "projects"))
    with client.batches():
        for each, own_namespace in found.items():
            Mirror(client, namespace or _enter(client, own_namespace), report).folder(Path(each))
    return report


def _enter(client: Compartment, namespace: str | None) -> str:
    """Work in the project that a namespace is named for, or else in the user's, as its hook would. Gives its namespace.

    If its folder is gone, or several have that slug, nothing says whose the files are, and they record no project.
    """
    if namespace is None:
        client.work_in(None)
    elif len(found := folders.folders_named(namespace.removeprefix(CAPTURES))) == 1:
        client.work_in(found[0])
    else:
        client.work_in("/")
        return namespace
    if not client.captures:
        raise InvalidInput("the project's folder cannot be read", "say with --namespace where the files go")
    return client.captures[0]


def _named(folder: str) -> Mapping[str, str | None]:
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
    return {str(memory): None}
