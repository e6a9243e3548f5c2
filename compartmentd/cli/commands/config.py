"""`compartment config`"""

import json
from argparse import ArgumentParser, Namespace
from pathlib import Path

import msgspec

from compartmentd import settings
from compartmentd.cli import output
from compartmentd.cli.context import Context
from compartmentd.client.connection import OWNER, resolve_chat_type
from compartmentd.errors import Denied, InvalidInput
from compartmentd.system import paths

_WORDS = {"true": True, "on": True, "yes": True, "false": False, "off": False, "no": False}


def configure(parser: ArgumentParser) -> None:
    parser.usage = "%(prog)s [get|set] [NAME [VALUE]] | unset NAME"
    parser.add_argument("words", nargs="*", metavar="NAME [VALUE]", help="a VALUE is a number, true, false or JSON")


def run(context: Context, args: Namespace) -> None:
    if resolve_chat_type(None) != "direct":
        raise Denied("settings belong to the owner, in a private session", "")
    path, words = Path(paths.settings_path(context.vault)).resolve(), list(args.words)
    verb = words.pop(0) if words and words[0] in ("get", "set", "unset", "show", "list") else ""
    if len(words) not in {"": (0, 1, 2), "set": (2,), "unset": (1,)}.get(verb, (0, 1)):
        raise InvalidInput("use `config`, `config NAME`, `config NAME VALUE` or `config unset NAME`")
    document = settings.read_document(path)
    held = document.setdefault("settings", {})
    if words and not (verb == "unset" and words[0] in held):  # a misspelt name in the file can be removed
        settings.require_known(words[0])
    if verb == "unset":
        held.pop(words[0], None)
    elif len(words) == 2:
        held[words[0]] = _value(words[1])
    shown = msgspec.to_builtins(settings.parse(document, path).settings)
    if verb == "unset" or len(words) == 2:
        if context.caller != OWNER:
            context.call("grants")  # refused to a restricted caller, and while the grants are locked away
        settings.write_document(path, document)
    shown = {name: value for name, value in shown.items() if not words or name == words[0]}
    context.report({"settings": shown}, lambda _: output.fields({k: json.dumps(v) for k, v in shown.items()}))


def _value(typed: str) -> object:
    try:
        return _WORDS[typed.lower()] if typed.lower() in _WORDS else json.loads(typed)
    except (ValueError, RecursionError):
        return typed
