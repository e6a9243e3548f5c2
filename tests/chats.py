"""Invented conversations, in the shapes that ChatGPT, Claude, Claude Code and Codex write."""

import json
import uuid
import zipfile
from datetime import UTC, datetime

NOON = datetime(2026, 3, 14, 12, tzinfo=UTC).timestamp()


def uid(*seeds):
    return str(uuid.uuid5(uuid.NAMESPACE_OID, repr(seeds)))


def iso(seconds):
    return datetime.fromtimestamp(NOON + seconds, UTC).isoformat().replace("+00:00", "Z")


def gpt_message(role, *parts, content=None, **more):
    content = content or {"content_type": "text", "parts": list(parts)}
    return {"author": {"role": role, "name": None}, "content": content, "metadata": {}, "recipient": "all"} | more


def gpt_chat(title, *messages, start=0):
    """A text is the person's or the assistant's by its place."""
    mapping, parent = {"root": {"id": "root", "message": None, "parent": None}}, "root"
    for place, message in enumerate(messages):
        if isinstance(message, str):
            message = gpt_message(("user", "assistant")[place % 2], message)
        key = uid(title, place)
        message = {"id": key, "create_time": NOON + start + place} | message
        mapping[key], parent = {"id": key, "message": message, "parent": parent}, key
    return {"title": title, "create_time": NOON + start, "mapping": mapping, "current_node": parent, "id": uid(title)}


def claude_message(name, parent, sender, *blocks, at=0):
    content = [{"type": "text", "text": block} if isinstance(block, str) else block for block in blocks]
    message = {"uuid": uid(name), "text": "FLATTENED", "content": content, "sender": sender, "created_at": iso(at)}
    return message | {"parent_message_uuid": uid(parent), "attachments": [{"extracted_content": "ATTACHED"}]}


def code_entry(name, parent, kind, content=None, session="first", **more):
    entry = {"parentUuid": parent and uid(parent), "type": kind, "uuid": uid(name), "timestamp": iso(0)}
    message = {"message": {"role": kind, "content": content}} if content else {}
    return entry | message | {"cwd": "/gone/lantern", "sessionId": uid(session)} | more


def codex_lines(thread, *payloads, first=0, **meta):
    head = {"type": "session_meta", "payload": {"id": uid(thread), "cwd": "C:\\work\\garden", "source": "cli"} | meta}
    lines = [head, *({"type": "response_item" if "role" in p else "event_msg", "payload": p} for p in payloads)]
    return [line | {"timestamp": iso(at), "ordinal": at} for at, line in enumerate(lines, first)]


def codex_item(kind, text):
    block = {"type": "text" if kind == "UserMessage" else "Text", "text": text}
    return {"type": "item_completed", "item": {"type": kind, "content": [block]}}


def save(path, value):
    path.parent.mkdir(parents=True, exist_ok=True)
    if path.suffix == ".zip":
        with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
            for name, content in value.items():
                archive.writestr(name, content if isinstance(content, bytes) else json.dumps(content))
    else:
        path.write_text("".join(json.dumps(each) + "\n" for each in (value if path.suffix == ".jsonl" else [value])))
    return path
