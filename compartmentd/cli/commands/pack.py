"""`compartment pack`"""

import json
import os
from argparse import ArgumentParser, Namespace
from pathlib import Path

from compartmentd.cli import output, prompts
from compartmentd.cli.context import Context
from compartmentd.client import signing
from compartmentd.errors import InvalidInput
from compartmentd.protocol.operations.packs import (
    MAX_PACK,
    MAX_PACK_FACTS,
    BuildPack,
    ExportPack,
    InstallPack,
    ListPacks,
    PackFact,
    Packs,
    RemovePack,
)
from compartmentd.system.files import write_file
from compartmentd.system.permissions import PUBLIC
from compartmentd.transfer import json_import

COLUMNS = ("name", "version", "records", "signer")


def configure(parser: ArgumentParser) -> None:
    actions = parser.add_subparsers(required=True, metavar="ACTION")
    build = actions.add_parser("build", help="embed and sign the facts of a JSON Lines file")
    build.add_argument("facts", help="JSON Lines with `text`, and optionally `source` and `tags`")
    build.add_argument("--name", help="default: the file's name")
    build.add_argument("--pack-version", default="1", metavar="VERSION")
    build.add_argument("--out", metavar="FILE", help="default: NAME.pack")
    prompts.add_identity_flag(build)
    install = actions.add_parser("install", help="check a pack and seal it into the vault")
    install.add_argument("file")
    install.add_argument("--trusted-key", action="append", default=[], metavar="HEX", help="its author's public key")
    remove = actions.add_parser("remove", help="remove an installed pack")
    remove.add_argument("name")
    listing = actions.add_parser("list", help="list the mounted packs")
    export = actions.add_parser("export", help="write a pack's facts as JSON Lines, or its signed file as OUT.pack")
    export.add_argument("name")
    export.add_argument("out")
    for command, action in (
        (build, _build),
        (install, _install),
        (remove, _remove),
        (listing, _list),
        (export, _export),
    ):
        command.set_defaults(action=action)


def run(context: Context, args: Namespace) -> None:
    args.action(context, args)


def _build(context: Context, args: Namespace) -> None:
    name, facts = args.name or Path(args.facts).stem.lower(), []
    with open(args.facts, "rb") as file:
        for line in json_import.read_lines(file):
            if not isinstance(line.value, dict):
                raise InvalidInput(f"{args.facts}, line {line.number}: {line.fault or 'expected an object'}")
            facts.append(PackFact.of({name: line.value.get(name) for name in PackFact.annotations}))
            if len(facts) > MAX_PACK_FACTS:
                raise InvalidInput(f"a pack holds at most {MAX_PACK_FACTS:,} facts")
    key = signing.signing_key(args.identity, output.warn)
    reply = context.client.call(BuildPack(name, args.pack_version, facts, key))
    out = Path(args.out or f"{name}.pack")
    write_file(out, reply.file, overwrite=out.suffix == ".pack", mode=PUBLIC)
    context.report(reply, f"Wrote {out}. Install it with --trusted-key {reply.signer}", file=str(out))


def _install(context: Context, args: Namespace) -> None:
    if os.path.getsize(args.file) > MAX_PACK:
        raise InvalidInput(f"{args.file} is over the limit of {MAX_PACK:,} bytes")
    reply = context.client.call(InstallPack(Path(args.file).read_bytes(), trusted_keys=args.trusted_key))
    context.report(reply, f"Installed {reply.name} {reply.version}: {reply.records:,} facts.")


def _remove(context: Context, args: Namespace) -> None:
    context.report(context.client.call(RemovePack(args.name)), f"Removed {args.name}.")


def _list(context: Context, args: Namespace) -> None:
    def show(reply: Packs) -> None:
        output.table(COLUMNS, ([getattr(pack, column) or "built in" for column in COLUMNS] for pack in reply.packs))

    context.report(context.client.call(ListPacks()), show)


def _export(context: Context, args: Namespace) -> None:
    reply, out = context.client.call(ExportPack(args.name)), Path(args.out)
    content = "".join(json.dumps(fact, ensure_ascii=False) + "\n" for fact in reply.facts).encode()
    if out.suffix == ".pack" and not (content := reply.file or b""):
        raise InvalidInput("the starter facts have no signed file; export them as JSON Lines")
    write_file(out, content, overwrite=False)
    context.report({"file": str(out), "records": len(reply.facts)}, f"Wrote {len(reply.facts):,} facts to {out}.")
