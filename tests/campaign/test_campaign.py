"""A quick, seeded slice of each part of the campaign. Its checks are assertions, so each run must also do its work."""

import shutil
import sys
from random import Random

import pytest

from compartmentd.vault.head import Tally
from compartmentd.vault.repair.verify import Verification
from tests.campaign import damage, faults, full_disk, kills
from tests.campaign.parsers import PARSERS


@pytest.mark.parametrize("operation", kills.OPERATIONS)
def test_a_kill_loses_nothing_that_was_acknowledged(operation):
    outcomes = kills.run(count=1, seed=1, only=[operation], warm=sys.platform == "linux" and operation != "store")
    assert outcomes[f"{operation}: kills"] == 1


def test_damage_is_reported_or_changes_nothing():
    outcomes = damage.run(count=48, seed=1)
    assert {outcome.partition(":")[0] for outcome in outcomes} == {each.__name__ for each in damage.DAMAGES}


def test_the_campaign_notices_damage_that_the_vault_does_not(monkeypatch):
    monkeypatch.setattr(Tally, "matches", lambda *_: True)
    monkeypatch.setattr(Verification, "_record_damage", lambda _: ())
    with pytest.raises(AssertionError, match=r"no warning|does not read whole"):
        damage.run(count=48, seed=1)


@pytest.mark.skipif(sys.platform != "linux" or not shutil.which("cc"), reason="needs LD_PRELOAD and a C compiler")
@pytest.mark.parametrize(("operation", "stride"), [("store", 1), ("rekey", 30)])
def test_the_data_is_whole_after_a_failed_write_or_sync(operation, stride):
    outcomes = faults.run(seed=1, only=[operation], stride=stride)
    assert outcomes[f"{operation}: refused"]


def test_on_a_full_disk_writes_fail_cleanly_and_search_works():
    try:
        outcomes = full_disk.run(seed=1, free_pages=(0,))
    except full_disk.CannotMount:
        pytest.skip("needs the right to mount a tmpfs")
    assert outcomes["store: refused"] and all(outcome.endswith("refused") for outcome in outcomes)


@pytest.mark.parametrize("name", PARSERS)
def test_a_parser_takes_or_cleanly_refuses_mutated_input(name):
    parser, random = PARSERS[name], Random(1)
    seeds = parser.seeds()
    for _ in range(300):
        parser.feed(parser.mutate(random.choice(seeds), random))
