"""Every release must open the frozen samples, and so must a reader that knows only the format's page."""

import json
import shutil
import sqlite3
import zlib
from contextlib import closing
from pathlib import Path

import msgpack
import pytest

from harness import PASSPHRASE
from tests.vault.format.reader import KINDS, Reader, Refused, WrongCredential

FOLDER = Path(__file__).with_name("samples")
CREDENTIALS = {"plain": (PASSPHRASE, None), "keyfile": ("five cafés by the 河", FOLDER / "keyfile.bin")}
CREDENTIALS["conversations"] = CREDENTIALS["plain"]


def expected(name):
    return json.loads((FOLDER / f"{name}.json").read_bytes())


def values(name, kind):
    return {key: each["value"] for key, each in expected(name)["records"].items() if each["kind"] == kind}


@pytest.mark.parametrize("name", CREDENTIALS)
def test_the_reader_opens_a_sample_whole(name):
    reader = Reader(FOLDER / f"{name}.vault", *CREDENTIALS[name])
    assert reader.content() == expected(name)["records"]
    assert [entry["action"] for entry in reader.audit.values()] == expected(name)["actions"]


def test_the_samples_have_every_kind_of_record_and_a_merge():
    assert all(values("plain", kind) or values("conversations", kind) for kind in KINDS)
    assert any(len(entry["parents"]) == 2 for entry in Reader(FOLDER / "plain.vault", PASSPHRASE).audit.values())


def test_the_passphrase_alone_does_not_open_the_keyfile_sample():
    with pytest.raises(WrongCredential):
        Reader(FOLDER / "keyfile.vault", CREDENTIALS["keyfile"][0])


@pytest.mark.parametrize("table", ["keys", "records", "audit"])
def test_the_reader_notices_a_missing_row(table, tmp_path):
    copy = shutil.copy(FOLDER / "plain.vault", tmp_path)
    with closing(sqlite3.connect(copy)) as file, file:
        file.execute(f"DELETE FROM {table} WHERE row = 3")
    with pytest.raises(Refused, match="do not add up"):
        Reader(copy, PASSPHRASE)


@pytest.mark.parametrize("name", CREDENTIALS)
def test_the_daemon_opens_a_sample_whole(name, empty_home):
    home, (passphrase, keyfile) = empty_home, CREDENTIALS[name]
    home.vault.parent.mkdir()
    shutil.copy(FOLDER / f"{name}.vault", home.vault)
    home.unlock(*(["--keyfile", keyfile] if keyfile else []), passphrase=passphrase)
    with home.client() as client:
        verdict = client.call("verify")
        assert verdict["ok"] and bool(verdict["signer"]) == (name == "keyfile")
        assert verdict["records"] == len(expected(name)["records"])
        assert verdict["tombstones"] == len(values(name, "tombstone"))
        for record_id, memory in values(name, "memory").items():
            assert memory.items() <= client.call("get", record_id=record_id).items()
            found = [hit["id"] for hit in client.call("search", query=memory["text"], top_k=3)["results"]]
            assert (record_id in found) == ("superseded_by" not in memory)
        for record_id, conversation in values(name, "conversation").items():
            transcript = client.call("get", record_id=record_id)["text"]
            for *_, speaker, text in msgpack.unpackb(zlib.decompress(bytes.fromhex(conversation["turns"]))):
                assert f"{speaker}: {text}" in transcript
                assert (
                    client.call("search", query=text, namespace="@conversations", top_k=1)["results"][0]["text"] == text
                )
        relations = {each["id"]: each["object"] for each in client.call("relations")["relations"]}
        assert relations == {key: each["object"] for key, each in values(name, "relation").items()}
        for secret in values(name, "secret").values():
            assert home.run("secrets", "get", secret["name"]).stdout.strip() == secret["value"]
        for grant in values(name, "grant").values():
            assert grant["caller"] in json.dumps(client.call("grants"))
        packs = {pack["name"] for pack in client.call("pack_list")["packs"]}
        assert packs == {"starter", *(pack["name"] for pack in values(name, "pack").values())}
