"""Building, installing and removing packs."""

from compartmentd import scanner
from compartmentd.errors import BadPack, InvalidInput, NotFound
from compartmentd.handlers.request import handles
from compartmentd.memory import packs
from compartmentd.memory.call import Call
from compartmentd.memory.packs import STARTER, Pack
from compartmentd.memory.transaction import Transaction
from compartmentd.memory.types import PACKS, InstalledPack, clean_tags
from compartmentd.protocol.operations.packs import (
    MAX_PACK,
    BuildPack,
    BuiltPack,
    ExportedPack,
    ExportPack,
    InstallPack,
    ListedPack,
    ListPacks,
    Packs,
    RemovedPack,
    RemovePack,
)


@handles(BuildPack)
def build_pack(call: Call, given: BuildPack) -> BuiltPack:
    _require_free_name(given.name)
    rows = [(fact.text, fact.source or given.name, clean_tags(fact.tags)) for fact in given.facts]
    body = packs.build_pack(given.name, given.version, rows, call.catalog.featurizer)
    file = packs.sign_pack(body, given.signing_key)
    if len(file) > MAX_PACK:
        raise InvalidInput(f"facts: the pack would be {len(file):,} bytes; the limit is {MAX_PACK:,}")
    pack = packs.decode_pack(body)
    _require_no_credentials(pack)
    return BuiltPack(**vars(_describe(pack, file)), file=file)


@handles(InstallPack)
def install_pack(call: Call, given: InstallPack) -> ListedPack:
    pack = given.pack
    opened = packs.verify_pack(pack, {key.strip().lower() for key in given.trusted_keys})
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


@handles(RemovePack)
def remove_pack(call: Call, given: RemovePack) -> RemovedPack:
    name = given.name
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
    return RemovedPack(name=name, removed=True)


@handles(ListPacks)
def list_packs(call: Call, _: ListPacks) -> Packs:
    installed = [_describe(packs.unpack(each), each.file) for each in call.catalog.every(InstalledPack)]
    return Packs(packs=[_describe(packs.starter_pack(), None), *installed])


@handles(ExportPack)
def export_pack(call: Call, given: ExportPack) -> ExportedPack:
    name = given.name
    installed = next((each for each in call.catalog.every(InstalledPack) if each.name == name), None)
    if installed is None and name != STARTER:
        raise _not_installed(name)
    pack = packs.unpack(installed) if installed else packs.starter_pack()
    facts: list[dict[str, object]] = [
        {"text": fact.text, "source": fact.source, "tags": fact.tags} for fact in pack.facts
    ]
    return ExportedPack(facts=facts, file=installed.file if installed else None)


def _describe(pack: Pack, file: bytes | None) -> ListedPack:
    signer = packs.signer_of(file) if file else None
    return ListedPack(
        name=pack.name, version=pack.version, namespace=PACKS + pack.name, records=len(pack.facts), signer=signer
    )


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
