"""Every stored field travels through an export and an import."""

import msgspec
import pytest

from compartmentd.memory import items
from compartmentd.memory.access import Identity
from compartmentd.memory.call import Call
from compartmentd.memory.types import LOCAL_FIELDS, Memory, Relation
from compartmentd.protocol.operations.memories import WholeMemory
from compartmentd.settings import Config

ID, OTHER, THEN = "a" * 32, "b" * 32, 1_700_000_000.25
# A field that is not named here gets a value by its type, so a new one is tested as soon as it is declared.
BY_NAME = {"id": ID, "discovered": "2020-02-03", "expires": "2999-01-01", "kind": "opinion", "importance": 0.9}
BY_NAME |= {"projects": ("0123456789abcdef/shop",), "scope": "project"}
BY_TYPE = {str: OTHER, str | None: OTHER, float: THEN, float | None: THEN, bool: True, tuple[str, ...]: (OTHER,)}


def round_trip(vault, value):
    call = Call(vault.store, Config(), Identity(agent=False), bytes(16))
    return items.from_item(call, "c" * 32, msgspec.json.decode(msgspec.json.encode(items.as_item(value))), None, "t")


@pytest.mark.parametrize("stored", [Memory, Relation])
def test_no_stored_field_is_dropped(vault, stored):
    fields = [field for field in msgspec.structs.fields(stored) if field.name not in LOCAL_FIELDS]
    value = stored(**{field.name: BY_NAME.get(field.name) or BY_TYPE[field.type] for field in fields})
    assert all(getattr(value, field.name) != field.default for field in fields)
    assert round_trip(vault, value) == value


def test_get_shows_only_fields_that_are_stored():
    assert WholeMemory.annotations.keys() - set(Memory.__struct_fields__) == {
        "note",
        "warning",
        "truncated",
        "title",
        "conflicts_with",
        "project",
    }
