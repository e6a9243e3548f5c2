"""Other programs' records as the items of `import_records`. Each is recognised by its keys, never by a file's name."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import Any

from compartmentd.errors import InvalidInput

Record = dict[str, Any]

SKIPPED = object()  # stands for a record that is left out on purpose
MAX_TAG = 256
# The keys under which a document holds its records.
_LISTS = ("results", "memories", "records", "facts", "entities", "relations")
_DAYS = r"\d{4}-\d\d-\d\d(?:, until \d{4}-\d\d-\d\d)?\]"


def members(value: object) -> list[object] | None:
    """The records in an array or in an object that wraps some; None if the value is itself one record."""
    if isinstance(value, list):
        return [{"text": each} if isinstance(each, str) else each for each in value]
    if not isinstance(value, dict) or "text" in value:
        return None
    wrapper = _lowered(value)
    lists = [wrapper[key] for key in _LISTS if isinstance(wrapper.get(key), list)]
    if not lists or wrapper.keys() & {"text", "memory"}:
        return None
    return [member for each in lists for member in members(each) or ()]


def items(value: object) -> Iterator[object]:
    """What one record becomes. Anything unknown goes on as it is, for the daemon to judge."""
    if not isinstance(value, dict):
        yield value
        return
    record = _lowered(value)
    for key in ("id", "superseded_by", "src_id"):
        if type(record.get(key)) is int:
            record[key] = str(record[key])
    if isinstance(record.get("provenance"), dict):
        yield _from_incumbent(record)
    elif "text" in record or "predicate" in record:
        yield record
    elif "memory" in record:
        yield _from_mem0(record)
    elif "relationship" in record:
        target = record.get("target") or record.get("destination")
        yield {"subject": record.get("source"), "predicate": record["relationship"], "object": target}
    elif "relationtype" in record:
        yield {"subject": record.get("from"), "predicate": record["relationtype"], "object": record.get("to")}
    elif "observations" in record or "entitytype" in record:
        yield from _from_entity(record)
    else:
        yield record


def _lowered(record: Record) -> Record:
    lowered = {key.strip().lower(): value for key, value in record.items()}
    if len(lowered) < len(record):
        raise InvalidInput("two of its keys differ only in letter case or spacing")
    return lowered


def _from_incumbent(record: Record) -> object:
    """PyPI's `compartment` ends each text with its source and days."""
    provenance, text = _lowered(record["provenance"]), record.get("text")
    if provenance.get("host") == "seed" or record.get("pack"):
        return SKIPPED
    if isinstance(text, str):
        # Its own source is looked for first, since that may have brackets in it.
        start = text.rfind(f" [{record.get('source')}, ")
        exact = start > 0 and re.fullmatch(_DAYS, text[start + len(str(record.get("source"))) + 4 :].rstrip())
        record["text"] = text[:start] if exact else re.sub(rf" \[(?:[^\[\]]*, )?{_DAYS}\s*\Z", "", text)
    return record | {"author": provenance.get("agent")}


def _from_mem0(record: Record) -> Record:
    categories = record.get("categories")
    owners = [f"{role}:{record[role + '_id']}" for role in ("user", "agent") if record.get(role + "_id")]
    return {
        "id": record.get("id"),
        "text": record["memory"],
        "source": "mem0",
        "author": record.get("actor_id") or record.get("agent_id"),
        "created": record.get("created_at"),
        "discovered": record.get("updated_at") or record.get("created_at"),
        "expires": record.get("expiration_date"),
        "tags": [*(categories if isinstance(categories, list) else ()), *owners],
    }


def _from_entity(record: Record) -> Iterator[Record]:
    """An entity of the reference `server-memory`. Its observations seldom name it, and a memory must stand alone."""
    name, kind, observations = record.get("name"), record.get("entitytype"), record.get("observations") or []
    if not isinstance(name, str) or not name.strip():
        raise InvalidInput("name: an entity needs one")
    if not isinstance(observations, list) or not all(isinstance(each, str) for each in observations):
        raise InvalidInput("observations: expected a list of texts")
    shared = {"source": "server-memory", "tags": [each[:MAX_TAG] for each in (name, kind) if isinstance(each, str)]}
    texts = [each if each.startswith(name + " ") else f"{name}: {each}" for each in observations if each.strip()]
    for text in texts or [f"{name} ({kind})" if kind else name]:
        yield {"text": text} | shared
