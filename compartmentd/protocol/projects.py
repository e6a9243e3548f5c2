"""Where a client works: its repository, and the namespaces of captures that are named for its folder."""

import os

from compartmentd.protocol import repository

CAPTURES = "captures/"
MAX_SLUG, MAX_NAMESPACES = 200, 256
# Each is followed by eight hex digits. They tell apart two folders that have one slug, and two projects that have.
OF_FOLDER, OF_PROJECT = "~", "+"


def named_folder() -> str | None:
    """The folder that the host says it works in. Its servers' working directory may be any other."""
    return os.environ.get("CLAUDE_PROJECT_DIR") or None


def locate(folder: str | None = None) -> tuple[list[str], tuple[str, list[str]] | None]:
    """A folder's namespaces of captures, its own first, and its repository. By default the folder is this process's."""
    try:
        folder = _as_on_disk(folder or named_folder() or os.getcwd())
        namespaces = [namespace for root in project_roots(folder) for namespace in namespaces_of(root)]
        tree = _working_tree(_upwards(folder))
        found = repository.describe(tree) if tree and tree not in ("/", _home()) else None
    except OSError, ValueError:  # the folder was deleted, cannot be read, or is no path
        return [], None
    return namespaces[:MAX_NAMESPACES], found


def slug(folder: str) -> str:
    """The name that Claude Code gives a project's folder under `~/.claude/projects`."""
    return "".join(c if c.isascii() and c.isalnum() else "-" for c in folder)


def captures_namespace(project_slug: str) -> str:
    if len(project_slug) > MAX_SLUG:
        project_slug = f"{project_slug[:MAX_SLUG]}-{_checksum(project_slug)}"
    return CAPTURES + project_slug


def project_roots(folder: str) -> list[str]:
    """The repository that holds `folder`; outside one, the folder and those above it, short of the home folder."""
    above = _upwards(folder)
    tree = _working_tree(above)
    return [_main_worktree(tree)] if tree else above


def namespaces_of(root: str) -> list[str]:
    """A slug keeps only ASCII, so any other path adds its checksum. The bare slugs hold captures of unknown folders."""
    if root.isascii():
        return [captures_namespace(slug(root))]
    forms = _unicode_forms(root)
    bare = [captures_namespace(slug(form)) for form in forms]
    return [bare[0] + OF_FOLDER + _checksum(forms[0]), *bare]


def _home() -> str:
    return os.path.realpath(os.path.expanduser("~"))


def _upwards(folder: str) -> list[str]:
    above, ends = [os.path.realpath(folder)], (_home(), "/")
    while above[-1] not in ends and (parent := os.path.dirname(above[-1])) not in ends:
        above.append(parent)
    return above


def _working_tree(folders: list[str]) -> str | None:
    return next((each for each in folders if os.path.exists(os.path.join(each, ".git"))), None)


def _main_worktree(root: str) -> str:
    marker = os.path.join(root, ".git")
    if not os.path.isfile(marker):
        return root
    with open(marker, "rb") as file:
        git_dir = os.fsdecode(file.read(4096)).removeprefix("gitdir:").strip()
    main, linked, _ = os.path.realpath(os.path.join(root, git_dir)).rpartition("/.git/worktrees/")
    return main if linked else root


def _as_on_disk(folder: str) -> str:
    """A host may name a folder in another Unicode form than the file system's."""
    if folder.isascii() or os.path.exists(folder):
        return folder
    return next(filter(os.path.exists, _unicode_forms(folder)), folder)


def _unicode_forms(path: str) -> list[str]:
    from unicodedata import normalize

    return list(dict.fromkeys([normalize("NFC", path), normalize("NFD", path), path]))


def _checksum(text: str) -> str:
    from zlib import crc32

    return f"{crc32(os.fsencode(text)):08x}"
