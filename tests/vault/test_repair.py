import random
import shutil
from contextlib import closing

import pytest

from compartmentd.errors import VaultDamaged
from compartmentd.memory.access import Access, Identity
from compartmentd.memory.types import Memory
from compartmentd.settings import Config
from compartmentd.vault import cipher
from compartmentd.vault.container import EVERY_RECORD, Container
from compartmentd.vault.keys import Role
from replicas import flip, put_back, sql

PAGE = 4096


@pytest.fixture(scope="module")
def filled(blank):
    """Enough for trees of several pages, and a record that overflows its page."""
    replica = blank.copy()
    for batch in range(4):
        items = [{"text": f"Crate {batch}-{number} is sealed"} for number in range(50)]
        replica.call("import_records", items=items, source="test")
    replica.remember("A long note. " * 700, raw=True)
    return replica


def named(problems, field):
    return {each for problem in problems for each in getattr(problem, field)}


@pytest.mark.parametrize("table", ["keys", "records"])
def test_a_flipped_record_is_named_and_all_others_are_recovered(filled, table):
    vault = filled.copy()
    held = vault.values()
    flip(vault.path, table, 7)
    damaged_file, lost = vault.path.read_bytes(), list(held)[6]
    assert (named(vault.problems(), "rows"), named(vault.problems(), "ids")) == ({7}, {lost})
    recovered, losses = vault.recover()
    assert (losses["lost"], losses["access_closed"]) == (1, False)
    assert recovered.values() == {each: held[each] for each in held if each != lost}
    assert (recovered.problems(), vault.path.read_bytes()) == ([], damaged_file)
    recovered.merge(filled)
    assert recovered.content() == filled.content()


@pytest.mark.parametrize(("table", "row"), [("header", 1), ("spare", 2), ("head", 1), ("audit", 2), ("audit", 6)])
def test_other_damage_is_named_and_costs_no_record(filled, table, row):
    vault = filled.copy()
    flip(vault.path, table, row)
    assert [problem.part for problem in vault.problems()] == [table.replace("spare", "header")]
    recovered, losses = vault.recover()
    assert (recovered.content(), losses["lost"]) == (filled.content(), 0)
    recovered.merge(filled)
    assert recovered.content() == filled.content()


@pytest.mark.parametrize("page", [0, 2, 3, 4, 5])
def test_a_destroyed_schema_head_or_tree_root_costs_no_record(filled, page):
    vault = filled.copy()
    with vault.path.open("r+b") as file:
        file.seek(page * PAGE)
        file.write(random.Random(page).randbytes(PAGE))
    with vault.verified() as (_, fault):
        assert fault
    assert vault.recover()[0].content() == filled.content()


@pytest.mark.parametrize("kept", [0.97, 0.8, 0.4])
def test_what_a_cut_tail_takes_is_counted_exactly(filled, kept):
    vault = filled.copy()
    whole = vault.path.read_bytes()
    vault.path.write_bytes(whole[: int(len(whole) * kept)])
    recovered, losses = vault.recover()
    assert recovered.content().items() <= filled.content().items()
    assert len(recovered.values()) + losses["lost"] == len(filled.values())
    assert len(recovered.values()) > len(filled.values()) * kept / 3


def test_a_cut_within_a_long_value_is_damage_and_no_fault_of_the_disk(filled):
    vault = filled.copy()
    vault.remember("Another long note. " * 3000, raw=True)
    vault.path.write_bytes(vault.path.read_bytes()[: -PAGE + 100])
    with closing(Container(vault.path)) as container:
        for read in (container.check_pages, lambda: list(container.rows(EVERY_RECORD))):
            with pytest.raises(VaultDamaged, match="cut short"):
                read()


@pytest.mark.parametrize("change", ["shred", "supersede"])
def test_an_old_row_put_back_is_named_and_not_resurrected(vault, change):
    old = vault.remember("The gate code is 1111")
    earlier = vault.copy()
    if change == "shred":
        vault.call("forget", record_id=old, shred=True)
    else:
        vault.remember("The gate code is 2222", supersedes=[old])
    put_back(vault.path, earlier.path, 1)
    assert (named(vault.problems(), "rows"), named(vault.problems(), "ids")) == ({1}, {old})
    recovered, _ = vault.recover()
    assert old not in recovered.values()
    recovered.merge(earlier)
    assert all(each.superseded_by for each in recovered.values(Memory).values() if each.id == old)


def test_a_lost_tombstone_is_named_and_written_again(vault):
    memory = vault.remember("The gate code is 1111")
    earlier = vault.copy()
    vault.call("forget", record_id=memory)
    sql(vault.path, "DELETE FROM records")
    assert any("tombstones" in each.message and each.ids == (memory,) for each in vault.problems())
    recovered, losses = vault.recover()
    recovered.merge(earlier)
    assert (recovered.values(), losses["lost"]) == ({}, 0)


@pytest.mark.parametrize("also", [None, ("audit", 2), ("head", 1)])
def test_a_lost_grant_closes_access(vault, also):
    vault.call("grant", caller="cursor", namespace="main", level="ro")
    vault.remember("Pay is reviewed in May", namespace="hr")
    flip(vault.path, "records", 1)
    if also:
        flip(vault.path, *also)
    recovered, losses = vault.recover()
    assert losses["access_closed"]
    assert not Access(Identity(caller="cursor"), recovered.store.catalog.grants, Config()).can_read("hr")


def test_a_lost_memory_leaves_the_grants_alone(vault):
    vault.call("grant", caller="cursor", namespace="*", level="rw")
    vault.remember("Pay is reviewed in May")
    flip(vault.path, "records", 2)
    recovered, losses = vault.recover()
    assert (losses["access_closed"], list(recovered.store.catalog.grants)) == (False, ["cursor"])


def test_after_a_shred_no_key_in_the_file_opens_the_text(filled, tmp_path):
    vault = filled.copy()
    items = [{"text": f"Pallet {number} is wrapped"} for number in range(150)]
    vault.call("import_records", items=items, source="test")
    doomed = dict(list(enumerate(vault.values(), 1))[::9])
    for memory in doomed.values():  # a second version, and a relation, of each
        vault.remember(vault.values()[memory].text, tags=["again"], raw=True)
    before = shutil.copy(vault.path, tmp_path / "before")
    earlier_keys = [box for row, box in sql(filled.path, "SELECT * FROM keys") if row in doomed]
    earlier_keys += [box for row, box in sql(before, "SELECT * FROM keys") if row in doomed]
    assert all(key in before.read_bytes() for key in earlier_keys[-len(doomed) :])
    for memory in doomed.values():
        vault.call("forget", record_id=memory, shred=True)

    raw = vault.path.read_bytes()
    assert not [key for key in earlier_keys if key[24:56] in raw]
    bodies = dict(sql(before, "SELECT row, box FROM records"))
    for row, wrapped in sql(vault.path, "SELECT * FROM keys"):
        if row in doomed:
            key = cipher.unwrap(vault.keys.record_keys, wrapped, vault.keys.context(Role.KEY, row))
            with pytest.raises(cipher.Inauthentic):
                cipher.unseal(key, bodies[row], vault.keys.context(Role.BODY, row))
    assert [path.name for path in vault.path.parent.glob(f"{vault.path.name}*")] == [vault.path.name]


def test_a_survey_reads_a_nameless_snapshot_and_holds_up_no_write(filled):
    vault = filled.copy()
    with vault.verified() as (verification, _):
        vault.remember("Stored in the middle")
        assert not list(vault.path.parent.glob("*.draft*"))
        assert verification.finish().damage() == []
    assert verification.kinds.total() == len(vault.values()) - 1
