"""The texts that release 0.1.0 made of a file. They must stay the same to the letter.

Of a claim that was forgotten then, the vault has only a hash of this text, and nothing else can keep it out.
"""

import json
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import NamedTuple

from markdown_it.tree import SyntaxTreeNode as Node

from compartmentd.protocol.operations.briefings import ANY_LINE
from compartmentd.transfer.markdown import syntax
from compartmentd.transfer.markdown.syntax import MAX_CHARS

CLAIM_CHARS = 200  # sentences stay together up to this: one alone often has only a pronoun for its subject
RUN_ON_CHARS = 2000  # past this, lines are parted though no sentence has ended
WRAPPED_CHARS = 60  # a shorter line was ended by its writer, not by a margin
LABEL_WORDS, MAX_TAG = 3, 60
TITLE_CHARS = 1000  # of a heading, which is read again for each section below it

_FRONT_MATTER = re.compile(r"\s*---[ \t]*\n(?=\w[\w-]*:)((?>[\w-]+:.*\n|[ \t#-].*\n|\n)*?)---[ \t]*(?:\n|\Z)")
_NOT_CLAIMS = re.compile(ANY_LINE + r"|^\s*(?:§|=+)\s*$")  # Hermes parts its entries with a §
_INTRODUCED = ("bullet_list", "ordered_list", "fence", "table", "blockquote")
_COMMENT = re.compile(r"<!--.*?(?:-->|\Z)", re.DOTALL)
_SENTENCE_END = re.compile(r"(?<=[^\W\d]{3}[.!?])\s+(?=[^a-z])|(?<=[\d)`][.!?])\s+(?=[A-Z])|(?<=[。！？])")
_FIELD = re.compile(r"[^\s:]+(?: [^\s:]+)?:\s")
_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*"
_DAY = re.compile(
    rf"(?<![\w.])(?:(?:19|20)\d\d[-/.年]\d\d?[-/.月]\d\d?日?|\d\d?[-/.]\d\d?[-/.](?:19|20)\d\d"
    rf"|\d\d?(?:st|nd|rd|th)? {_MONTH},? \d{{4}}|{_MONTH} \d\d?(?:st|nd|rd|th)?,? \d{{4}})(?!\d)",
    re.IGNORECASE,
)
_NO_TOPIC = re.compile(r"(?:\S+ )?(?:memory|memories|notes?|log|facts|misc|index)|\w+\.md|\w+day|\W*", re.IGNORECASE)


class FoundClaim(NamedTuple):
    line: int
    text: str
    day: str | None  # as its heading spells it


@dataclass
class Page:
    front: dict[str, str] = field(default_factory=dict)
    claims: list[FoundClaim] = field(default_factory=list)


def read(text: str) -> Page:
    """Its lines must end in LF."""
    page = Page()
    if found := _FRONT_MATTER.match(text):
        page.front = _front_matter(found[1])
        text = "\n" * found[0].count("\n") + text[found.end() :]
    kept = ("" if _NOT_CLAIMS.search(line) else line for line in text.split("\n"))
    headings = {"h0": (page.front.get("name") or page.front.get("title", ""))[:TITLE_CHARS]}
    chars = 0
    for section in _sections(syntax.blocks("\n".join(kept), as_release_0_1=True)):
        if section[0].type == "heading":
            level, heading = section[0].tag, _text(section[0])[:TITLE_CHARS]
            headings = {above: title for above, title in headings.items() if above < level} | {level: heading}
        days = [day[0] for title in headings.values() if (day := _DAY.search(title))]
        titles = (_DAY.sub("", title).replace("()", "").strip(" :,–—-") for title in headings.values())
        topics = [title for title in titles if len(title) <= MAX_TAG and not _NO_TOPIC.fullmatch(title)]
        for line, claim in _blocks(section, "", in_item=False):
            # "Port: 5432" means nothing without its heading.
            needs_topic = topics and _is_fragment(claim) and topics[-1].casefold() not in claim.casefold()
            whole = f"{topics[-1]}: {claim}" if needs_topic else claim
            page.claims.append(FoundClaim(line, whole, days[-1] if days else None))
            if (chars := chars + len(whole)) > MAX_CHARS:
                return page
    if not page.claims and page.front.get("description"):
        page.claims.append(FoundClaim(1, page.front["description"], None))
    return page


def _front_matter(text: str) -> dict[str, str]:
    """Its plain values. Models write colons and quotes into these freely, so a line that is not YAML counts too."""
    values = {}
    for key, value in re.findall(r"^([\w-]+):[ \t]*(\S.*)", text, re.MULTILINE):
        values[key.lower()] = value.strip().strip("'")
        with suppress(ValueError):
            if value.startswith('"'):
                values[key.lower()] = json.loads(value)
    return values


