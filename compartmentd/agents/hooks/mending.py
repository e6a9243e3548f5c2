"""Noticing entries that keep their arguments in `args`, which some hosts leave out. `Hooks.mend` rewrites them."""

from compartmentd.agents.hooks import folders
from compartmentd.system.process import outlast_deadline

CHILD_SECONDS = 30


def mend_old_entries() -> None:
    """In a child, since the editors take longer to import than a hook may run. If it fails, `doctor` says so."""
    try:
        with open(folders.config_dir() + "/settings.json", "rb") as file:
            squeezed = b"".join(file.read().split())
    except OSError:
        return
    if b'compartment"' in squeezed and b'"args":["hook"' in squeezed:
        outlast_deadline(_mend, CHILD_SECONDS)


def _mend() -> None:
    from compartmentd.agents.hooks import entries

    entries.CLAUDE.mend()
