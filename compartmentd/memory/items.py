"""A memory or a relation as an item of an export or an import. Its fields follow from those that are stored."""

import re
from functools import cache
from hashlib import sha256
from typing import Any

import msgspec
from msgspec.structs import replace

from compartmentd.errors import InvalidInput
from compartmentd.memory import times
from compartmentd.memory.call import Call
from compartmentd.memory.placing import MAX_SUPERSEDES, new_memory
from compartmentd.memory.projects import is_label
from compartmentd.memory.relations import new_relation
from compartmentd.memory.scopes import MAX_PROJECTS
from compartmentd.memory.types import FREE_TEXT, LOCAL_FIELDS, PACKS, Memory, Relation, Value
from compartmentd.protocol import validation
from compartmentd.protocol.declare import Arguments, Moment, Param
from compartmentd.protocol.operations.memories import Fact
from compartmentd.protocol.operations.relations import Link
from compartmentd.protocol.params import CALLER, EVERYWHERE, PATH, PROJECT, SOURCE
from compartmentd.scanner.references import CAPTURED, SCHEME

_IDS = ("id", "superseded_by", "src_id")
_INSTANTS = ("created", "expires_at", "affirmed", "superseded_at")
_IMPORT_LIMITS = {
    param.name: param
    for param in (
        *(Param(low=1, high=200).of_field(name, str) for name in ("id", "superseded_by")),
        *(Param().of_field(name, Moment) for name in _INSTANTS),
        Param(default=(), high=MAX_SUPERSEDES, item_high=64).of_field("supersedes", tuple[str, ...]),
        Param(default=(), high=MAX_PROJECTS, item_high=400).of_field("projects", tuple[str, ...]),
        SOURCE.but(low=0).of_field("source", str),
        CALLER.of_field("author", str),
        PATH.of_field("origin", str),
    )
}


def own_id(foreign: str) -> str:
    """An id of ours as it is; another system's, mapped the same way every time."""
    compact = foreign.lower().replace("-", "")
    return compact if re.fullmatch("[0-9a-f]{32}", compact) else sha256(foreign.encode()).hexdigest()[:32]


def _params_of(stored: type[Value], given_as: type[Arguments]) -> tuple[Param, ...]:
    """An item's fields are the stored ones. Most have the limits of the tool's argument of that name."""
    limits = {param.name: param for param in given_as.params} | _IMPORT_LIMITS
    return tuple(
        limits.get(field.name) or Param().of_field(field.name, field.type)
        for field in msgspec.structs.fields(stored)
        if field.name not in LOCAL_FIELDS
    )


IMPORTED_MEMORY, IMPORTED_RELATION = _params_of(Memory, Fact), _params_of(Relation, Link)


def as_item(value: Memory | Relation) -> dict[str, Any]:
    """What `from_item` reads. It has the namespace even if that is `main`, which need not be the importer's default."""
    fields: dict[str, Any] = msgspec.to_builtins(value) | {"namespace": value.namespace}
    return {name: fields[name] for name in value.__struct_fields__ if name in fields and name not in LOCAL_FIELDS}


def from_item(call: Call, new_id: str, item: object, namespace: str | None, source: str) -> Memory | Relation:
    """`namespace` overrides the item's own, and `source` stands in for a missing one."""
    if not isinstance(item, dict):
        raise InvalidInput('expected an object such as {"text": "..."}')
    is_relation = "predicate" in item and "text" not in item
    params = IMPORTED_RELATION if is_relation else IMPORTED_MEMORY
    # Other programs' files have more keys than ours, and empty text where they have no value.
    known = {p.name: item[p.name] for p in params if p.name in item and (p.required or item[p.name] != "")}
    fields = _checked(params, _with_our_projects(known))
    if fields["id"] and fields["author"]:  # an export: its floats are Unix seconds, though early ones look like dates
        exact = (*_INSTANTS, "valid_from", "valid_to")
        fields |= {name: times.Seconds(fields[name]) for name in exact if isinstance(fields.get(name), float)}
    is_pack_history = fields.get("superseded_by") and (fields["namespace"] or "").startswith(PACKS)
    namespace = fields["namespace"] if is_pack_history else call.target_namespace(namespace or fields["namespace"])
    fields |= {name: own_id(fields[name]) for name in _IDS if fields.get(name)}
    dated = fields["created"] is not None
    for name in filter(fields.__contains__, _INSTANTS):
        fields[name] = None if times.is_never(fields[name]) else times.start(name, fields[name], call.zone)
    created = fields.pop("created") or call.now

    # The id is never made from the text: its tombstone would outlive a shred, and confirm a guess.
    value: Memory | Relation
    if is_relation:
        taken: type[Arguments] = Link
        value = new_relation(call, new_id, Link.of(fields), namespace, fields["src_id"])
    else:
        taken = Fact
        fields |= {"source": fields["source"] or source, "supersedes": list(map(own_id, fields["supersedes"]))}
        if fields["discovered"] is None and dated:
            fields["discovered"] = times.Seconds(created)
        value = new_memory(call, new_id, Fact.of(fields), namespace)
    rest = {name: field for name, field in fields.items() if name not in taken.annotations and field is not None}
    return replace(value, created=created, **{name: _stored(field) for name, field in rest.items()})


def _with_our_projects(known: dict[str, Any]) -> dict[str, Any]:
    """Other programs have keys named `projects` and `scope` too, with values that mean nothing here."""
    projects, scope = known.pop("projects", None), known.pop("scope", None)
    if isinstance(projects, list | tuple) and (labels := sorted(set(filter(is_label, projects)))):
        known["projects"] = labels
    if scope == EVERYWHERE or (scope == PROJECT and "projects" in known):
        known["scope"] = scope
    return known


def _checked(params: tuple[Param, ...], known: dict[str, Any]) -> dict[str, Any]:
    """A reference counts as one character, since it may have made a text longer than its limit."""
    referring = {name: field for name, field in known.items() if isinstance(field, str | list) and SCHEME in str(field)}
    if not referring:
        return validation.check(params, known)
    validation.check(params, known | {name: _without_references(field) for name, field in referring.items()})
    return validation.check(_unlimited(params), known)


def _without_references(field: object) -> object:
    if isinstance(field, list):
        return [CAPTURED.sub("#", each) if isinstance(each, str) else each for each in field]
    return CAPTURED.sub("#", str(field))


@cache
def _unlimited(params: tuple[Param, ...]) -> tuple[Param, ...]:
    texts = {name for names in FREE_TEXT.values() for name in names}
    return tuple(param.but(high=None, item_high=None) if param.name in texts else param for param in params)


def _stored(field: object) -> object:
    return tuple(field) if isinstance(field, list) else field