def _sections(nodes: Sequence[Node]) -> list[list[Node]]:
    sections: list[list[Node]] = []
    for node in nodes:
        if node.type == "heading" or not sections:
            sections.append([])
        sections[-1].append(node)
    return sections


def _blocks(nodes: Sequence[Node], label: str, *, in_item: bool) -> Iterator[tuple[int, str]]:
    """The claims of neighbouring blocks. One that only introduces the next is put in front of each of its claims."""
    lead = ""
    for node, following in zip(nodes, [*nodes[1:], None], strict=False):
        # One at a time, so that the limits stop a file before its repeated labels fill the memory.
        final = None
        for claim in _block(node, label + lead, in_item=in_item):
            if final:
                yield final
            final = claim
        lead = ""
        if final and node.type == "paragraph" and following and following.type in _INTRODUCED:
            last = final[1].removeprefix(label)
            if last.endswith((":", "：")) and len(last) <= CLAIM_CHARS:
                lead = last + " "
                continue
            if in_item and _is_label(last):
                lead = last + ": "
        if final:
            yield final


def _block(node: Node, label: str, *, in_item: bool) -> Iterator[tuple[int, str]]:
    line = node.map[0] + 1 if node.map else 0
    found: Iterable[tuple[int, str]] = ()
    if node.type == "paragraph":
        lines = _lines(node)
        if in_item:
            found = [(line, re.sub(r"^\[ ] ", "To do: ", re.sub(r"^\[[xX]] ", "Done: ", " ".join(lines))))]
        else:
            found = _sentences(line, lines)
    elif node.type == "fence":
        found = [(line, node.content)]
    elif node.type == "html_block":
        found = _sentences(line, re.sub(r"</?[a-zA-Z][^<>]*>", "", _COMMENT.sub("", node.content)).split("\n"))
    elif node.type == "table":
        found = _rows(node)
    elif node.type != "heading":
        yield from _blocks(node.children, label, in_item=node.type == "list_item")
    yield from ((at, label + text.strip()) for at, text in found if re.search(r"\w|[^\x00-\x7f]", text))


def _rows(table: Node) -> Iterator[tuple[int, str]]:
    header, *rows = (row for part in table.children for row in part.children)
    names = [_text(cell) for cell in header.children]
    for row in rows:
        cells = zip(names, map(_text, row.children), strict=False)
        yield (row.map or (0,))[0] + 1, "; ".join(f"{name}: {cell}" if name else cell for name, cell in cells if cell)


def _sentences(first: int, lines: list[str]) -> Iterator[tuple[int, str]]:
    """A paragraph may be prose, wrapped or not, or one claim to a line."""
    start, claim, before = first, "", ""
    for number, line in enumerate(map(str.strip, lines), first):
        ended = before.endswith((".", "!", "?", "。")) or len(before) < WRAPPED_CHARS
        for position, sentence in enumerate(filter(None, _SENTENCE_END.split(line))):
            new_line = not position and ended and not sentence[0].islower() and not before.endswith((",", ":"))
            room = CLAIM_CHARS if position else RUN_ON_CHARS
            if claim and (new_line or len(claim) + len(sentence) > room):
                yield start, claim
                claim = ""
            gap = "" if not claim or claim[-1] in "。！？" else " "
            start, claim = start if claim else number, claim + gap + sentence
        before = line
    yield start, claim


def _text(node: Node) -> str:
    return " ".join(_lines(node)).strip()


def _lines(node: Node) -> list[str]:
    """The text without its bold. Other marks stay: in notes they are more often part of `__init__` or `*.py`."""
    lines: list[list[str]] = [[]]
    target = ""
    for token in syntax.spans(node.children[0].content):
        if token.type in ("softbreak", "hardbreak"):
            lines.append([])
        elif token.type == "link_open":
            address = str(token.attrs["href"])
            target = f" ({address})" if "://" in address and token.markup != "autolink" else ""
        elif token.type == "link_close":
            lines[-1].append(target)
        elif token.type == "code_inline":
            lines[-1].append(f"`{token.content}`")
        elif token.type.startswith(("em_", "strong_")):
            lines[-1].append(token.markup.removeprefix("**"))
        elif token.type != "html_inline" or not token.content.startswith("<!--"):
            lines[-1].append(token.content)
    return ["".join(line) for line in lines]


def _is_label(text: str) -> bool:
    return len(text.split()) <= LABEL_WORDS and len(text) <= MAX_TAG and not text.endswith((".", "。"))


def _is_fragment(text: str) -> bool:
    return bool(_FIELD.match(text)) or (_is_label(text) and text.isascii() and len(text.split()) < LABEL_WORDS)
