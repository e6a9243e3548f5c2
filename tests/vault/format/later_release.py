"""Writes to a vault as a later release might, with the reader's primitives alone."""

import hashlib
import os
import sqlite3
from contextlib import closing

import msgpack

from tests.vault.format.reader import Reader, seal, wrap


class LaterRelease(Reader):
    def __init__(self, path, passphrase):
        super().__init__(path, passphrase)
        self._path = path

    def put(self, kind, record_id, value, **entry_fields):
        head, writer = self.head, os.urandom(4)
        rows = {record.id: row for row, record in self.records.items()}
        row, key, clock = rows.get(record_id, head["records"] + 1), os.urandom(32), head["clock"] + 1
        body = msgpack.packb([kind, bytes.fromhex(record_id), clock, writer, value])
        self.boxes["keys"][row] = wrap(self.subkey("record-keys"), key, self.ad(b"K", row))
        self.boxes["records"][row] = seal(key, body, self.ad(b"B", row))
        entry = {"parents": [head["tip"]], "clock": clock, "writer": writer, "time": 0.0, "caller": "user"}
        plain = msgpack.packb(entry | {"action": "later", "wrote": [bytes.fromhex(record_id)]} | entry_fields)
        row = len(self.boxes["audit"]) + 1
        self.boxes["audit"][row] = seal(self.subkey("audit"), plain, self.ad(b"A", row))
        head["tip"] = head["last_change"] = hashlib.sha256(plain).digest()
        head.update(clock=clock, records=len(self.boxes["keys"]), kinds=sorted({*head["kinds"], kind}))

    def save(self):
        """The header and the head too, as they now stand. Derived data is dropped."""
        body = msgpack.packb(self.header)
        self.boxes["header"][1] = self.boxes["spare"][2] = body + hashlib.sha256(body).digest()
        self.head["rows"], self.head["sum"] = self.tally()
        self.boxes["head"] = {1: seal(self.subkey("head"), msgpack.packb(self.head), self.ad(b"T", 1))}
        with closing(sqlite3.connect(self._path)) as file, file:
            for table, boxes in self.boxes.items():
                file.execute(f"DELETE FROM {table}")
                file.executemany(f"INSERT INTO {table} (row, box) VALUES (?, ?)", boxes.items())
