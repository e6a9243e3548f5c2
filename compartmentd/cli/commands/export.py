"""`compartment export`"""

import json
from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import Any

from compartmentd.cli import output, prompts, vault_file
from compartmentd.cli.context import Context
from compartmentd.errors import InvalidInput
from compartmentd.system.drafts import drafted, require_free
from compartmentd.transfer import encrypted

FLAG = "--new-passphrase-stdin"
SQLITE_MAGIC = b"SQLite format 3\0"


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("out", metavar="OUT", help="a file that `compartment import` reads; with --markdown, a folder")
    form = parser.add_mutually_exclusive_group()
    form.add_argument("--plaintext", action="store_true", help="JSON Lines, unencrypted and without secrets")
    form.add_argument("--markdown", action="store_true", help="Markdown files, unencrypted and without secrets")
    form.add_argument("--new-passphrase", action="store_true", help="seal it with a passphrase of its own")
    form.add_argument(FLAG, action="store_true", help="read that from standard input, after the vault's")
    parser.add_argument("--force", action="store_true", help="replace OUT")
    prompts.add_passphrase_flag(parser)


def run(context: Context, args: Namespace) -> None:
    out = vault_file.absolute(args.out)
    if not args.markdown:
        _require_replaceable(Path(context.vault), out, force=args.force)
    vault_file.require_unlocked(context)
    passphrase = prompts.passphrase(args)
    if args.markdown:
        reply = _write_markdown(context, out, passphrase)
    elif args.plaintext:
        reply = _write_file(context, out, args.force, passphrase, None)
    else:
        own = args.new_passphrase or args.new_passphrase_stdin
        sealed_with = prompts.new_passphrase(from_stdin=args.new_passphrase_stdin, flag=FLAG) if own else passphrase
        reply = _write_file(context, out, args.force, passphrase, sealed_with)
    context.report(reply | {"path": str(out)}, f"Wrote {out}: {vault_file.inventory(reply)}.")
    if reply["encrypted"]:
        output.warn("Its passphrase alone opens it, in any vault. Grants and packs are only in a backup.")
    else:
        output.warn(f"It is not encrypted. Secrets are left out ({reply['secrets_left_out']:,}); references stay.")


def _require_replaceable(vault: Path, out: Path, *, force: bool) -> None:
    with vault_file.offering_force():
        require_free(vault, out, overwrite=force)
    if out.exists():
        with out.open("rb") as file:
            if file.read(len(SQLITE_MAGIC)) == SQLITE_MAGIC:
                raise InvalidInput(f"{out} is a vault or another database, and was left as it is")


def _write_file(context: Context, out: Path, force: bool, passphrase: str, sealed_with: str | None) -> Any:
    with drafted(Path(context.vault), out, overwrite=force) as draft, draft.open("wb") as file:

        def write(part: dict[str, Any]) -> None:
            if sealed_with:
                encrypted.write_frame(file, part["frame"])
            else:
                file.writelines(json.dumps(item, ensure_ascii=False).encode() + b"\n" for item in part["items"])

        file.write(encrypted.MAGIC if sealed_with else b"")
        return vault_file.long_call(
            context, "Exporting", "export", write, passphrase=passphrase, sealed_with=sealed_with
        )


def _write_markdown(context: Context, out: Path, passphrase: str) -> Any:
    from compartmentd.transfer import markdown_export

    items: list[dict[str, Any]] = []
    reply = vault_file.long_call(
        context, "Exporting", "export", lambda p: items.extend(p["items"]), passphrase=passphrase
    )
    return reply | markdown_export.write(out, items)
