"""Which project a folder belongs to, and so which captured notes a client working in it may be shown."""

import os

CAPTURES = "captures/"
MAX_SLUG = 200


def slug(folder: str) -> str:
    """The name that Claude Code gives a project's folder under `~/.claude/projects`."""
    return "".join(c if c.isascii() and c.isalnum() else "-" for c in folder)


def captures_namespace(project_slug: str) -> str:
    if len(project_slug) > MAX_SLUG:
        from zlib import crc32

        project_slug = f"{project_slug[:MAX_SLUG]}-{crc32(project_slug.encode()):08x}"
    return CAPTURES + project_slug


def project_roots(folder: str) -> list[str]:
    """The repository that holds `folder`; outside one, the folder and those above it, short of the home folder."""
    folder, home = os.path.realpath(folder), os.path.realpath(os.path.expanduser("~"))
    above = [folder]
    while above[-1] not in (home, "/") and (parent := os.path.dirname(above[-1])) not in (home, "/"):
        above.append(parent)
    for candidate in above:
        if os.path.exists(os.path.join(candidate, ".git")):
            return [_main_worktree(candidate)]
    return above


def project_namespaces(folder: str | None = None) -> list[str]:
    """The namespaces of captures that belong to a folder (by default this process's), its own first."""
    try:
        roots = project_roots(folder or os.environ.get("CLAUDE_PROJECT_DIR") or os.getcwd())
    except OSError:  # the working directory was deleted, or cannot be read
        return []
    return [captures_namespace(slug(root)) for root in roots]


def _main_worktree(root: str) -> str:
    marker = os.path.join(root, ".git")
    if os.path.isdir(marker):
        return root
    with open(marker, "rb") as file:
        git_dir = os.fsdecode(file.read(4096)).removeprefix("gitdir:").strip()
    main, linked, _ = os.path.realpath(os.path.join(root, git_dir)).rpartition("/.git/worktrees/")
    return main if linked else root
