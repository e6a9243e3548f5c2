"""Where a vault and the files around it are. Paths are strings here: `pathlib` is slow to import."""

import os
import time

from compartmentd.errors import ForeignVault, NoVault

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

SESSION_VARIABLE = "COMPARTMENT_SESSION_DIR"
INCUMBENT_MAGIC = b"NUCV"
# The copies that lie beside a vault: what `restore` set aside, and what a daemon saved when its file was replaced.
REPLACED, UNMERGED = "replaced", "unmerged"


def home_dir() -> str:
    return os.path.expanduser("~/.compartment")


def default_vault() -> str:
    return os.path.realpath(os.path.join(home_dir(), "memory.vault"))


def vault_path(named: str | None = None) -> str:
    """The real path, so that every spelling of it finds the same daemon."""
    named = named or os.environ.get("COMPARTMENT_VAULT")
    return os.path.realpath(os.path.expanduser(named)) if named else default_vault()


def session_dir() -> str:
    # Not XDG_RUNTIME_DIR or TMPDIR: MCP clients strip them from a server's environment.
    named = os.environ.get(SESSION_VARIABLE)
    return os.path.abspath(os.path.expanduser(named)) if named else default_session_dir()


def default_session_dir() -> str:
    return os.path.join(home_dir(), "session")


def state_dir() -> str:
    return os.path.join(home_dir(), "state")


def time_zone() -> str:
    """Its name, or a path that ends in its name."""
    return os.environ.get("TZ") or os.path.realpath("/etc/localtime")


def lock_path(vault: str) -> str:
    return vault + ".lock"


def session_lock_path(vault: str) -> str:
    """The lock of a vault whose own folder is read-only."""
    return os.path.join(session_dir(), vault_key(vault) + ".lock")


def socket_name(vault: str) -> str:
    return vault_key(vault) + ".sock"


def sockets_of(vault: str) -> Iterator[str]:
    """Where its daemon may listen: at the socket that the lock file names, or else in this session dir."""
    try:
        with open(lock_path(vault), "rb") as file:
            named = os.fsdecode(file.read(4096).partition(b"\0")[0])
    except OSError:
        named = ""
    if named:
        yield named
    if (usual := os.path.join(session_dir(), socket_name(vault))) != named:
        yield usual


def is_same_vault(one: str, other: str) -> bool:
    """A real path is not unique: there are hard links, and file systems that ignore letter case."""
    if one == other:
        return True
    if not (os.path.exists(one) or os.path.exists(other)):
        one, other = lock_path(one), lock_path(other)
    try:
        return os.path.samefile(one, other)
    except OSError:
        return False


def has_hard_links(vault: str) -> bool:
    try:
        return os.stat(vault).st_nlink > 1
    except OSError:
        return False


def settings_path(vault: str) -> str:
    return vault + ".config.json"


def dated_name(vault: str, kind: str) -> str:
    """A free name for a copy beside the vault."""
    name = stem = f"{vault}.{kind}-{time.strftime('%Y%m%d-%H%M%S', time.gmtime())}"
    count = 1
    while os.path.lexists(name):
        name = f"{stem}-{(count := count + 1)}"
    return name


def copies_beside(vault: str, kind: str) -> list[str]:
    folder, start = os.path.split(f"{vault}.{kind}-")
    try:
        names = sorted(name for name in os.listdir(folder) if name.startswith(start))
    except OSError:
        return []
    return [os.path.join(folder, name) for name in names if name.removeprefix(start).replace("-", "").isdigit()]


def vault_key(vault: str) -> str:
    """A short name for the vault at this path, for its socket, log, service and state."""
    from hashlib import sha256

    return sha256(os.fsencode(vault)).hexdigest()[:16]


def log_path(vault: str) -> str:
    return os.path.join(session_dir(), vault_key(vault) + ".log")


def state_path(vault: str, name: str) -> str:
    """A file that this machine keeps about a vault, and that must not travel with a copy of it."""
    return os.path.join(state_dir(), f"{vault_key(vault)}.{name}")


def refuse_incumbent(vault: str) -> None:
    with open(vault, "rb") as file:
        if file.read(4) == INCUMBENT_MAGIC:
            raise ForeignVault(
                f"{vault} belongs to the other `compartment` package (from PyPI), and was left untouched",
                "export it with that program (`compartment export old.jsonl --plaintext`), move the file away, "
                "then run `compartment init` and `compartment import old.jsonl` with this one",
            )


def require_vault(vault: str) -> None:
    """Never call this in the daemon: closing a descriptor of the file would drop SQLite's locks on it."""
    if not os.path.isfile(vault):
        raise NoVault(f"there is no vault at {vault}")
    refuse_incumbent(vault)
