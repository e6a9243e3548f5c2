"""How the samples were made: `PYTHONPATH=tests python -m format.make_samples FOLDER`.

Those in samples/ are frozen, since every later release must open them. Add new ones beside them.
"""

import json
import shutil
import sys
from pathlib import Path

from harness import PASSPHRASE, Home
from tests.vault.format.reader import Reader

# With a ligature and a separate accent, which only NFKC makes the same as the test's spelling.
KEYFILE_PASSPHRASE = "\ufb01ve cafe\u0301s by the 河"


def store(home, text, *flags):
    return home.json("store", text, "--source", "sample", *flags)["id"]


def make_plain(home):
    home.init()
    heroku = store(home, "Lantern is hosted on Heroku")
    fly = store(home, "Lantern is hosted on Fly.io", "--supersedes", heroku, "--tag", "ops", "--importance", "0.9")
    store(home, "周五把发票寄给林会计", "--namespace", "work", "--discovered", "2026-03-06")
    store(home, "Chị Hạnh chuyển đến Đà Nẵng", "--expires", "2999-12-31")
    store(home, "Маяк на острове закрыт зимой", "--quarantined")
    store(home, "أفضّل الشاي على القهوة", "--kind", "opinion")
    store(home, "The staging database is postgres://lantern:x7Kq2mVd9RtLw4Zp@db.example.com/app")
    doomed = store(home, "The gate code is 1111")
    home.run("forget", store(home, "The spare key is under the fern"))
    home.run("link", "Lantern", "runs on", "Fly.io", "--src", fly, "--from", "2026-01-01", "--to", "2026-12-31")
    home.run("secrets", "set", "boat-locker", stdin="41-07-23")
    home.confirmed("grant", "cursor", "work", "ro")
    (home.path / "ferries.jsonl").write_text('{"text": "The ferry to Orsay leaves at nine", "source": "timetable"}\n')
    home.run("pack", "install", "ferries.pack", "--trusted-key", home.json("pack", "build", "ferries.jsonl")["signer"])
    with Home() as laptop:
        laptop.vault.parent.mkdir()
        shutil.copy(home.vault, laptop.vault)
        laptop.unlock()
        store(laptop, "来週の歯医者は火曜日")
        laptop.run("forget", doomed, "--shred")
        store(home, "Mira fährt mit dem Rad zur Arbeit 🚲")
        home.run("merge", laptop.vault)
    home.run("search", "where is Lantern hosted")
    home.run("lock")


def make_keyfile(home, keyfile):
    home.confirmed("init", "--no-app", passphrase=KEYFILE_PASSPHRASE)
    store(home, "The kiln cools for two days")
    home.confirmed("2fa", "enable", "--keyfile", keyfile, passphrase=KEYFILE_PASSPHRASE)
    store(home, "Le four refroidit pendant la nuit")
    home.run("lock", "--sign")


def make_conversations(home):
    said = {"Ana": "The kiln's log is at postgres://kiln:x7Kq2mVd9RtLw4Zp@db.example.com/app", "林": "周五开窑"}
    turns = [{"speaker": name, "text": text, "created": "2026-03-06T09:30"} for name, text in said.items()]
    chats = [{"id": name, "title": name, "project": "pottery", "turns": turns} for name in ("Kiln", "Doomed")]
    (home.path / "chats.json").write_text(json.dumps(chats))
    home.init().run("import", "chats.json")
    home.run("forget", home.json("conversations", "Doomed")["results"][0]["id"])
    home.run("lock")


def freeze(home, out, passphrase, keyfile=None):
    with out.open("xb") as file:
        file.write(home.vault.read_bytes())
    reader = Reader(out, passphrase, keyfile)
    expected = {"actions": [entry["action"] for entry in reader.audit.values()], "records": reader.content()}
    out.with_suffix(".json").write_text(json.dumps(expected, ensure_ascii=False, indent=1) + "\n")


if __name__ == "__main__":
    folder = Path(sys.argv[1]).resolve()
    with Home() as home:
        make_plain(home)
        freeze(home, folder / "plain.vault", PASSPHRASE)
    with Home() as home:
        make_keyfile(home, folder / "keyfile.bin")
        freeze(home, folder / "keyfile.vault", KEYFILE_PASSPHRASE, folder / "keyfile.bin")
    with Home() as home:
        make_conversations(home)
        freeze(home, folder / "conversations.vault", PASSPHRASE)
