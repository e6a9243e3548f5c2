"""`compartment grant`"""

from argparse import ArgumentParser, Namespace

from compartmentd.agents.connecting import standings
from compartmentd.cli import output, prompts
from compartmentd.cli.context import Context
from compartmentd.client.options import command_line
from compartmentd.errors import InvalidInput
from compartmentd.protocol.callers import LEVELS
from compartmentd.protocol.operations.grants import Grants, ListGrants, Revoke, SetGrant


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("who", nargs="?", metavar="CALLER", help="a name, `*` (any other), chat:group or peer:ID")
    parser.add_argument("namespace", nargs="?", help="a name, a prefix such as `hr/*`, or `*`")
    parser.add_argument("level", nargs="?", type=str.lower, choices=LEVELS[::-1])
    parser.add_argument("--default", action="store_true", help="make it the caller's default namespace")
    parser.add_argument("--remove", action="store_true", help="remove this grant; with no namespace, the caller")
    prompts.add_passphrase_flag(parser)


def run(context: Context, args: Namespace) -> None:
    client = context.client
    reply = client.call(ListGrants())  # and a locked vault is reported before a passphrase is asked for
    if args.remove and args.who and not args.level:
        reply = client.call(Revoke(args.who, prompts.passphrase(args), namespace=args.namespace))
    elif args.level and not args.remove:
        reply = client.call(
            SetGrant(args.who, args.namespace, args.level, prompts.passphrase(args), default=args.default)
        )
    elif args.who or args.remove:
        raise InvalidInput("use `grant CALLER NAMESPACE rw|ro|none`, or `grant CALLER [NAMESPACE] --remove`")
    if reply.unregistered_denied:
        connected = (each.entry for each in standings(context.vault) if each.state == "connected")
        names = {entry.options.caller for entry in connected if entry} - reply.callers.keys()
        reply.cut_off = sorted(names.union(reply.cut_off))
    context.report(reply, lambda _: _show(reply, context.vault))


def _show(reply: Grants, vault: str) -> None:
    rows = [
        (caller, namespace, level, "default" if namespace == held.default_namespace else "")
        for caller, held in reply.callers.items()
        for namespace, level in held.grants.items()
    ]
    if rows:
        output.table(("caller", "namespace", "level", ""), rows)
        output.warn("A listed caller is denied every namespace that none of its grants matches.")
    elif not reply.restricted_by_file:
        output.say("No grants: all of your agents share everything.")
    if reply.cut_off:
        output.warn(
            f"Callers that are not listed are denied. That cuts off {', '.join(reply.cut_off)}. To admit them, run:",
            *(f"  {command_line(vault, 'grant', name, '*', 'rw')}" for name in reply.cut_off),
            f"Or admit every caller that is not listed: {command_line(vault, 'grant', '*', '*', 'rw')}",
        )
    elif reply.unregistered_denied:
        output.warn("Callers that are not listed are denied. Admit one with `compartment grant NAME '*' rw`.")
    if names := reply.restricted_by_file:
        output.warn(f"The `callers` block of the settings file also restricts: {', '.join(names)}")
