"""What an operation's declaration says is what the gate enforces."""

from contextlib import nullcontext

import pytest

from compartmentd.errors import Denied, VaultDamaged, VaultLocked
from compartmentd.memory.access import Identity
from compartmentd.memory.locks import Rank, RankedLock, require_none_held
from compartmentd.protocol.registry import OPERATIONS
from in_process import perform
from tests.campaign.parsers import examples

WITHOUT_A_KEY = """
    accept audit_log backup init lock message_to_sign recover reload restore sign status stop two_factor unlock verify
""".split()
KEYED = [declared for declared in OPERATIONS.values() if declared.needs_key]


def attempt(declared, path, store, who):
    return perform(path, store, declared.name, examples(declared.params)[-2], who)


def test_only_these_are_answered_while_locked():
    assert sorted(OPERATIONS.keys() - {declared.name for declared in KEYED}) == WITHOUT_A_KEY


@pytest.mark.parametrize("declared", KEYED, ids=lambda declared: declared.name)
def test_each_operation_meets_the_lock_the_grants_and_damage(vault, declared):
    with pytest.raises(VaultLocked):
        attempt(declared, vault.path, None, Identity(agent=False))
    vault.call("grant", caller="cursor", namespace="main", level="ro")
    vault.call("grant", caller="zed", namespace="*", level="rw")
    with pytest.raises(Denied):
        attempt(declared, vault.path, vault.store, Identity(caller="stranger", agent=False))
    vault.store.vault.settle(whole=False)
    with pytest.raises(VaultDamaged, match="grants cannot be trusted"):
        attempt(declared, vault.path, vault.store, Identity(caller="zed", agent=False))


@pytest.mark.parametrize(
    ("name", "arguments"), [("store", {"text": "A", "source": "t"}), ("rekey", {}), ("reindex", {})]
)
def test_an_operation_that_is_not_declared_to_write_cannot(vault, monkeypatch, name, arguments):
    before = vault.path.read_bytes()
    monkeypatch.setattr(OPERATIONS[name], "writes", False)
    with pytest.raises(AssertionError, match="not declared"):
        vault.call(name, **arguments)
    assert vault.path.read_bytes() == before


@pytest.mark.parametrize("first", Rank)
@pytest.mark.parametrize("second", Rank)
def test_a_lock_that_is_taken_out_of_order_fails_at_once(first, second):
    locks = {rank: RankedLock(rank) for rank in Rank}
    with locks[first]:
        with pytest.raises(RuntimeError) if second < first else nullcontext(), locks[second]:
            pass
        with pytest.raises(RuntimeError):
            require_none_held()
    require_none_held()
