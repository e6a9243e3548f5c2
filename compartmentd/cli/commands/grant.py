"""`compartment grant`"""

from argparse import ArgumentParser, Namespace
from typing import Any

from compartmentd.cli import output, prompts
from compartmentd.cli.context import Context
from compartmentd.errors import InvalidInput


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("who", nargs="?", metavar="CALLER", help="a name, `*` (any other), chat:group or peer:ID")
    parser.add_argument("namespace", nargs="?", help="a name, a prefix such as `hr/*`, or `*`")
    parser.add_argument("level", nargs="?", type=str.lower, choices=("rw", "ro", "none"))
    parser.add_argument("--default", action="store_true", help="make it the caller's default namespace")
    parser.add_argument("--remove", action="store_true", help="remove this grant; with no namespace, the caller")
    prompts.add_passphrase_flag(parser)


def run(context: Context, args: Namespace) -> None:
    reply = context.call("grants")  # and a locked vault is reported before a passphrase is asked for
    target = {"caller": args.who, "namespace": args.namespace}
    if args.remove and args.who and not args.level:
        reply = context.call("revoke", **target, passphrase=prompts.passphrase(args))
    elif args.level and not args.remove:
        change = {"level": args.level, "default": args.default}
        reply = context.call("grant", **target, **change, passphrase=prompts.passphrase(args))
    elif args.who or args.remove:
        raise InvalidInput("use `grant CALLER NAMESPACE rw|ro|none`, or `grant CALLER [NAMESPACE] --remove`")
    context.report(reply, _show)


def _show(reply: dict[str, Any]) -> None:
    rows = [
        (caller, namespace, level, "default" if namespace == held["default_namespace"] else "")
        for caller, held in reply["callers"].items()
        for namespace, level in held["grants"].items()
    ]
    if rows:
        output.table(("caller", "namespace", "level", ""), rows)
        output.warn("A listed caller is denied every namespace that none of its grants matches.")
    elif not reply["restricted_by_file"]:
        output.say("No grants: all of your agents share everything.")
    if reply["unregistered_denied"]:
        output.warn("Callers that are not listed are denied. Admit one with `compartment grant NAME '*' rw`.")
    if names := reply["restricted_by_file"]:
        output.warn(f"The `callers` block of the settings file also restricts: {', '.join(names)}")
