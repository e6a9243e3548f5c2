"""What this release does with a vault that a later one wrote."""

import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from harness import PASSPHRASE
from tests.vault.format.later_release import LaterRelease
from tests.vault.format.reader import Reader

NEW = {"from_later": {"nested": [1, b"\x00", None]}}
NEW_KIND, NEW_ID = 77, "ab" * 16


@pytest.fixture
def later(empty_home):
    empty_home.vault.parent.mkdir()
    shutil.copy(Path(__file__).with_name("samples") / "plain.vault", empty_home.vault)
    return LaterRelease(empty_home.vault, PASSPHRASE)


def test_unknown_fields_and_kinds_survive_an_update_and_a_rekey(empty_home, later):
    home, text = empty_home, "Lantern is hosted on Fly.io"
    memory = next(record for record in later.records.values() if record.value.get("text") == text)
    later.put(memory.kind, memory.id, memory.value | NEW)
    later.put(NEW_KIND, NEW_ID, NEW, **NEW)
    entry = later.head["tip"]
    later.head |= NEW
    later.header |= NEW
    later.save()

    def check(passphrase):
        reader = Reader(home.vault, passphrase)
        records = {record.id: record for record in reader.records.values()}
        stamps = {"raised": records[memory.id].value["raised"]}
        assert records[memory.id].value == memory.value | NEW | {"tags": ["ops", "new"]} | stamps
        assert (records[NEW_ID].kind, records[NEW_ID].value) == (NEW_KIND, NEW)
        assert all(NEW.items() <= each.items() for each in (reader.head, reader.header, reader.audit[entry]))
        assert home.json("verify")["ok"]

    home.unlock()
    assert home.json("store", text, "--source", "sample", "--tag", "new")["id"] == memory.id
    check(PASSPHRASE)
    home.run("rekey", "--passphrase-stdin", "--new-passphrase-stdin", stdin=f"{PASSPHRASE}\nanother long phrase\n")
    check("another long phrase")


def refusal(home, status):
    before = home.vault.read_bytes()
    message = home.unlock(status=status).stderr
    assert home.vault.read_bytes() == before
    return message


def test_an_unknown_required_feature_is_refused_by_name(empty_home, later):
    later.head["requires"] = ["shared-namespaces"]
    later.save()
    assert "shared-namespaces" in refusal(empty_home, 9)


def test_a_later_format_is_refused_by_name(empty_home, later):
    later.header |= {"format": 2, "keyslots": "laid out otherwise"}
    later.save()
    assert "format 2" in refusal(empty_home, 9)


@pytest.mark.parametrize(
    "definition",
    [
        "TABLE stowaway (box)",
        "VIEW stowaway AS SELECT * FROM keys",
        "INDEX stowaway ON keys (box)",
        "TRIGGER stowaway AFTER UPDATE ON keys BEGIN INSERT INTO spare (box) VALUES (old.box); END",
    ],
    ids=lambda definition: definition.split()[0],
)
def test_an_extra_schema_object_is_refused_by_name(empty_home, later, definition):
    with closing(sqlite3.connect(empty_home.vault)) as file:
        file.execute(f"CREATE {definition}")
    assert "stowaway" in refusal(empty_home, 8)
