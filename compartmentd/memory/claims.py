"""The one-claim rule. It is against lists and essays, which embed poorly and cannot be corrected in part."""

import re

from compartmentd.rpc.errors import NotOneClaim

# A key, hash, path or URL is one thing, however long it is.
_LONG_TOKEN = re.compile(r"(?<=ssh-rsa )\S+|[!-~]{40,}")
_TOKEN_WEIGHT = 8
_LIST_ITEM = re.compile(r"^[ \t]*(?:[-*+•]|\d{1,3}[.)])[ \t]+\S", re.MULTILINE)
_HEADING = re.compile(r"^#{1,6}[ \t]+(\S)", re.MULTILINE)


def require_one_claim(text: str, max_chars: int, where: str = "") -> None:
    if not max_chars:
        return
    lines = text.strip().splitlines()
    plain = "\n".join(lines)
    heading = _HEADING.search(plain)
    if not all(map(str.strip, lines)):
        raise NotOneClaim(f"{where}text: it has several paragraphs")
    if len(lines) > 1 and _LIST_ITEM.search(plain):
        raise NotOneClaim(f"{where}text: it is a list")
    if heading and (len(lines) > 1 or not heading[1].islower()):  # "# of replicas is 3" is a claim
        raise NotOneClaim(f"{where}text: it has a heading")
    if len(plain) > max_chars and len(_LONG_TOKEN.sub(_weigh, plain)) > max_chars:
        raise NotOneClaim(f"{where}text: it has {len(plain):,} characters; the limit is {max_chars} (max_memory_chars)")


def _weigh(token: re.Match[str]) -> str:
    opaque = token[0].startswith("AAAA") or re.search(r"[\d/]", token[0])
    return "#" * _TOKEN_WEIGHT if opaque else token[0]
