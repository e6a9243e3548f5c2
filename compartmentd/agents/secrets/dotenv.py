"""The assignments of a `.env` file, with their places.

No program that reads such a file knows a reference, and some let the file override the environment. So a line whose
value has moved is also marked as a comment, which only `secrets run --env-file` reads.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from compartmentd.client.secret_store import name_in

MARK = "#vault: "

_ASSIGNMENT = re.compile(
    rf"(?:^|(?<=\ufeff))(?P<mark>{MARK})?[ \t]*+(?:export[ \t]++)?(?P<variable>[A-Za-z_][\w.-]*+)[ \t]*+=[ \t]*+"
    r"""(?:"(?P<double>(?:[^"\\]|\\.)*+)"|'(?P<single>[^']*+)'|(?P<bare>(?:\S|[ \t]++(?![#\s]|\Z))*+))""",
    re.MULTILINE | re.DOTALL,
)
_ESCAPES = {"\\": "\\\\", "\n": "\\n", "\r": "\\r", '"': '\\"'}
_UNESCAPED = {escape: character for character, escape in _ESCAPES.items()}


class Assignment(NamedTuple):
    variable: str
    value: str
    quoting: str  # double, single or bare
    line_start: int
    start: int  # of the value, inside its quotes
    end: int
    marked: bool

    @property
    def interpolates(self) -> bool:
        return self.quoting != "single" and "${" in self.value


def assignments(text: str) -> Iterator[Assignment]:
    for match in _ASSIGNMENT.finditer(text):
        quoting = match.lastgroup or "bare"
        value = match[quoting]
        if quoting == "double":
            value = re.sub(r"\\.", lambda escape: _UNESCAPED.get(escape[0], escape[0]), value)
        yield Assignment(match["variable"], value, quoting, match.start(), *match.span(quoting), bool(match["mark"]))


def references(text: str) -> dict[str, str]:
    """The secret's name for each variable that refers to one."""
    return {each.variable: name for each in assignments(text) if (name := name_in(each.value))}


def withdrawn(text: str, assignment: Assignment, reference: str) -> str:
    lead = text[assignment.line_start : assignment.start]
    return text[: assignment.line_start] + MARK + lead + reference + text[assignment.end :]


def restored(text: str, assignment: Assignment, value: str) -> str:
    escaped = "".join(_ESCAPES.get(character, character) for character in value)
    written = escaped if assignment.quoting == "double" else value
    if assignment.quoting == "bare" and re.search(r"""\s#|[\r\n]|\A[\s"']""", value):  # it was changed in the vault
        written = f'"{escaped}"'
    lead = text[assignment.line_start : assignment.start].removeprefix(MARK)
    return text[: assignment.line_start] + lead + written + text[assignment.end :]
