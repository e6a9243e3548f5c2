"""`compartment import-claude`"""

import os
from argparse import ArgumentParser, Namespace
from collections import Counter
from pathlib import Path
from typing import Any

from compartmentd.agents.hooks import folders
from compartmentd.cli import import_report
from compartmentd.cli.context import Context
from compartmentd.errors import InvalidInput
from compartmentd.protocol.projects import captures_namespace, project_namespaces
from compartmentd.transfer.markdown_import import COUNTS, Mirror


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("--dir", help="Claude Code's folder, its `projects`, one project's, or any memory folder")
    parser.add_argument("--namespace", help="put everything here, and not in each project's own")
    parser.add_argument("--dry-run", action="store_true", help="count, and store nothing")


def run(context: Context, args: Namespace) -> int:
    result = import_memory_files(context, folder=args.dir, namespace=args.namespace, dry_run=args.dry_run)
    return import_report.report(context, result)


def import_memory_files(
    context: Context, *, folder: str | None = None, namespace: str | None = None, dry_run: bool = False
) -> dict[str, Any]:
    """Returns the counts, which `import_report.summary` puts in a sentence. With no files, it needs no vault."""
    counts, faults = Counter(dict.fromkeys(COUNTS, 0)), []
    found = _named(folder) if folder else folders.memory_folders(os.path.join(folders.config_dir(), "projects"))
    for each, own_namespace in found.items():
        mirror = Mirror(context.client, namespace or own_namespace, dry_run=dry_run)
        mirror.folder(Path(each))
        counts.update(mirror.counts)
        faults += mirror.faults
    return import_report.result_of(counts, faults, dry_run=dry_run)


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
