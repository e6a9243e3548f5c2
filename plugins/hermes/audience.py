"""Who takes part in a chat, as the flags of `compartment serve`. What cannot be placed counts as a group."""

from __future__ import annotations

from typing import Any

# Where only the machine's user can type. A cron job or the API server may deliver anywhere.
LOCAL_PLATFORMS = ("cli", "tui", "desktop", "acp")
MAX_PEER = 200


def audience(chat: dict[str, Any], owners: list[str]) -> list[str]:
    platform, kind = chat.get("platform"), chat.get("chat_type")
    if platform in LOCAL_PLATFORMS and not (kind or chat.get("gateway_session_key")):
        return []
    if kind == "dm":
        chat_type, name = "direct", chat.get("user_id")
    else:
        chat_type, name = "channel" if kind == "channel" else "group", chat.get("chat_id")
    peer = f"{platform}:{name}"
    if not name or len(peer) > MAX_PEER or not peer.isprintable():
        return ["--chat-type=group"]
    if chat_type == "direct" and peer in owners:
        return []
    return [f"--chat-type={chat_type}", f"--peer={peer}"]
