"""Damage copies of a vault. Each damage must be reported or change nothing that is read, and none may mislead."""

import faulthandler
import sqlite3
from collections import Counter
from contextlib import closing
from pathlib import Path
from random import Random

from tests.campaign.examiners import Commands, InProcess, Reading
from tests.campaign.rig import Rig

HANG_SECONDS = 300
PAGE = 4096
TABLES = ("header", "spare", "head", *("keys", "records", "audit") * 4)


def flip_a_bit(path: Path, random: Random) -> None:
    """Half of them hit the start of a page, where SQLite keeps its structure, since most other bytes are boxes."""
    content = bytearray(path.read_bytes())
    at = random.randrange(len(content))
    if random.random() < 0.5:
        at = at - at % PAGE + random.randrange(128 if at < PAGE else 24)
    content[at] ^= 1 << random.randrange(8)
    path.write_bytes(content)


def truncate(path: Path, random: Random) -> None:
    content = path.read_bytes()
    size = random.randrange(len(content))
    path.write_bytes(content[: random.choice((size, size - size % PAGE, len(content) - 1 - size % PAGE))])


def swap_rows(path: Path, random: Random) -> None:
    """Two rows of one table, or two records along with their keys."""
    tables = random.choice((["keys"], ["records"], ["audit"], ["keys", "records"]))
    with closing(sqlite3.connect(path)) as file, file:
        one, other = random.sample(_rows(file, tables[0]), 2)
        for table in tables:
            for old, new in ((one, 0), (other, one), (0, other)):
                file.execute(f"UPDATE {table} SET row = ? WHERE row = ?", (new, old))


def delete_a_row(path: Path, random: Random) -> None:
    """Often the last, which leaves no gap; and sometimes a record along with its key."""
    tables = ["keys", "records"] if random.random() < 0.2 else [random.choice(TABLES)]
    with closing(sqlite3.connect(path)) as file, file:
        rows = _rows(file, tables[0])
        row = rows[-1] if random.random() < 0.25 else random.choice(rows)
        for table in tables:
            file.execute(f"DELETE FROM {table} WHERE row = ?", (row,))


DAMAGES = (flip_a_bit, truncate, flip_a_bit, swap_rows, flip_a_bit, delete_a_row)


def run(count: int, seed: int, through_commands: bool = False) -> Counter[str]:
    outcomes = Counter()
    with Rig(Random(seed)) as rig:
        _fill(rig)
        whole = rig.vault.read_bytes()
        examiner = (Commands if through_commands else InProcess)(rig)
        truth = examiner.read(rig.vault)
        assert truth.records and not truth.warned and examiner.verify(rig.vault)
        for trial in range(count):
            damage = DAMAGES[trial % len(DAMAGES)]
            rig.vault.write_bytes(whole)
            damage(rig.vault, Random(f"{seed} {trial}"))
            faulthandler.dump_traceback_later(HANG_SECONDS, exit=True, file=2)
            try:
                outcomes[f"{damage.__name__}: {_judge(examiner, rig.vault, truth)}"] += 1
            except BaseException as failure:
                failure.add_note(f"in trial {trial}, {damage.__name__}")
                raise
            finally:
                faulthandler.cancel_dump_traceback_later()
        rig.check_log()
    return outcomes


def _fill(rig: Rig) -> None:
    """History, tombstones, relations, and a record that spans several pages."""
    rig.create(12)
    for _ in range(3):
        old = rig.take(rig.storing(rig.state))["id"]
        new = rig.call("store", text=rig.invent(), source="campaign", supersedes=[old])["id"]
        rig.call("link", subject=rig.invent(), predicate="follows", object=rig.invent(), src_id=new)
        rig.call("forget", record_id=rig.call("store", text=rig.invent(), source="campaign")["id"], shred=True)
    rig.call("store", text=" ".join(rig.invent() for _ in range(120)), source="campaign", raw=True)
    rig.kill()


def _judge(examiner: InProcess | Commands, vault: Path, truth: Reading) -> str:
    damaged = vault.read_bytes()
    passed = examiner.verify(vault)
    recovered = examiner.recover(vault, vault.with_name("recovered.vault"))
    assert vault.read_bytes() == damaged, "the original was changed"
    if recovered:
        saved, lost, certain = recovered
        assert not saved.warned and saved.records.items() <= truth.records.items(), "a wrong record was recovered"
        missing = len(truth.records) - len(saved.records)
        assert lost >= missing or not certain, f"{missing} records are missing, and {lost} were reported"
    read = examiner.read(vault)
    if read:
        assert read.records.items() <= truth.records.items(), "a wrong record was read"
        assert read.records == truth.records or read.warned, "records are missing with no warning"
    if passed:
        assert read == truth, "`verify` passed a vault that does not read whole"
        return "harmless"
    if recovered is None:
        return "reported, nothing recovered"
    return "reported, all recovered" if saved.records == truth.records else "reported, the rest recovered"


def _rows(file: sqlite3.Connection, table: str) -> list[int]:
    return [row for (row,) in file.execute(f"SELECT row FROM {table} ORDER BY row")]
