"""What the owner is told of a vault's state, in the same words wherever it comes up."""

import os

from compartmentd.client.options import command_line
from compartmentd.system import paths

MOST_NAMED = 10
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


def credentials_moved(ids: list[str]) -> list[str]:
    if not ids:
        return []
    named = ", ".join(each[:12] for each in ids[:MOST_NAMED]) + (
        " and more, which `--json` lists" if len(ids) > MOST_NAMED else ""
    )
    return [
        f"Credentials that an earlier release had stored were moved to the secret store, out of {named}.",
        "Agents may have seen them, so change those that matter. `compartment edit ID --not-secret` puts one back.",
    ]
