"""Who may open a file. What Compartment makes is its owner's alone, unless it is made to be passed on."""

import os
import stat

from compartmentd.errors import Denied

TYPE_CHECKING = False
if TYPE_CHECKING:
    from _typeshed import StrPath

PRIVATE, PUBLIC, PRIVATE_PROGRAM = 0o600, 0o644, 0o700  # the modes of a new file
_OTHERS, _OTHERS_READ, _OTHERS_WRITE = 0o077, 0o044, 0o022


def make_private_folder(path: StrPath) -> None:
    """With each missing folder above it. One that exists is left as it is."""
    path = os.path.abspath(path)
    if not os.path.isdir(path):
        make_private_folder(os.path.dirname(path))
        os.makedirs(path, 0o700, exist_ok=True)


def claim_folder(path: StrPath, called: str, hint: str = "") -> None:
    """As `make_private_folder`, but one that exists must be ours, and is made private."""
    make_private_folder(path)
    status = os.stat(path)
    if status.st_uid != os.geteuid():
        raise Denied(f"{called} {path} belongs to another user", hint)
    if not status.st_mode & stat.S_ISVTX:  # a folder like /tmp is not ours to close
        os.chmod(path, 0o700)


def open_private(path: StrPath, *, append: bool = False) -> int:
    """A descriptor to read and write by. The file is made if need be, and no link to it is followed."""
    flags = os.O_RDWR | os.O_CREAT | os.O_NOFOLLOW | (os.O_APPEND if append else 0)
    try:
        return os.open(path, flags, PRIVATE)
    except FileNotFoundError:
        make_private_folder(os.path.dirname(path))
        return os.open(path, flags, PRIVATE)


def can_write_in(folder: StrPath) -> bool:
    """Or make it, if it is missing."""
    folder = os.path.abspath(folder)
    return os.access(folder, os.W_OK) if os.path.lexists(folder) else can_write_in(os.path.dirname(folder))


def keep_new_files_private() -> None:
    os.umask(_OTHERS)


def make_private(path: StrPath) -> None:
    os.chmod(path, os.stat(path).st_mode & 0o700)


def mode_of(path: StrPath) -> int:
    return stat.S_IMODE(os.stat(path).st_mode)


def is_own(path: StrPath) -> bool:
    return os.stat(path).st_uid == os.geteuid()


def is_private(path: StrPath) -> bool:
    return not mode_of(path) & _OTHERS


def others_can_read(path: StrPath) -> bool:
    return bool(mode_of(path) & _OTHERS_READ)


def others_can_write(path: StrPath) -> bool:
    """Its group, or anyone."""
    return bool(mode_of(path) & _OTHERS_WRITE)


def anyone_can_write(path: StrPath) -> bool:
    return bool(mode_of(path) & stat.S_IWOTH)


def is_read_only(path: StrPath) -> bool:
    """As its owner has marked it, though root could write it all the same."""
    return not mode_of(path) & stat.S_IWUSR


def is_trusted(path: StrPath) -> bool:
    """Nobody but this user or root can have chosen what it holds."""
    return os.stat(path).st_uid in (0, os.geteuid()) and not others_can_write(path)


def is_mounted_secret(path: StrPath) -> bool:
    """Docker, Kubernetes and systemd guard these folders themselves, and mount files as root's, or as links."""
    folders = filter(None, ("/run/secrets", os.environ.get("CREDENTIALS_DIRECTORY")))
    return any(os.fspath(path).startswith(os.path.join(os.path.normpath(folder), "")) for folder in folders)
