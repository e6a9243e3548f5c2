"""Numbers that Linux and its C library define, read from their headers."""

import os
import platform
import stat

from packs.origins.lookup import Cells, Lookup, NotInOrigin, NotInstalled, entry, pairs
from packs.table import Row

DEFINE = r"^#\s*define\s+(\w+)\s+(0x[0-9A-Fa-f]+|\d+)\b"
SIGNALS = "asm-generic/signal.h"
RIGHTS = {"r": "read", "w": "write", "x": "execute"}


def _defined(name: str, *headers: str) -> str:
    return entry({key: value for file in headers for key, value in pairs(f"/usr/include/{file}", DEFINE).items()}, name)


def constant(row: Row) -> Cells:
    return {"number": _defined(row["prefix"] + row["name"], row["header"])}


def errno(row: Row) -> Cells:
    number = _defined(row["name"], "asm-generic/errno-base.h", "asm-generic/errno.h")
    if platform.libc_ver()[0] != "glibc":
        raise NotInstalled("glibc")
    return {"number": number, "message": os.strerror(int(number))}


def signal_status(row: Row) -> Cells:
    number = _defined(row["name"], SIGNALS)
    return {"number": number, "status": str(128 + int(number))}


def _rights(letters: str) -> str:
    *others, last = [RIGHTS[letter] for letter in letters if letter != "-"] or ["no"]
    return f"{', '.join(others)} and {last}" if others else last


def mode(row: Row) -> Cells:
    letters = stat.filemode(int(row["mode"], 8))[1:]
    if not set(letters) <= {*RIGHTS, "-"}:
        raise NotInOrigin(f"plain mode {row['mode']}")
    owner, group, others = (_rights(letters[start : start + 3]) for start in (0, 3, 6))
    return {"letters": letters, "owner": owner, "group": group, "others": others}


def umask(row: Row) -> Cells:
    kept = ~int(row["mask"], 8)
    return {"files": f"{0o666 & kept:03o}", "directories": f"{0o777 & kept:03o}"}


LOOKUPS: dict[str, Lookup] = {
    "constant": constant,
    "errno": errno,
    "signal-status": signal_status,
    "mode": mode,
    "umask": umask,
}
