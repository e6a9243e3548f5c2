"""`compartment status`"""

import os
from argparse import ArgumentParser, Namespace
from typing import Any

from compartmentd.cli import output, prompts
from compartmentd.cli.context import Context
from compartmentd.client.connection import absent_status
from compartmentd.errors import NoVault


def configure(parser: ArgumentParser) -> None:
    pass


def run(context: Context, args: Namespace) -> None:
    # Asking is no reason to start a daemon, unless it would start unlocked and so give another answer.
    ask = context.call if os.environ.get(prompts.VARIABLE) else context.call_if_running
    try:
        status = ask("status")
    except NoVault:
        status = None
    context.report(status or absent_status(context.vault) | {"vault": context.vault}, show)


def show(status: dict[str, Any]) -> None:
    state = "none yet" if not status.get("exists", True) else "locked" if status["locked"] else "unlocked"
    stopped = "not running" if status.get("running") is False else None
    output.fields(
        {
            "Vault": status.get("vault"),
            "State": state + (", read-only" if status.get("read_only") else ""),
            "Because": status.get("reason") or status.get("warning"),
            "Denied": status.get("denied"),
            "Daemon": f"pid {status['pid']}, version {status['version']}" if "pid" in status else stopped,
            "Memories": status.get("organic_records"),
            "Pack facts": status.get("seeded_records"),
            "Relations": status.get("relations"),
            "Model": status.get("model"),
            "Network": {"none": "not filtered", "refuse": "refused by the kernel", "abort": "an attempt aborts"}.get(
                status.get("network_guard", "")
            ),
            "Settings": status.get("settings_error"),
            "Next": output.to_the_user(status.get("hint", "")),
        }
    )
