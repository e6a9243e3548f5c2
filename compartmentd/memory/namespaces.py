"""Namespace names: one namespace is the same in any letter case or Unicode form."""

import re
from collections.abc import Iterable, Mapping
from functools import lru_cache

from compartmentd.memory.types import PACKS
from compartmentd.protocol.params import MAIN
from compartmentd.protocol.projects import CAPTURES, OF_FOLDER, OF_PROJECT
from compartmentd.recall.text.folding import fold

CORRESPONDENTS = ("peer/", "group/", "channel/")
_BEFORE_ID = (*CORRESPONDENTS, CAPTURES)  # two people, or two folders, may differ in case alone
RESERVED = (MAIN, "daily", *(prefix + "*" for prefix in (PACKS, *_BEFORE_ID)))
_SUFFIXES = re.compile(rf"([{OF_FOLDER}{OF_PROJECT}][0-9a-f]{{8}}){{1,2}}\Z")


@lru_cache(maxsize=4096)
def key(name: str) -> str:
    """What every spelling of a name, or of a pattern such as `hr/*`, has in common."""
    head, slash, rest = name.partition("/")
    prefix = fold(head) + slash
    return prefix + rest if prefix in _BEFORE_ID else fold(name)


def stem(name: str) -> str:
    """Without what tells apart the captures of two folders, or of two projects, that have one slug."""
    return _SUFFIXES.sub("", name) if name.startswith(CAPTURES) else name


def best_matches[T](rules: Mapping[str, T], namespace: str) -> list[T]:
    """The value of each spelling of the closest rule. An exact name beats the longest prefix (`hr/*`).

    A rule for a folder's captures covers them under any suffix.
    """
    name, found = key(namespace), dict[tuple[bool, int], list[T]]()
    exact = (name, stem(name))
    for pattern, value in rules.items():
        spelled = key(pattern)
        if spelled in exact or (spelled.endswith("*") and name.startswith(spelled[:-1])):
            found.setdefault((spelled in exact, len(spelled)), []).append(value)
    return found[max(found)] if found else []


def is_pattern(name: str) -> bool:
    """A correspondent's id may hold a `*`, and no other name may."""
    folded = key(name)
    return folded in RESERVED if folded.startswith(_BEFORE_ID) else "*" in folded


def respell(name: str, known: Iterable[str]) -> str:
    """As the first known name that is the same has it; failing that, with the start of a known pattern."""
    wanted, parts, prefixed = key(name), name.split("/"), None
    for each in known:
        if not each.endswith("*"):
            if key(each) == wanted:
                return each
        elif prefixed is None and each.endswith("/*") and wanted.startswith(key(each)[:-1]):
            spelled = each[:-1] + "/".join(parts[each.count("/") :])
            prefixed = spelled if key(spelled) == wanted else None
    return prefixed or name
