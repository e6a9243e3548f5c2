"""`compartment integrate`"""

from argparse import ArgumentParser, Namespace
from dataclasses import asdict
from typing import Any

from compartmentd.agents.connecting import agents_to_disconnect, connect, disconnect, standings
from compartmentd.agents.known import AGENTS, Agent, agent_named
from compartmentd.cli import output, setup
from compartmentd.cli.context import Context
from compartmentd.errors import InvalidInput, NotFound
from compartmentd.protocol.callers import CHAT_TYPES


def configure(parser: ArgumentParser) -> None:
    names = ", ".join(agent.name for agent in AGENTS)
    parser.add_argument("clients", nargs="*", metavar="CLIENT", help=f"any of: {names}")
    parser.add_argument("--all", action="store_true", help="every client that is found")
    parser.add_argument("--list", action="store_true", help="show each client, its config and whether it is connected")
    parser.add_argument("--remove", action="store_true", help="disconnect instead")
    parser.add_argument("--dry-run", action="store_true", help="say what would change, and change nothing")
    parser.add_argument("--no-hooks", action="store_true", help="without the hooks, or Hermes's provider")
    parser.add_argument("--no-import", action="store_true", help="without importing Claude Code's memory files")
    parser.add_argument("--chat-type", choices=CHAT_TYPES, help="`direct` opens private memory to a host with groups")


def run(context: Context, args: Namespace) -> int:
    named = [agent_named(name) for name in args.clients]
    if args.list or not (named or args.all or args.remove):
        _list(context, named)
        return 0
    if bool(named) == args.all:
        raise InvalidInput("name the clients or give --all, but not both")
    if args.all and args.chat_type == "direct":
        raise InvalidInput("--chat-type direct opens private memory to a host's group chats, so name that host")
    context.client.require_owner()
    if args.remove:
        clients = named or agents_to_disconnect(context.vault)
        changes = [disconnect(agent, dry_run=args.dry_run) for agent in clients]
    elif clients := named or [agent for agent in AGENTS if agent.is_present()]:
        context.options.chat_type = args.chat_type
        steps = {"hooks": not args.no_hooks, "imports": not args.no_import, "dry_run": args.dry_run}
        changes = [connect(agent, context.options, **steps) for agent in clients]
    else:
        raise NotFound("no client was found", "`compartment integrate --list` shows where each is looked for")
    result = {"dry_run": args.dry_run, "clients": [asdict(change) for change in changes]}
    context.report(result, lambda _: setup.show_changes(changes, dry_run=args.dry_run))
    return 1 if any(change.error for change in changes) else 0


def _list(context: Context, named: list[Agent]) -> None:
    rows = [
        {"client": agent.name, "title": agent.title, "state": found.state, "config": str(agent.config_path)}
        for found in standings(context.vault)
        if (agent := found.agent) in named or not named
    ]
    context.report({"clients": rows}, _show)


def _show(result: dict[str, Any]) -> None:
    output.table(("Client", "Name", "State", "Config"), (list(row.values()) for row in result["clients"]))
