"""Building, installing and removing packs."""

from __future__ import annotations

from typing import Any

from compartmentd import scanner
from compartmentd.errors import BadPack, InvalidInput, NotFound
from compartmentd.memory import packs
from compartmentd.memory.call import Call, Reply
from compartmentd.memory.packs import STARTER, Pack
from compartmentd.memory.transaction import Transaction
from compartmentd.memory.types import PACKS, InstalledPack, clean_tags
from compartmentd.rpc.operations.upkeep import MAX_PACK


def pack_build(call: Call, *, name: str, version: str, facts: list[dict[str, Any]], signing_key: bytes) -> Reply:
    _require_free_name(name)
    rows = [(fact["text"], fact["source"] or name, clean_tags(fact["tags"])) for fact in facts]
    file = packs.sign_pack(packs.build_pack(name, version, rows, call.catalog.featurizer), signing_key)
    if len(file) > MAX_PACK:
        raise InvalidInput(f"facts: the pack would be {len(file):,} bytes; the limit is {MAX_PACK:,}")
    pack = packs.decode_pack(file[packs.BODY_START :])
    _require_no_credentials(pack)
    return _describe(pack, file) | {"file": file}


def pack_install(call: Call, *, pack: bytes, trusted_keys: list[str]) -> Reply:
    opened = packs.verify_pack(pack, {key.strip().lower() for key in trusted_keys})
    _require_free_name(opened.name)
    _require_no_credentials(opened)
    featurizer = call.catalog.featurizer
    refitted = b"" if packs.fits(opened, featurizer) else packs.refit(opened, featurizer)
    installed = InstalledPack(id=call.new_id(), created=call.now, author=call.who.caller, name=opened.name, file=pack)

    def plan(transaction: Transaction) -> None:
        if not transaction.knows(installed.id):
            for earlier in transaction.every(InstalledPack):
                if earlier.name == opened.name:
                    transaction.erase(earlier.id)
            transaction.put(installed, refitted)

    call.write("pack install", plan)
    return _describe(opened, pack)


def pack_remove(call: Call, *, name: str) -> Reply:
    if name == STARTER:
        raise InvalidInput(
            "the starter facts are part of the program", "`compartment config search_starter_facts false`"
        )

    def plan(transaction: Transaction) -> None:
        named = [each for each in transaction.every(InstalledPack) if each.name == name]
        if not named and not call.resent:
            raise _not_installed(name)
        for each in named:
            transaction.erase(each.id)

    call.write("pack remove", plan)
    return {"name": name, "removed": True}


def pack_list(call: Call) -> Reply:
    installed = [_describe(packs.unpack(each), each.file) for each in call.catalog.every(InstalledPack)]
    return {"packs": [_describe(packs.starter_pack(), None), *installed]}


def pack_export(call: Call, *, name: str) -> Reply:
    installed = next((each for each in call.catalog.every(InstalledPack) if each.name == name), None)
    if installed is None and name != STARTER:
        raise _not_installed(name)
    pack = packs.unpack(installed) if installed else packs.starter_pack()
    facts = [{"text": fact.text, "source": fact.source, "tags": fact.tags} for fact in pack.facts]
    return {"facts": facts, "file": installed and installed.file}


def _describe(pack: Pack, file: bytes | None) -> Reply:
    return {
        "name": pack.name,
        "version": pack.version,
        "namespace": PACKS + pack.name,
        "records": len(pack.facts),
        "signer": packs.signer_of(file) if file else None,
    }


def _require_free_name(name: str) -> None:
    if name == STARTER:
        raise InvalidInput(f"name: `{STARTER}` is the bundled pack's")


def _require_no_credentials(pack: Pack) -> None:
    """A signed fact cannot be rewritten to hold a reference, so it is refused."""
    for number, fact in enumerate(pack.facts, 1):
        if scanner.find("\n".join((fact.text, fact.source, *fact.tags))):
            raise BadPack(f"fact {number} of the pack holds what looks like a credential")


def _not_installed(name: str) -> NotFound:
    return NotFound(f"no pack named {name!r} is installed", "`compartment pack list` shows them")


HANDLERS = {
    "pack_build": pack_build,
    "pack_install": pack_install,
    "pack_remove": pack_remove,
    "pack_list": pack_list,
    "pack_export": pack_export,
}
