"""`compartment config`"""

import json
from argparse import ArgumentParser, Namespace

import msgspec

from compartmentd import settings
from compartmentd.cli import output
from compartmentd.cli.context import Context
from compartmentd.errors import Denied, InvalidInput
from compartmentd.protocol.callers import OWNER
from compartmentd.protocol.operations.grants import ListGrants

_WORDS = {"true": True, "on": True, "yes": True, "false": False, "off": False, "no": False}


def configure(parser: ArgumentParser) -> None:
    parser.usage = "%(prog)s [get|set] [NAME [VALUE]] | unset NAME"
    parser.add_argument("words", nargs="*", metavar="NAME [VALUE]", help="a VALUE is a number, true, false or JSON")


def run(context: Context, args: Namespace) -> None:
    if not context.client.is_private:
        raise Denied("settings belong to the owner, in a private session", "")
    words = list(args.words)
    verb = words.pop(0) if words and words[0] in ("get", "set", "unset", "show", "list") else ""
    if len(words) not in {"": (0, 1, 2), "set": (2,), "unset": (1,)}.get(verb, (0, 1)):
        raise InvalidInput("use `config`, `config NAME`, `config NAME VALUE` or `config unset NAME`")
    document = settings.read_document(context.vault)
    held = document.setdefault("settings", {})
    if words and not (verb == "unset" and words[0] in held):  # a misspelt name in the file can be removed
        settings.require_known(words[0])
    if verb == "unset":
        held.pop(words[0], None)
    elif len(words) == 2:
        held[words[0]] = _value(words[1])
    shown = msgspec.to_builtins(settings.parse(document, context.vault).settings)
    if verb == "unset" or len(words) == 2:
        if context.options.caller != OWNER:
            context.client.call(ListGrants())  # refused to a restricted caller, and while the grants are locked away
        settings.write_document(context.vault, document)
    shown = {name: value for name, value in shown.items() if not words or name == words[0]}
    context.report({"settings": shown}, lambda _: output.fields({k: json.dumps(v) for k, v in shown.items()}))


def _value(typed: str) -> object:
    try:
        return _WORDS[typed.lower()] if typed.lower() in _WORDS else json.loads(typed)
    except ValueError, RecursionError:
        return typed
