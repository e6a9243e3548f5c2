"""How every kind of import tells what it did."""

from collections.abc import Mapping, Sequence
from typing import Any

from compartmentd.cli import output
from compartmentd.cli.context import Context
from compartmentd.errors import InvalidInput

MAX_LISTED = 1000

_LABELS = {
    "relations": "relations",
    "superseded": "superseded",
    "removed": "removed",
    "unchanged": "unchanged",
    "duplicates": "already stored",
    "expired": "expired",
    "forgotten": "forgotten or corrected earlier",
    "skipped": "skipped",
    "secrets": "credentials moved to the secret store",
    "rejected": "rejected",
}


def result_of(counts: Mapping[str, int], faults: Sequence[Mapping[str, Any]], *, dry_run: bool) -> dict[str, Any]:
    return {"rejected": len(faults), **counts, "errors": faults[:MAX_LISTED], "dry_run": dry_run}


def report(context: Context, result: dict[str, Any]) -> int:
    """Returns the exit status."""
    context.report(result, _show)
    return InvalidInput.exit_status if result["rejected"] else 0


def summary(result: Mapping[str, Any]) -> str:
    first = (
        f"{'Would import' if result['dry_run'] else 'Imported'} {_counted(result['imported'], 'memory', 'memories')}"
    )
    first += f" from {_counted(result['files'], 'file', 'files')}" if "files" in result else ""
    return (
        "; ".join([first, *(f"{result[name]:,} {label}" for name, label in _LABELS.items() if result.get(name))]) + "."
    )


def _counted(count: int, one: str, several: str) -> str:
    return f"{count:,} {one if count == 1 else several}"


def _show(result: Mapping[str, Any]) -> None:
    for fault in result["errors"]:
        where = [fault.get("file"), *(f"{unit} {fault[unit]}" for unit in ("line", "item") if unit in fault)]
        output.warn(f"{', '.join(filter(None, where))}: {fault['error']}")
    if unlisted := result["rejected"] - len(result["errors"]):
        output.warn(f"and {unlisted:,} more")
    output.say(summary(result))
