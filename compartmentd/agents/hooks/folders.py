"""Where Claude Code keeps its memory files, and which project each folder belongs to."""

import os

from compartmentd.protocol.projects import MAX_SLUG, captures_namespace, namespaces_of, project_roots, slug


def config_dir() -> str:
    return os.path.realpath(os.path.expanduser(os.environ.get("CLAUDE_CONFIG_DIR") or "~/.claude"))


def holds_transcript(path: str) -> bool:
    """Whether this is where Claude Code writes its transcripts."""
    projects = os.path.realpath(os.path.join(config_dir(), "projects"))
    return "\0" not in path and os.path.realpath(os.path.expanduser(path)).startswith(projects + "/")


def memory_folders(projects: str, *, deleted_too: bool = False) -> dict[str, str]:
    """The memory folders in a `projects` folder, each with its namespace."""
    names = sorted(os.listdir(projects)) if os.path.isdir(projects) else []
    folders = {os.path.realpath(os.path.join(projects, name, "memory")): captures_namespace(name) for name in names}
    return {folder: namespace for folder, namespace in folders.items() if deleted_too or os.path.isdir(folder)}


def folders_named(name: str, under: str = "/") -> list[str]:
    """The folders that exist, and to which Claude Code gives this name in `projects`."""
    wanted, found = name[:MAX_SLUG], []
    try:
        with os.scandir(under) as entries:
            inner = [each.path for each in entries if wanted.startswith(slug(each.path)[:MAX_SLUG])]
    except OSError:
        return []
    for folder in filter(os.path.isdir, inner):
        if slug(folder)[:MAX_SLUG] == wanted:
            # The end of a long name is a hash of Claude Code's own, so the folder might be any below this one.
            found += [folder] if len(name) <= MAX_SLUG or os.path.exists(os.path.join(folder, ".git")) else []
        elif wanted[len(folder)] == "-":
            found += folders_named(name, folder)
    return found


def place_of(path: str, working_in: str, namespaces: list[str]) -> tuple[str, str] | None:
    """The memory folder that a file is in, and its namespace. `namespaces` are those of the session's project."""
    if not namespaces:
        return None
    # Claude Code may have named the folder for a worktree or a subfolder, and it ends a long name in its own way.
    own = {captures_namespace(slug(working_in))[:MAX_SLUG]}
    own |= {each[:MAX_SLUG] for each in namespaces_of(project_roots(working_in)[0])}
    for folder, namespace in memory_folders(os.path.join(config_dir(), "projects"), deleted_too=True).items():
        if path.startswith(folder + "/"):
            return folder, namespaces[0] if namespace[:MAX_SLUG] in own else namespace
    moved = _moved_folder(working_in)
    return (moved, namespaces[0]) if moved and path.startswith(moved + "/") else None


def _moved_folder(working_in: str) -> str | None:
    """The setting `autoMemoryDirectory`. A repository's shared settings have no say in what enters the vault."""
    import json

    for settings in (os.path.join(working_in, ".claude/settings.local.json"), config_dir() + "/settings.json"):
        try:
            with open(settings, "rb") as file:
                named: str = json.load(file)["autoMemoryDirectory"]
            if os.path.isabs(folder := os.path.expanduser(named)):
                return os.path.realpath(folder)
        except OSError, ValueError, LookupError, TypeError:
            continue
    return None
