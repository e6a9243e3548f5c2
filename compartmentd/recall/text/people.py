"""People's names in a text: the owner's, and those of people who are known by a role such as "wife" or "boss"."""

import re
from collections.abc import Collection, Container, Iterable, Sequence

from compartmentd.recall.text.folding import normalized
from compartmentd.recall.text.languages import FILLERS, MONTHS, ROLES, phrases
from compartmentd.recall.text.terms import IDEOGRAPHS, UNSPACED, WORD, analyse, term_of

WORD_START = "▁"
_WITHOUT_SPACES = re.compile(f"[{IDEOGRAPHS}{UNSPACED}]")
_NAME_AFTER = re.compile(rf"[\s,，、:：(（]*(?:名叫|叫|是|の|は)?([{IDEOGRAPHS}]{{2,3}})")
_NAME_FIRST = re.compile(rf"([{IDEOGRAPHS}]{{2,3}}?)(?:是|は|은|는)")
_POSSESSIVE = re.compile(r"['’]s\b")
_INTRODUCED = re.compile(r"(?:(?:The u|U)ser is|I am|I'm) ([A-Z]\w+) [A-Z]\w+(?![\w'’])")  # one capital may be "Dutch"
_WHOSE = re.compile(r"(\w+)['’]s $")
_CALLED = re.compile(rf"\s*([{IDEOGRAPHS}]{{2,3}}|[^\W\d]+)")
OF_RELATIVE = 0.6  # the chance that it is the owner whose relative a memory tells of
SAME_NAME = 1.5  # how far below the likeliest sign's logit those beside it may be
FARTHEST_NAME = 45  # characters from the word for the role


def role_forms(meanings: Iterable[str]) -> list[str]:
    """Terms by which "mum" finds "mother", in any language."""
    return [f"role:{meaning}" for meaning in meanings if meaning in ROLES]


def name_term(name: str) -> int:
    """Of a word; of ideographs, the last two, which are the given name. Zero if it has none."""
    words, forms = analyse(name)
    pairs = [form for form in forms if _WITHOUT_SPACES.match(form)]
    return term_of(pairs[-1] if pairs else words[0]) if words else 0


def first_name(name: str) -> str:
    """Past a title such as "Dr."."""
    return next((word for word in name.split() if not word.endswith(".")), name)


def name_among(pieces: Sequence[str], logits: Sequence[float]) -> str:
    """The word that the likeliest of a text's pieces is in."""
    first = last = max(range(len(pieces)), key=logits.__getitem__)
    floor, unspaced = logits[first] - SAME_NAME, _WITHOUT_SPACES.search(pieces[first])

    def joins(at: int, later: int) -> bool:
        is_letters = 0 <= at < len(pieces) and not pieces[later].startswith(WORD_START)
        is_letters = is_letters and pieces[at].removeprefix(WORD_START).isalpha()
        return is_letters and (logits[at] >= floor if unspaced else not _WITHOUT_SPACES.search(pieces[at]))

    while joins(first - 1, first):
        first -= 1
    while joins(last + 1, last + 1):
        last += 1
    return "".join(pieces[first : last + 1]).removeprefix(WORD_START)


def plain_owner(text: str, meanings: Collection[str]) -> tuple[str, float]:
    """The owner's name and how sure it is, from "The user's name is Sam" or, less surely, "Sam's wife"."""
    if "user" in meanings and (introduced := _INTRODUCED.match(text)):
        return introduced[1], 1
    has_role = any(meaning in ROLES for meaning in meanings)
    if not has_role and not ("user" in meanings and "is_called" in meanings):
        return "", 0
    text = normalized("NFC", text)
    known = sorted(phrases(text))
    if has_role:
        role = next(each for each in known if any(meaning in ROLES for meaning in each.meanings))
        whose = _WHOSE.search(text, 0, role.start)
        return (whose[1], OF_RELATIVE) if whose and whose[1].istitle() and "user" not in meanings else ("", 0)
    user, called = (next(each for each in known if meaning in each.meanings) for meaning in ("user", "is_called"))
    name = _CALLED.match(text, called.end) if 0 <= called.start - user.end <= len("'s ") else None
    return (name[1], 1) if name and not name[1].islower() else ("", 0)


def in_role(text: str, roles: Collection[str], owner: Container[int]) -> str | None:
    """The name nearest to a word for one of these roles, unless that is the role of someone other than the owner."""
    text = normalized("NFC", text)
    known = phrases(text)
    for role in (phrase for phrase in known if any(meaning in roles for meaning in phrase.meanings)):
        first = _NAME_FIRST.match(text, 0, role.start)
        if first and name_term(first[1]) not in owner and not phrases(first[1]):
            return first[1]
        if after := _NAME_AFTER.match(text, role.end):
            return after[1][:2]
        names = []
        for word in WORD.finditer(text, max(role.start - FARTHEST_NAME, 0), role.end + FARTHEST_NAME):
            spelling, is_known = word[0], any(each.start <= word.start() < each.end for each in known)
            if not spelling.istitle() or is_known or spelling.lower() in FILLERS or spelling.lower() in MONTHS:
                continue
            if name_term(spelling) in owner:
                continue
            if _POSSESSIVE.match(text, word.end()) and 0 < role.start - word.end() < 12:
                break
            names.append((max(word.start() - role.end, role.start - word.end()), spelling))
        else:
            if names:
                return min(names)[1]
    return None


def with_name(text: str, name: str) -> str:
    """With this name in place of the first role, and of a "my" or "the user's" beside it."""
    text = normalized("NFC", text)
    known = phrases(text)
    role = next((each for each in known if any(meaning in ROLES for meaning in each.meanings)), None)
    if role is None:
        return text
    mine = (each for each in known if "user" in each.meanings and 0 <= role.start - each.end <= len("'s "))
    return text[: next(mine, role).start] + name + text[role.end :]
