"""What a git repository is known by, read from its files. Hooks run this, so it imports only `os`.

Git gives a repository no id, and nothing is written into one here. So a repository has several *marks*, each of which
outlasts some changes, and two that share a mark are the same project. The daemon keeps only their hashes.
"""

import os

MAX_FILE, MAX_MARK, MAX_NAME = 256 << 10, 1000, 60
# The first two that exist date the repository. `git init` writes them, and git leaves the first two alone for good.
WRITTEN_AT_INIT = ("description", "hooks/applypatch-msg.sample", "objects/info", "refs/tags")
# What some hosts put in only one of a repository's two addresses.
HOST_PREFIXES, PATH_FILLERS = ("www.", "ssh.", "altssh."), ("", "_git", "scm", "v3")


def describe(root: str) -> tuple[str, list[str]] | None:
    """The name and the marks of the repository whose working tree is `root`; None if its `.git` leads nowhere."""
    shared = _shared_dir(root)
    return (_name(shared), _marks(shared, follow=True)) if shared else None


def _shared_dir(root: str) -> str | None:
    """The git directory that all of a repository's worktrees have in common."""
    folder = os.path.join(root, ".git")
    if not os.path.isdir(folder):
        pointer = _read(folder)
        if not pointer.startswith("gitdir:"):
            return None
        folder = os.path.join(root, pointer.removeprefix("gitdir:").strip())
    folder = os.path.join(folder, _read(os.path.join(folder, "commondir")).strip())
    return os.path.realpath(folder) if os.path.isdir(folder) else None


def _name(shared: str) -> str:
    above, name = os.path.split(shared)
    name = os.path.basename(above) if name in (".git", ".bare") else name.removesuffix(".git")
    return _sendable(name)[:MAX_NAME]


def _marks(shared: str, *, follow: bool) -> list[str]:
    found = os.stat(shared)
    times = [time for name in WRITTEN_AT_INIT if (time := _modified(os.path.join(shared, name)))]
    # An inode outlasts a rename. But a new repository often gets that of a deleted one, so a time goes with it.
    marks = [f"inode {found.st_ino} {time}" for time in times[:2] or [0]]
    # A move to another disk keeps the times. An archive or an image may round them, and then they tell nothing apart.
    if times and times[0] % 1_000_000_000:
        marks.append(f"copy {times[0]} {_modified(os.path.join(shared, 'objects/info'))} {_name(shared)}")
    if url := _origin(_read(os.path.join(shared, "config"))):
        marks += _remote_marks(url, shared, follow=follow)
    return [_sendable(mark)[:MAX_MARK] for mark in marks]


def _origin(config: str) -> str:
    """The address of `origin`, or else of the first remote. Further remotes are often other projects."""
    urls: dict[str, str] = {}
    section = ""
    for line in map(str.strip, config.splitlines()):
        if line.startswith("["):
            section, _, line = line[1:].partition("]")
        key, _, value = line.partition("=")
        if key.strip().lower() == "url" and section.lower().startswith("remote "):
            url = value.partition(" #")[0].partition(" ;")[0].strip().strip('"')
            urls.setdefault(section[len("remote ") :].strip(' "'), url)
    return urls.get("origin") or next(iter(urls.values()), "")


def _remote_marks(url: str, shared: str, *, follow: bool) -> list[str]:
    url = url.removeprefix("file://")
    if ":" in url.partition("/")[0]:
        return ["remote " + _address(url)]
    base = os.path.dirname(shared) if os.path.basename(shared) == ".git" else shared
    source = os.path.normpath(os.path.join(base, os.path.expanduser(url)))
    if not os.path.isdir(source):
        return ["folder " + source]
    return _marks(_shared_dir(source) or source, follow=False) if follow else []


def _address(url: str) -> str:
    """The host and the path, which ssh and https have in common: no scheme, user, password, port or query."""
    _, is_url, rest = url.partition("://")
    if is_url:
        host, _, path = rest.partition("/")
        host = host.rpartition("@")[2]
        host = host if host.endswith("]") else host.rsplit(":", 1)[0]
    else:
        host, _, path = url.partition(":")
        host = host.rpartition("@")[2]
    for prefix in HOST_PREFIXES:
        host = host.lower().removeprefix(prefix)
    *above, name = path.partition("?")[0].rstrip("/").removesuffix(".git").split("/")
    return "/".join([host, *(part for part in above if part not in PATH_FILLERS), name])


def _modified(path: str) -> int:
    try:
        return os.stat(path).st_mtime_ns
    except OSError:
        return 0


def _read(path: str) -> str:
    """Nothing, unless it is a regular file that can be read."""
    if not os.path.isfile(path):
        return ""
    try:
        with open(path, "rb") as file:
            return os.fsdecode(file.read(MAX_FILE)).replace("\0", "")
    except OSError:
        return ""


def _sendable(text: str) -> str:
    """A file's name need not be UTF-8."""
    return text.encode(errors="backslashreplace").decode()
