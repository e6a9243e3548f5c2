"""Building, installing and removing packs."""

from __future__ import annotations

from typing import Any

from compartmentd import credentials
from compartmentd.memory import mounts, pack_format
from compartmentd.memory.call import Call, Reply, clean_tags
from compartmentd.memory.draft import Draft
from compartmentd.memory.pack_format import STARTER, Pack
from compartmentd.memory.values import PACKS, InstalledPack
from compartmentd.rpc.errors import BadPack, InvalidInput, NotFound
from compartmentd.rpc.operations.upkeep import MAX_PACK


def pack_build(call: Call, *, name: str, version: str, facts: list[dict[str, Any]], signing_key: bytes) -> Reply:
    _require_free_name(name)
    rows = [(fact["text"], fact["source"] or name, clean_tags(fact["tags"])) for fact in facts]
    file = pack_format.sign(pack_format.build(name, version, rows, call.catalog.featurizer), signing_key)
    if len(file) > MAX_PACK:
        raise InvalidInput(f"facts: the pack would be {len(file):,} bytes; the limit is {MAX_PACK:,}")
    pack = pack_format.decode(file[pack_format.BODY_START :])
    _require_no_credentials(pack)
    return _describe(pack, file) | {"file": file}


def pack_install(call: Call, *, pack: bytes, trusted_keys: list[str]) -> Reply:
    opened = pack_format.verify(pack, {key.strip().lower() for key in trusted_keys})
    _require_free_name(opened.name)
    _require_no_credentials(opened)
    featurizer = call.catalog.featurizer
    refitted = b"" if mounts.fits(opened, featurizer) else mounts.refit(opened, featurizer)
    installed = InstalledPack(id=call.new_id(), created=call.now, author=call.who.caller, name=opened.name, file=pack)

    def plan(draft: Draft) -> None:
        if not draft.knows(installed.id):
            for earlier in draft.every(InstalledPack):
                if earlier.name == opened.name:
                    draft.erase(earlier.id)
            draft.put(installed, refitted)

    call.write("pack install", plan)
    return _describe(opened, pack)


def pack_remove(call: Call, *, name: str) -> Reply:
    if name == STARTER:
        raise InvalidInput(
            "the starter facts are part of the program", "`compartment config search_starter_facts false`"
        )

    def plan(draft: Draft) -> None:
        named = [each for each in draft.every(InstalledPack) if each.name == name]
        if not named and not call.resent:
            raise _not_installed(name)
        for each in named:
            draft.erase(each.id)

    call.write("pack remove", plan)
    return {"name": name, "removed": True}


def pack_list(call: Call) -> Reply:
    installed = [_describe(mounts.unpack(each), each.file) for each in call.catalog.every(InstalledPack)]
    return {"packs": [_describe(mounts.starter_pack(), None), *installed]}


def pack_export(call: Call, *, name: str) -> Reply:
    installed = next((each for each in call.catalog.every(InstalledPack) if each.name == name), None)
    if installed is None and name != STARTER:
        raise _not_installed(name)
    pack = mounts.unpack(installed) if installed else mounts.starter_pack()
    facts = [{"text": fact.text, "source": fact.source, "tags": fact.tags} for fact in pack.facts]
    return {"facts": facts, "file": installed and installed.file}


def _describe(pack: Pack, file: bytes | None) -> Reply:
    return {
        "name": pack.name,
        "version": pack.version,
        "namespace": PACKS + pack.name,
        "records": len(pack.facts),
        "signer": pack_format.signer(file) if file else None,
    }


def _require_free_name(name: str) -> None:
    if name == STARTER:
        raise InvalidInput(f"name: `{STARTER}` is the bundled pack's")


def _require_no_credentials(pack: Pack) -> None:
    """A signed fact cannot be rewritten to hold a reference, so it is refused."""
    for number, fact in enumerate(pack.facts, 1):
        if credentials.find("\n".join((fact.text, fact.source, *fact.tags))):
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
