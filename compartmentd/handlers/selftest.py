"""Round trips through the cipher, the model, the index and the vault. They leave no trace."""

import os
from collections.abc import Callable

from compartmentd.errors import CompartmentError
from compartmentd.handlers.request import handles
from compartmentd.memory import types
from compartmentd.memory.call import Call
from compartmentd.memory.catalog import Catalog
from compartmentd.memory.transaction import random_id
from compartmentd.memory.types import Memory
from compartmentd.protocol.operations.selftest import FailedCheck, SelfTest, TestResults
from compartmentd.protocol.params import MAIN
from compartmentd.recall.entries import Options
from compartmentd.vault import cipher
from compartmentd.vault.records import Kind, Record

# Each question shares no word with its answer, so only a working model can pair them.
_MEANINGS = {
    "Which pet does she own?": "Her dog is called Biscuit",
    "When do we fly?": "The plane departs on Monday morning",
    "What food makes him ill?": "He has a severe peanut allergy",
}


class _Failed(CompartmentError):
    pass


@handles(SelfTest)
def selftest(call: Call, _: SelfTest) -> TestResults:
    failures = []
    for name, check in _CHECKS.items():
        try:
            check(call)
        except CompartmentError as error:
            failures.append(FailedCheck(check=name, error=error.message))
    return TestResults(passed=len(_CHECKS) - len(failures), failed=len(failures), failures=failures)


def _expect(holds: object, otherwise: str) -> None:
    if not holds:
        raise _Failed(otherwise)


def _check_cipher(_: Call) -> None:
    def opened(box: bytes, context: bytes) -> bytes | None:
        try:
            return cipher.unseal(key, box, context)
        except cipher.Inauthentic:
            return None

    key, plain = cipher.new_key(), os.urandom(100)
    box = cipher.seal(key, plain, b"here")
    _expect(plain not in box and opened(box, b"here") == plain, "a sealed value did not come back")
    _expect(opened(box[:-1] + bytes([box[-1] ^ 1]), b"here") is None, "an altered box was accepted")
    _expect(opened(box, b"there") is None, "a box was accepted in another place")


def _check_model(call: Call) -> None:
    catalog = _scratch_catalog(call, list(_MEANINGS.values()))
    for question, answer in _MEANINGS.items():
        _expect(_best(call, catalog, question) == answer, "the model did not match a question with its answer")


def _check_index(call: Call) -> None:
    word = "z" + os.urandom(6).hex()
    catalog = _scratch_catalog(call, [f"The build is {word}", "The build is green"])
    _expect(_best(call, catalog, word) == f"The build is {word}", "a stored word was not found")
    catalog.apply([Record(each.id, Kind.TOMBSTONE) for each in catalog.memories_at([0])])
    _expect(_best(call, catalog, word) == "The build is green", "a forgotten memory was still found")


def _check_vault(call: Call) -> None:
    record = _record(call, "A trial that is never committed")
    read_back = call.store.rehearse(record)
    _expect((read_back.id, read_back.value) == (record.id, record.value), "a record did not come back as written")


def _record(call: Call, text: str) -> Record:
    memory = Memory(created=call.now, author="selftest", text=text, source="selftest", discovered=str(call.today))
    return Record(random_id(), Kind.MEMORY, types.encode(memory), call.catalog.featurizer.describe(text))


def _scratch_catalog(call: Call, texts: list[str]) -> Catalog:
    catalog = Catalog(call.catalog.featurizer)
    catalog.apply([_record(call, text) for text in texts])
    return catalog


def _best(call: Call, catalog: Catalog, query: str) -> str | None:
    found = catalog.memories_at(
        hit.row for hit in catalog.index.search(query, call.filter([MAIN]), Options(top_k=1)).hits
    )
    return found[0].text if found else None


_CHECKS: dict[str, Callable[[Call], None]] = {
    "cipher": _check_cipher,
    "model": _check_model,
    "index": _check_index,
    "vault": _check_vault,
}
