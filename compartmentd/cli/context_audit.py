"""`compartment context audit`"""

from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

from compartmentd.agents.known import agent_named
from compartmentd.agents.secrets.places import openclaw_workspace
from compartmentd.agents.startup_files import HOSTS, Load, own_overhead
from compartmentd.cli import output
from compartmentd.cli.context import Context
from compartmentd.cli.setup import require_owner
from compartmentd.errors import InvalidInput

COLUMNS = {
    "file": "file",
    "raw_chars": "raw",
    "injected_chars": "injected",
    "tokens": "~tokens",
    "status": "status",
    "limit": "limit",
}


def audit(context: Context, named: str | None) -> None:
    require_owner(context)
    folder = Path(named or ".").expanduser().resolve()
    if not folder.is_dir():
        raise InvalidInput(f"{folder} is not a folder")
    hosts = []
    for name, loads_in in HOSTS.items():
        # OpenClaw works in its workspace, wherever it is started.
        if loads := list(loads_in(openclaw_workspace() if name == "openclaw" and not named else folder)):
            hosts.append(_summed(agent_named(name).title, loads))
    context.report(
        {"folder": str(folder), "hosts": hosts, "compartment": _summed("Compartment", own_overhead())}, _show
    )


def _summed(host: str, loads: Sequence[Load]) -> dict[str, Any]:
    totals = {size: sum(getattr(load, size) for load in loads) for size in ("raw_chars", "injected_chars", "tokens")}
    return {"host": host, **totals, "files": [asdict(load) for load in loads]}


def _show(report: dict[str, Any]) -> None:
    if not report["hosts"]:
        output.say(f"No host loads a file at start in {report['folder']}.")
    for host in (*report["hosts"], report["compartment"]):
        sizes = f"{host['injected_chars']:,} of {host['raw_chars']:,} characters injected"
        output.say(f"{host['host']}: {sizes}, about {host['tokens']:,} tokens")
        output.table(list(COLUMNS.values()), ([file[column] for column in COLUMNS] for file in host["files"]))
