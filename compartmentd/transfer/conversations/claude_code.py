"""A transcript of Claude Code. Each entry names its parent, and going back in a session starts a branch."""

import re
from collections.abc import Iterable

from compartmentd.transfer.conversations.chats import (
    USER,
    Chat,
    Json,
    Said,
    as_object,
    as_text,
    branch,
    instant,
    project_of,
    spoken,
    text_blocks,
)

SOURCE, SPEAKER = "Claude Code", "Claude"
_NOT_SAID = ("isMeta", "isCompactSummary", "isVisibleInTranscriptOnly", "isApiErrorMessage", "toolUseResult")
_TITLES = ("customTitle", "aiTitle", "summary")  # the best first
# What the program itself puts into the person's messages.
_INSERTED = (
    "system-reminder|local-command-(?:caveat|stdout|stderr)|command-(?:name|message|args|contents)|"
    "bash-(?:input|stdout|stderr)|ide_(?:opened_file|selection|diagnostics)|task-notification|teammate-message|"
    "(?:user-prompt-submit|session-start)-hook|persisted-output|tick"
)
_COMMAND = re.compile(r"<command-name>([^<]*)</command-name>")
_INTERRUPTED = re.compile(r"\[Request interrupted by user[^]]*]")


def is_entry(entry: Json) -> bool:
    is_message = entry.get("type") in ("user", "assistant") and "message" in entry
    return entry.keys() >= {"uuid", "parentUuid"} or (is_message and "sessionId" in entry)


def conversation(entries: Iterable[Json], name: str) -> Chat:
    """`name` is the file's, without its suffix."""
    parents: dict[str, str] = {}
    said: dict[str, Said] = {}
    titles: dict[str, str] = {}
    sessions: set[str] = set()
    session = folder = leaf = previous = ""
    for entry in entries:
        titles |= {key: title for key in _TITLES if "uuid" not in entry and (title := as_text(entry.get(key)))}
        key = as_text(entry.get("uuid"))
        if not key or key in parents or entry.get("isSidechain") or entry.get("teamName"):
            continue
        # A compaction begins a new tree. An unknown parent was on a damaged line.
        parent = as_text(entry.get("parentUuid") or entry.get("logicalParentUuid"))
        is_root = not parent and "parentUuid" in entry and entry.get("subtype") != "compact_boundary"
        parents[key], previous = parent if is_root or parent in parents else previous, key
        session, folder = as_text(entry.get("sessionId")) or session, folder or as_text(entry.get("cwd"))
        copied_from = entry.get("requestSessionId") or as_object(entry.get("forkedFrom")).get("sessionId")
        sessions |= {session, as_text(copied_from) or session}
        if entry.get("type") in ("user", "assistant") and not entry.get("isMeta"):
            leaf = key
        if found := _said(entry):
            said[key], leaf = Said(key, *found, instant(entry.get("timestamp"))), key
    turns = [said[key] for key in branch(parents, leaf) if key in said]
    title = next((titles[key] for key in _TITLES if key in titles), "")
    return Chat(SOURCE, session or name, turns, title, project_of(folder), is_fork=len(sessions) > 1)


def _said(entry: Json) -> tuple[str, str] | None:
    kind, message, attached = entry.get("type"), as_object(entry.get("message")), as_object(entry.get("attachment"))
    if attached.get("type") == "queued_command" and attached.get("commandMode", "prompt") == "prompt":
        kind, entry, message = "user", attached, {"content": attached.get("prompt")}  # typed while Claude was working
    if any(map(entry.get, _NOT_SAID)) or as_object(entry.get("origin")).get("kind", "human") != "human":
        return None
    blocks = text_blocks(message.get("content"), "text")
    if kind == "assistant" and message.get("model") != "<synthetic>":
        return (SPEAKER, text) if (text := spoken(blocks)) else None
    if kind == "user":
        typed = [_as_typed(block) for block in blocks if not _INTERRUPTED.fullmatch(block)]
        return (USER, text) if (text := spoken(typed, _INSERTED)) else None
    return None


def _as_typed(block: str) -> str:
    """A slash command says something only if it has arguments."""
    if not (block.startswith("<command-") and (command := _COMMAND.search(block))):
        return block
    arguments = block.partition("<command-args>")[2].partition("</command-args>")[0].strip()
    return arguments and f"{command[1]} {arguments}"
