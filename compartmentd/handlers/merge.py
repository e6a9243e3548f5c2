"""Merging another vault, or a copy of this one, into it."""

from compartmentd.errors import VaultDamaged
from compartmentd.handlers.request import Request, handles_request
from compartmentd.handlers.vault_file import VaultFile
from compartmentd.memory.merge.vaults import Merge
from compartmentd.protocol.operations.merge import Merged, MergeVault
from compartmentd.vault.repair import rescue
from compartmentd.vault.repair.salvage import sound
from compartmentd.vault.repair.verify import History
from compartmentd.vault.vault import Vault


@handles_request(MergeVault)
def merge(request: Request, given: MergeVault) -> Merged:
    file, store = VaultFile(request, given), request.call.store
    with file.still():
        store.vault.container.require_unchanged()
    with file.own_vault() as (own, fault):
        file.progress.expect(own.head.entries)
        history = History(own, file.progress)
    if fault or store.vault.damaged or not history.whole:
        raise VaultDamaged("this vault is damaged, so nothing was merged")
    merging = Merge(store, history, file.progress, dry_run=given.dry_run)
    try:
        with sound(file.other(given.path)) as container:
            merging.read(Vault(container, *file.open(container.headers().values())))
    except VaultDamaged as damage:
        hint = "nothing was merged; `compartment --vault OTHER recover NEW.vault` makes a copy that can be"
        raise VaultDamaged(f"the other vault cannot be merged: {damage.message}", hint) from None
    counts, changed = merging.finish(request.call.author)
    if not given.dry_run:
        rescue.discard(file.path, file.other(given.path))
    counted = {name: counts[name] for name, kind in Merged.annotations.items() if kind is int}
    return Merged(
        **counted, conflicts=merging.conflicts, withheld=merging.withheld, changed=changed, dry_run=given.dry_run
    )
