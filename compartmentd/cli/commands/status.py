"""`compartment status`"""

import os
from argparse import ArgumentParser, Namespace

from compartmentd.cli import output, prompts, vault_file
from compartmentd.cli.context import Context
from compartmentd.client.compartment import Compartment
from compartmentd.client.notices import MEND_MODEL, credentials_moved
from compartmentd.protocol.operations.control import Status

NETWORK = {"none": "not filtered", "refuse": "refused by the kernel", "abort": "an attempt aborts"}


def configure(parser: ArgumentParser) -> None:
    pass


def run(context: Context, args: Namespace) -> None:
    # Asking is no reason to start a daemon, unless it would start unlocked and so give another answer.
    status = Compartment.of(context.options, owner=True, start=bool(os.environ.get(prompts.VARIABLE))).status()
    if status.running is False:
        status.vault = context.vault
    context.report(status, show, **vault_file.name_unmerged(context))
    output.warn(*credentials_moved(status.credentials_moved))


def show(status: Status) -> None:
    state = "none yet" if status.exists is False else "locked" if status.locked else "unlocked"
    stopped = "not running" if status.running is False else None
    output.fields(
        {
            "Vault": status.vault,
            "State": state + (", read-only" if status.read_only else ""),
            "Because": status.reason or status.warning,
            "Denied": status.denied,
            "Daemon": f"pid {status.pid}, version {status.version}" if status.pid else stopped,
            "Memories": status.organic_records,
            "Pack facts": status.seeded_records,
            "Relations": status.relations,
            "Conversations": status.conversations or None,
            "Model": status.model,
            "Model fault": status.model_problem and f"{status.model_problem}; {MEND_MODEL}",
            "Network": NETWORK.get(status.network_guard or ""),
            "Settings": status.settings_error,
            "Next": output.to_the_user(status.hint or ""),
        }
    )
