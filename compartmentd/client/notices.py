"""What the owner is told of a vault's state, in the same words wherever it comes up."""

import os

from compartmentd.client.options import command_line
from compartmentd.system import paths

MEND_MODEL = "mend that folder and unlock again, or run `compartment reindex --model bundled`"


def unmerged(vault: str) -> list[tuple[str, str]]:
    """For each unmerged copy: what it is, and what to do."""
    verb = "merge" if os.path.isfile(vault) else "restore"
    return [
        (
            f"another program replaced the vault's file, and what the vault held until then is in {path}",
            f"bring it back with `{command_line(vault, verb, path)}`, or delete that file to give it up",
        )
        for path in paths.copies_beside(vault, paths.UNMERGED)
    ]
