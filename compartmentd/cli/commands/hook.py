"""`compartment hook`. The hooks themselves are reached from `entry`, before this parser loads."""

from argparse import ArgumentParser, Namespace
from dataclasses import asdict
from typing import Any

from compartmentd.agents.connecting import standing
from compartmentd.agents.hooks.entries import CLAUDE, HOOKS, Hooks, hooks_of
from compartmentd.agents.hooks.run import NAMES
from compartmentd.cli import output
from compartmentd.cli.context import Context
from compartmentd.errors import CompartmentError


def configure(parser: ArgumentParser) -> None:
    parser.add_argument(
        "action",
        choices=("install", "uninstall", "status", *NAMES),
        help=f"{', '.join(NAMES)} are run by an agent, with its event on standard input",
    )
    parser.add_argument(
        "clients", nargs="*", metavar="CLIENT", help=f"any of: {', '.join(HOOKS)}; by default, those that are in use"
    )


def run(context: Context, args: Namespace) -> int:
    chosen = [hooks_of(name) for name in args.clients]
    if args.action != "status":
        context.client.require_owner()
    chosen = chosen or (_in_use(context.vault) if args.action == "install" else list(HOOKS.values()))
    rows, status = [], 0
    for hooks in chosen:
        try:
            rows += _act(context, args, hooks)
        except CompartmentError as error:  # one broken file does not hold up the other hosts
            if len(chosen) == 1:
                raise
            output.warn(f"{hooks.agent.title}: {error.message}", error.hint)
            status = error.exit_status
    if args.action == "status":
        # The first host's fields are at the top too, for those who use only one.
        context.report({"installed": bool(rows)} | (rows[0] | {"clients": rows} if rows else {}), _show_status)
    else:
        result = {"installed": args.action == "install", "changed": any(row["changed"] for row in rows)}
        context.report(result | {"clients": rows}, _show_changes)
    return status


def _in_use(vault: str) -> list[Hooks]:
    """Claude Code may have the plugin's server, so it need not be connected."""
    others = [each for each in HOOKS.values() if each is not CLAUDE]
    connected = [each for each in others if standing(each.agent, vault).state in ("connected", "stale")]
    return [CLAUDE] * (CLAUDE.agent.is_present() or not connected) + connected


def _act(context: Context, args: Namespace, hooks: Hooks) -> list[dict[str, Any]]:
    if args.action == "install":
        return [{"client": hooks.agent.name, "changed": hooks.install(context.options)}]
    if (found := hooks.installed()) is None:
        return []
    if args.action == "status":
        return [asdict(found)]
    return [{"client": hooks.agent.name, "changed": hooks.uninstall()}]


def _show_status(result: dict[str, Any]) -> None:
    if not result["installed"]:
        output.say("Not installed; run `compartment hook install`.")
    for position, row in enumerate(result.get("clients", ())):
        if position:
            output.say("")
        output.fields(row)


def _show_changes(result: dict[str, Any]) -> None:
    if not result["installed"] and not result["changed"]:
        output.say("The hooks were not installed.")
    for row in result["clients"]:
        hooks = HOOKS[row["client"]]
        if not result["installed"]:
            output.say(f"Removed the hooks from {hooks.agent.title}.")
        elif row["changed"]:
            output.say(f"Installed the hooks; new {hooks.agent.title} sessions use them. {hooks.setup.advice}".strip())
        else:
            output.say(f"Already installed for {hooks.agent.title}.")
