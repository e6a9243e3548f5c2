"""`compartment secrets`"""

import json
import re
import sys
from argparse import REMAINDER, ArgumentParser, Namespace
from datetime import datetime
from importlib import import_module
from pathlib import Path
from typing import Annotated, Literal

import msgspec
from msgspec import Meta

from compartmentd.agents.secrets import dotenv
from compartmentd.cli import output
from compartmentd.cli.context import Context
from compartmentd.client import secret_store
from compartmentd.errors import InvalidInput
from compartmentd.protocol.operations.secrets import MAX_NAME, MAX_VALUE, ListSecrets, RemoveSecret, SetSecret
from compartmentd.protocol.secret_ref import PROTOCOL_VERSION
from compartmentd.scanner.references import SCHEME
from compartmentd.system.process import become_program

MAX_REQUEST = 1 << 20
CANNOT_RUN, NO_SUCH_PROGRAM = 126, 127  # as in a shell


class _Request(msgspec.Struct, rename="camel"):
    protocol_version: Literal[1]
    ids: list[Annotated[str, Meta(max_length=MAX_NAME)]]


def configure(parser: ArgumentParser) -> None:
    actions = parser.add_subparsers(dest="action", required=True, metavar="ACTION")
    named = {
        "set": "keep a value, from standard input or a prompt",
        "get": "print a value",
        "rm": "erase a secret",
    }
    for action, summary in named.items():
        actions.add_parser(action, help=summary).add_argument("name", type=_name, metavar="NAME")
    actions.add_parser("list", help="list the names")
    running = actions.add_parser("run", help="start a program with secrets in its environment")
    running.add_argument("--env", action="append", default=[], metavar="VAR=NAME", help="put a secret in a variable")
    running.add_argument("--env-file", action="append", default=[], metavar="FILE", help="its VAR=secret://NAME lines")
    running.add_argument("--expand", action="store_true", help="fill each variable or argument that is secret://NAME")
    running.add_argument("program", nargs=REMAINDER, metavar="-- COMMAND")
    actions.add_parser("provider", help="answer OpenClaw's exec protocol on standard input and output")
    audit = actions.add_parser("audit", help="find plaintext credentials and loose modes in agents' files")
    audit.add_argument("--check", action="store_true", help="exit with 1 unless all is clean")
    migrate = actions.add_parser("migrate", help="move those credentials into the vault")
    migrate.add_argument("--dry-run", action="store_true", help="show the plan and change nothing")
    migrate.add_argument("--yes", action="store_true", help="ask no questions")
    migrate.add_argument("--undo", action="store_true", help="put the values back")
    for command in (audit, migrate):
        command.add_argument("paths", nargs="*", metavar="PATH", help="default: the files of every known client")


def run(context: Context, args: Namespace) -> int | None:
    actions = {"set": _set, "get": _get, "rm": _remove, "list": _list, "run": _run, "provider": _provide}
    # `run` and `provider` hold up another program's start, so they load no config editor.
    action = actions.get(args.action) or getattr(import_module("compartmentd.cli.secret_files"), args.action)
    return action(context, args)


def _name(typed: str) -> str:
    return typed.removeprefix(SCHEME)


def _set(context: Context, args: Namespace) -> None:
    reply = context.client.call(SetSecret(args.name, _read_value()))
    context.report(reply, f"{'Replaced' if reply.replaced else 'Kept'} {SCHEME}{reply.name}")


def _read_value() -> str:
    if sys.stdin.isatty():
        from getpass import getpass

        try:
            return getpass("Value: ")
        except EOFError:
            return ""
    content = sys.stdin.buffer.read(MAX_VALUE + 1)
    if len(content) > MAX_VALUE:
        raise InvalidInput(f"the value is over the limit of {MAX_VALUE:,} bytes")
    try:
        return re.sub(r"\r?\n\Z", "", content.decode("utf-8-sig"))
    except UnicodeDecodeError:
        raise InvalidInput("the value is not UTF-8 text", "encode it first, as with `base64`") from None


def _get(context: Context, args: Namespace) -> None:
    value = secret_store.reveal(context.client, [args.name])[args.name]
    context.report(
        {"name": args.name, "value": value},
        lambda _: output.say(*value.splitlines()) if sys.stdout.isatty() else print(value),
    )


def _remove(context: Context, args: Namespace) -> None:
    reply = context.client.call(RemoveSecret(args.name))
    context.report(reply, "Erased.")
    output.warn(reply.referrers and f"Memories and relations that still have its reference: {reply.referrers}.")


def _list(context: Context, args: Namespace) -> None:
    reply = context.client.call(ListSecrets())
    rows = (
        (each.name, datetime.fromtimestamp(each.created).date(), each.author, each.captured) for each in reply.secrets
    )
    context.report(reply, lambda _: output.table(("name", "since", "by", "from a memory"), rows))


def _run(context: Context, args: Namespace) -> int:
    command = args.program[args.program[:1] == ["--"] :]
    if not command or not command[0]:
        raise InvalidInput("name the command after `--`")
    names: dict[str, str] = {}
    for file in args.env_file:
        names |= dotenv.references(Path(file).read_text("utf-8", "surrogateescape"))
    for pair in args.env:
        variable, _, name = pair.partition("=")
        if not variable or not name:
            raise InvalidInput("--env takes VAR=NAME")
        names[variable] = _name(name)
    with context.client as client:
        arguments, environment = secret_store.prepare_run(client, command, names, expand=args.expand)
    try:
        become_program(arguments, environment)
    except OSError as error:
        output.warn(f"compartment: {command[0]}: {error.strerror}")
        return NO_SUCH_PROGRAM if isinstance(error, FileNotFoundError) else CANNOT_RUN


def _provide(context: Context, args: Namespace) -> None:
    try:
        request = msgspec.json.decode(sys.stdin.buffer.read(MAX_REQUEST).decode("utf-8-sig"), type=_Request)
    except ValueError, RecursionError:
        raise InvalidInput(
            f'expected {{"protocolVersion": 1, "ids": ["NAME"]}}, in at most {MAX_REQUEST:,} bytes'
        ) from None
    values = secret_store.reveal_found(context.client, request.ids)
    errors = {name: {"code": "NOT_FOUND"} for name in request.ids if name not in values}
    print(json.dumps({"protocolVersion": PROTOCOL_VERSION, "values": values} | ({"errors": errors} if errors else {})))
