"""Changing the passphrase, the keyfile and the keys."""

from contextlib import closing

from compartmentd.handlers.request import Request, handles_request
from compartmentd.protocol.operations.keys import GetTwoFactor, Rekey, Rekeyed, TwoFactor
from compartmentd.vault.container import Container
from compartmentd.vault.keyslots import Factors, Header
from compartmentd.vault.progress import Progress


@handles_request(Rekey)
def rekey(request: Request, given: Rekey) -> Rekeyed:
    store, passphrase = request.call.store, given.new_passphrase or given.passphrase
    factors = (Factors.of if given.drop_keyfile else request.state.factors)(passphrase, given.new_keyfile)
    action = "2fa enable" if given.new_keyfile else "2fa disable" if given.drop_keyfile else "rekey"
    store.rekey(request.call.author, action, factors, Progress(request.channel.progress))
    return Rekeyed(rekeyed=True, records=store.vault.head.records, keyfile=store.vault.header.needs_keyfile)


@handles_request(GetTwoFactor)
def two_factor(request: Request, _: GetTwoFactor) -> TwoFactor:
    if request.state.store:
        return TwoFactor(enabled=request.state.store.vault.header.needs_keyfile)
    with closing(Container(request.state.path)) as container:
        return TwoFactor(enabled=Header.decode(container.headers().values()).needs_keyfile)
