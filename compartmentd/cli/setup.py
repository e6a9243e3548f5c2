"""Offering to connect agents and to start at login, and telling what that changed."""

import shlex
from collections.abc import Sequence

from compartmentd.agents.connecting import Change, connect
from compartmentd.agents.editors import backup_dir
from compartmentd.agents.hooks.entries import HOOKS
from compartmentd.agents.known import AGENTS, agent_named
from compartmentd.cli import output, prompts
from compartmentd.cli.context import Context
from compartmentd.errors import CompartmentError
from compartmentd.install import service
from compartmentd.system.services import manager_for

_ALSO = dict.fromkeys(HOOKS, ", with hooks") | {
    "claude": ", with hooks, and import its memory files",
    "hermes": ", as its memory provider too",
}
_VERBS = {
    "added": ("connected in", "would be connected in"),
    "updated": ("updated in", "would be updated in"),
    "removed": ("removed from", "would be removed from"),
    "unchanged": ("nothing to change in", "nothing to change in"),
}


def install_service(context: Context) -> str:
    """Returns what to tell the user."""
    if service.install(context.options):
        return "Installed and started the service. `compartment status` shows whether the vault is locked."
    return "Installed the service. The daemon that runs now was left alone; the service starts the next one."


def offer_setup(context: Context) -> None:
    """Ask, at a terminal, about the clients that are found and about the service."""
    found = [agent for agent in AGENTS if agent.is_present()]
    if not found:
        output.say("No MCP client was found. `compartment integrate --list` shows where each is looked for.")
    chosen = [
        agent for agent in found if prompts.agree(f"Connect {agent.title}{_ALSO.get(agent.name, '')}?", default=True)
    ]
    show_changes([connect(agent, context.options) for agent in chosen])
    if manager_for(context.vault).answers() and prompts.agree("Start the daemon at login?", default=True):
        try:
            output.say(install_service(context))
        except CompartmentError as error:
            output.warn(error.message, "The vault is ready all the same: the first client starts the daemon.")


def show_changes(changes: Sequence[Change], *, dry_run: bool = False) -> None:
    for change in changes:
        title = agent_named(change.client).title
        if change.action != "failed":
            output.say(f"{title}: {_VERBS[change.action][dry_run]} {change.config}")
        if dry_run and change.command:
            output.say(f"  {shlex.join(change.command)}")
        output.say(*(f"  {note}" for note in change.notes))
        if change.error:
            output.warn(f"{title}: {change.error['message']}", change.error.get("hint"))
    if any(change.backup for change in changes):
        output.say(f"Copies of the files as they were are in {backup_dir()}.")
    if not dry_run and any(change.action in ("added", "updated", "removed") for change in changes):
        output.say("A client that is running sees this once it is restarted.")
