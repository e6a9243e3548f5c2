"""Connecting a client whole: its server entry, and whatever else that host can take. `init` and the panel use this."""

import shlex
from collections.abc import Sequence

from compartmentd.agents import hermes
from compartmentd.agents.connecting import Change, add_server, remove_server
from compartmentd.agents.editors import backup_dir
from compartmentd.agents.hooks import entries
from compartmentd.agents.known import AGENTS, Agent, agent_named
from compartmentd.cli import import_report, output, prompts
from compartmentd.cli.commands.import_claude import import_memory_files
from compartmentd.cli.context import Context
from compartmentd.client.connection import OWNER, resolve_chat_type
from compartmentd.errors import CompartmentError, Denied, NoVault, VaultLocked
from compartmentd.install import service

# What a host takes besides the server, and the module that installs it.
COMPANIONS = {"claude": ("the hooks", entries), "hermes": ("the memory provider", hermes)}
_ALSO = {"claude": ", with hooks, and import its memory files", "hermes": ", as its memory provider too"}
_VERBS = {
    "added": ("connected in", "would be connected in"),
    "updated": ("updated in", "would be updated in"),
    "removed": ("removed from", "would be removed from"),
    "unchanged": ("nothing to change in", "nothing to change in"),
}


def connect(
    context: Context,
    agent: Agent,
    *,
    chat_type: str | None = None,
    hooks: bool = True,
    imports: bool = True,
    dry_run: bool = False,
) -> Change:
    """A failure is in the result's `error`, so that one broken config does not hold up the other clients."""
    change = Change(agent.name, str(agent.config_path), "failed")
    try:
        if agent is hermes.HERMES and not dry_run:
            hermes.hand_back_to_server()
        change = add_server(
            agent,
            context.vault,
            chat_type=chat_type,
            keyfile=context.keyfile,
            assert_offline=context.assert_offline,
            dry_run=dry_run,
        )
        if hooks and agent.name in COMPANIONS:
            _install_companion(context, change, dry_run)
        if imports and agent is entries.CLAUDE:
            change.notes += _import_notes(context, dry_run)
    except CompartmentError as error:
        change.error = error.to_wire()
    return change


def disconnect(agent: Agent, *, companions: bool = True, dry_run: bool = False) -> Change:
    change = Change(agent.name, str(agent.config_path), "failed")
    try:
        change = remove_server(agent, dry_run=dry_run)
        if companions and agent.name in COMPANIONS:
            what, companion = COMPANIONS[agent.name]
            if companion.uninstall(dry_run=dry_run):
                change.notes.append(f"{'Would remove' if dry_run else 'Removed'} {what}.")
    except CompartmentError as error:
        change.error = error.to_wire()
    return change


def install_service(context: Context) -> str:
    """Returns what to tell the user."""
    if service.install(context.vault, keyfile=context.keyfile, assert_offline=context.assert_offline):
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
    show_changes([connect(context, agent) for agent in chosen])
    if service.manager_for(context.vault).answers() and prompts.agree("Start the daemon at login?", default=True):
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


def require_owner(context: Context) -> None:
    """An agent in a group chat may have a shell, and must not reconnect itself as `direct`."""
    if resolve_chat_type(None) != "direct" or context.caller != OWNER:
        raise Denied("the set-up belongs to the owner, in a private session", "")


def _install_companion(context: Context, change: Change, dry_run: bool) -> None:
    what, companion = COMPANIONS[change.client]
    try:
        changed = companion.install(context, dry_run=dry_run)
    except hermes.OtherProvider as choice:
        change.notes.append(f"{choice.message}. {choice.hint}.")
        return
    said = [f"{'Would install' if dry_run else 'Installed'} {what}."] if changed else []
    if companion is hermes:
        change.notes = [  # those about the server no longer apply
            *said,
            "The provider brings the tools, so the server entry is kept switched off.",
            "Your memory is open at the terminal, and closed in other chats. To reach it from a messenger, list "
            f'yourself under `owners` in {hermes.settings_path()}, as in "telegram:123456789".',
        ]
    else:
        change.notes += said


def _import_notes(context: Context, dry_run: bool) -> list[str]:
    try:
        result = import_memory_files(context, dry_run=dry_run)
    except (NoVault, VaultLocked) as reason:
        return [f"Its memory files were not imported, as {reason.message}: run `compartment import-claude` later."]
    notes = [import_report.summary(result)] if result["files"] else []
    return notes + (["`compartment import-claude` names what was rejected."] if result["rejected"] else [])
