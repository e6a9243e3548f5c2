"""Reading a note as claims, each of which means alone what it meant in its file.

A claim is a list item, a paragraph, a line, a table row or a block of code. In front of it stands all that it was
under: its file's subject, its headings, a speaker, a label, its parent items.
"""

import re
import secrets
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from datetime import date
from itertools import accumulate
from pathlib import PurePath
from typing import NamedTuple

from markdown_it.tree import SyntaxTreeNode as Node

from compartmentd import scanner
from compartmentd.protocol.operations.imports import MAX_CLAIMS, MAX_SENTENCES
from compartmentd.protocol.params import MAX_TAGS
from compartmentd.transfer.markdown import days, front_matter, inline, names, release_0_1, syntax, wording
from compartmentd.transfer.markdown.layout import PAGE, SPEAKER, lay_out
from compartmentd.transfer.markdown.paragraphs import Line, lines_of
from compartmentd.transfer.markdown.syntax import MAX_CHARS, over_limit

CLAIM_CHARS = 500  # a longer paragraph is cut between sentences, and each piece is led by its first
JOINED_CHARS = 700
ITEM_CHARS = 2000  # the same, for a list item
LABEL_CHARS = 240  # a longer label is a claim of its own, and is shortened in front of others
MAX_TAG = 60

_LISTS = ("bullet_list", "ordered_list")
_ASKS = ("?", "？", "؟")
_TASKS = {" ": "To do", "x": "Done", "X": "Done", "-": "Cancelled", "/": "In progress", ">": "Deferred"}
_TASK = re.compile(r"\[([ xX/>-])](?: +|$)")
_CALLOUT = re.compile(r"\[!([\w-]+)][+-]? *(.*)")
_NOT_TEXT = ("dataview", "dataviewjs", "tasks", "query", "button", "base", "compressed-json", "envelope")
_EXPORTED = re.compile(r"# Memory|##? \d{4}-\d\d-\d\d|")


@dataclass
class FoundClaim:
    line: int
    last: int
    context: str
    sentences: list[str]  # each with the space that follows it
    repeats: Sequence[str] = ()  # the sentences of other claims that its context has
    tags: Sequence[str] = ()
    day: date | None = None

    @property
    def text(self) -> str:
        return self.context + "".join(self.sentences)


@dataclass
class Note:
    claims: list[FoundClaim] = field(default_factory=list)
    namespace: str = ""
    former: release_0_1.Page = field(default_factory=release_0_1.Page)


def read(text: str, name: PurePath = PurePath("MEMORY.md")) -> Note:  # noqa: B008
    """`name` is the file's path within what is imported.

    Credentials stand aside meanwhile: the daemon would not know the second half of a private key.
    """
    text = re.sub(r"\r\n?", "\n", text).replace("\xa0", " ")
    syntax.require_small(text)
    values: dict[str, str] = {}
    mark = secrets.token_hex(8)

    def stand_in(_: str, value: str) -> str:
        values[word := f"K{mark}{len(values):08}"] = value
        return word

    def whole(part: str) -> str:
        return re.sub(rf"K{mark}\d{{8}}", lambda word: values[word[0]], part)

    shielded = scanner.replace(text, scanner.find(text), stand_in)
    note = _Reader(shielded, name).note()
    if not names.is_text_file(name):
        note.former = release_0_1.read(shielded)
    if values:
        numbers = [0, *accumulate((whole(line).count("\n") + 1 for line in shielded.split("\n")), initial=1)]
        for claim in note.claims:
            claim.line, claim.last, claim.context = numbers[claim.line], numbers[claim.last], whole(claim.context)
            claim.sentences, claim.repeats = list(map(whole, claim.sentences)), list(map(whole, claim.repeats))
            claim.tags = [tag for tag in claim.tags if mark not in tag]
        note.former.claims = [c._replace(line=numbers[c.line], text=whole(c.text)) for c in note.former.claims]
    return note


class _Label(NamedTuple):
    text: str
    repeats: Sequence[str] = ()


class _Draft(NamedTuple):
    """A claim before its section is put in front of it."""

    line: int
    last: int
    labels: tuple[_Label, ...]
    text: str
    room: int = CLAIM_CHARS  # 0 if it is never cut
    leans: bool = False  # it cannot be understood without the one before it


class _Heading(NamedTuple):
    level: int
    line: int
    title: days.Dated


class _Reader:
    def __init__(self, text: str, name: PurePath) -> None:
        self._name, self._layout = name, lay_out(text)
        self._front = self._layout.pages[0]
        self._headings: list[_Heading] = []
        self._speaker = ""
        self._turn_starts = 0  # how many of the headings are not the speaker's
        self._stated: date | None = None  # by a line such as `Last updated: …`
        self._is_export = any(line.startswith("#") for line in self._layout.lines) and all(
            _EXPORTED.fullmatch(line) or (line.startswith("- ") and inline.unescaped(line[2:]))
            for line in self._layout.lines
        )

    def note(self) -> Note:
        note, chars = Note(namespace=self._front.text("namespace")), 0
        for claim in self._claims():
            note.claims.append(claim)
            if len(note.claims) > MAX_CLAIMS:
                raise over_limit(MAX_CLAIMS, "claims")
            if (chars := chars + len(claim.text)) > MAX_CHARS:
                raise over_limit(MAX_CHARS, "characters of claims")
        for claim in note.claims:
            claim.day = claim.day or self._stated
        return note

    def _claims(self) -> Iterator[FoundClaim]:
        """One at a time, so that the limits stop a file before its repeated labels fill the memory."""
        sections: list[tuple[Node | None, list[Node]]] = [(None, [])]
        for node in syntax.blocks("\n".join(self._layout.lines)):
            if _is_heading(node):
                sections.append((node, []))
            else:
                sections[-1][1].append(node)
        for (heading, nodes), (following, _) in zip(sections, [*sections[1:], (None, [])], strict=True):
            source = heading.children[0].content if heading else f"{PAGE}0"
            if source.startswith(PAGE):
                self._front, self._headings, self._speaker = self._layout.pages[int(source[len(PAGE) :])], [], ""
                yield from self._placed(_Draft(line, line, (), text, 0) for line, text in self._front.claims())
            elif source.startswith(SPEAKER):
                self._headings = self._headings[: self._turn_starts] if self._speaker else self._headings
                self._speaker, self._turn_starts = source[len(SPEAKER) :], len(self._headings)
            elif heading:
                is_parent = following and (following.tag > heading.tag or SPEAKER in following.children[0].content)
                yield from self._enter(heading, is_bare=not is_parent and all(each.type == "hr" for each in nodes))
            yield from self._placed(_joined(self._blocks(nodes, ())))

    def _enter(self, node: Node, *, is_bare: bool) -> Iterator[FoundClaim]:
        text, line = inline.plain(node.children[0].content).strip(), self._lines(node)[0]
        heading = _Heading(int(node.tag[1]), line, days.dated(_shortened(text)))
        fixed = self._turn_starts if self._speaker and self._layout.is_session else 0
        self._headings[fixed:] = [each for each in self._headings[fixed:] if each.level < heading.level]
        if not self._layout.is_session and len(self._headings) < max(self._turn_starts, 1):
            self._speaker = ""
        if len(text) > LABEL_CHARS or (is_bare and wording.is_statement(names.without_file(heading.title.rest))):
            drafts = [_Draft(line, line, (), days.dated(text).text)]
            yield from (replace(each, day=heading.title.written or each.day) for each in self._placed(drafts))
        self._headings.append(heading)

    def _placed(self, drafts: Iterable[_Draft]) -> Iterator[FoundClaim]:
        """With the section that is being read in front of them."""
        titles = [each.title for each in self._headings]
        written = [names.day_of(self._name), *(each.written for each in reversed(titles)), self._front.day]
        day = next(filter(None, written), None)
        topics = [names.topic(each, day) for each in titles]
        subject = names.subject(self._name, self._front, [each.text for each in titles], topics)
        tags = [*(topic for topic in (self._front.title, *topics) if 0 < len(topic) <= MAX_TAG), *self._front.tags]
        if self._speaker:
            topics.insert(self._turn_starts, self._speaker)
        outer = [_Label(_shortened(each)) for each in (self._front.withdrawal, *topics) if each]
        for draft in drafts:
            if not self._is_export and self._is_bookkeeping(draft):
                continue
            for labels, sentences in _pieces(draft):
                unnamed = [_Label(_shortened(each)) for each in subject if not wording.names(sentences[0], each)]
                context = _context([*unnamed, *outer, *labels], sentences[0])
                own = [*inline.tags_in(context + "".join(sentences)), *tags]
                repeats = [sentence for label in labels for sentence in label.repeats][-MAX_SENTENCES:]
                kept = [tag for tag in own if len(tag) <= MAX_TAG][:MAX_TAGS]
                yield FoundClaim(draft.line, draft.last, context, sentences, repeats, kept, day)

    def _is_bookkeeping(self, draft: _Draft) -> bool:
        """A line such as `Last updated: 2025-03-04`. Under a section or a label, it is about that."""
        name, _, value = draft.text.strip("_*").partition(":")
        if draft.labels or any(each.level > 1 for each in self._headings) or len(draft.text) > 60:
            return False
        if not front_matter.says_when_written(name) or not (stated := days.dated(value.strip())).written:
            return False
        self._stated = self._stated or stated.written
        return name.lower() != "date" and not re.search(r"[^\W\d]", stated.rest)

    def _blocks(self, nodes: Sequence[Node], labels: tuple[_Label, ...]) -> Iterator[_Draft]:
        """The claims of neighbouring blocks. A label that stands in front of none is a claim, if it says something."""
        unsaid: dict[str, _Draft] = {}
        for draft, is_label in self._labelled(nodes, labels):
            if not is_label and wording.has_substance(draft.text):
                for label in draft.labels:
                    unsaid.pop(label.text, None)
                yield from unsaid.values()
                unsaid.clear()
                yield draft
            elif is_label and wording.is_statement(draft.text):
                unsaid[_shortened(draft.text)] = draft
        yield from unsaid.values()

    def _labelled(self, nodes: Sequence[Node], labels: tuple[_Label, ...]) -> Iterator[tuple[_Draft, bool]]:
        """With whether each is only a label. A title holds until the next one, and a lead for one block."""
        titles: tuple[_Label, ...] = ()
        lead: tuple[_Label, ...] = ()
        spent: tuple[_Label, ...] = ()  # the lead of the block before
        is_title_used, is_nested_title, previous, last_line = False, False, "", ""
        for node, following in zip(nodes, [*nodes[1:], None], strict=False):
            if node.type not in ("paragraph", "heading"):
                yield from ((draft, False) for draft in self._block(node, labels + titles + lead))
                titles = () if node.type == "hr" else titles
                spent, lead, is_title_used, previous = lead, (), True, node.type
                continue
            lines, under, lead = self._read(node), lead, ()
            ahead = following.type if following and following.type != "hr" else ""
            is_adjacent = bool(following and self._lines(following)[0] == self._lines(node)[-1] + 1)
            for at, line in enumerate(lines):
                role = _role(lines, at, ahead, is_adjacent=is_adjacent, is_heading=node.type == "heading")
                if role in ("title", "subtitle"):
                    line = line._replace(text=line.text.strip("*_")) if role == "subtitle" else line
                    if is_nested_title:  # a subtitle ends at the next title of either kind
                        titles, is_title_used = titles[:-1], True
                    is_sibling = is_title_used or (titles and wording.is_statement(titles[-1].text))
                    is_nested_title = role == "subtitle"
                    titles = titles[:-1] if is_sibling and not is_nested_title else titles[:2]
                    yield _Draft(line.number, line.last, labels + titles + under, line.text), True
                    is_introduced = under and (not at or wording.is_open(lines[at - 1].text))
                    titles = (*titles, *(under if is_introduced else ()), _Label(_shortened(line.text)))
                    under, is_title_used = (), False
                    continue
                if previous in _LISTS and not at and role in ("claim", "both"):
                    titles = ()  # it was the list's
                is_title_used = True
                if previous == "fence" and ahead == "fence" and len(lines) == 1 and wording.is_joint(line.text):
                    lead = spent
                    continue
                asked = lines[at - 1].text if at else last_line if previous == "paragraph" else ""
                answers = asked.endswith(_ASKS) and not line.text.endswith(_ASKS)
                goes_on = previous == "fence" and not at and line.text[0].islower()
                leans = answers or goes_on or wording.points_back(line.text)
                draft = _Draft(line.number, line.last, labels + titles + under, line.text, leans=leans)
                yield draft, role in ("lead", "blank") and len(line.text) <= LABEL_CHARS
                if role in ("lead", "both"):
                    is_nested = at > 0 and (wording.is_open(lines[at - 1].text) or line.indent > 0)
                    kept = under[:2] if is_nested or role == "both" or not at else ()
                    under = (*kept, _label(line.text, is_claim=role == "both"))
                    lead = under if at == len(lines) - 1 else ()
            previous, last_line = "paragraph", lines[-1].text if lines and role == "claim" else ""

    def _block(self, node: Node, labels: tuple[_Label, ...]) -> Iterator[_Draft]:
        if node.type in _LISTS:
            yield from self._items(node.children, labels)
        elif node.type == "table":
            header, *rows = (row for part in node.children for row in part.children)
            columns = [_cell(cell) for cell in header.children]
            for row in rows:
                cells = zip(columns, map(_cell, row.children), strict=False)
                text = "; ".join(f"{name}: {cell}" if name else cell for name, cell in cells if cell)
                yield _Draft(line := self._lines(row)[0], line, labels, text, 0)
        elif node.type == "fence" and node.info.strip() not in _NOT_TEXT:
            numbers = self._lines(node)
            yield _Draft(numbers[0], numbers[-1], labels, node.content.strip(), 0)
        elif node.type == "blockquote":
            yield from self._quote(node, labels)

    def _quote(self, node: Node, labels: tuple[_Label, ...]) -> Iterator[_Draft]:
        """Obsidian's callouts start with their kind and title."""
        first = node.children[0].children[0].token if node.children and node.children[0].type == "paragraph" else None
        if first and (callout := _CALLOUT.match(first.content)):
            first.content = first.content[callout.end() :]
            kind, title = callout[1].capitalize(), inline.plain(callout[2]).strip()
            labels += () if wording.is_filler(kind) else (_Label(kind),)
            if len(title) > LABEL_CHARS or (not first.content and len(node.children) == 1):
                yield _Draft(line := self._lines(node)[0], line, labels, title)
            labels += (_Label(_shortened(title)),) if title else ()
        yield from self._blocks(node.children, labels)

    def _items(self, items: Sequence[Node], labels: tuple[_Label, ...]) -> Iterator[_Draft]:
        beside: tuple[_Label, ...] = ()  # an item that introduces those after it, though they are not indented
        for item in items:
            if not item.children or item.children[0].type not in ("paragraph", "heading"):
                yield from self._blocks(item.children, labels + beside)
                continue
            (first, *inner), numbers = item.children, self._lines(item.children[0])
            if (literal := self._as_exported(first.children[0].content)) and not inner:
                yield _Draft(numbers[0], numbers[-1], labels, literal, 0)
                continue
            lines = self._read(first)
            text = _one_text(lines)
            if task := _TASK.match(text):
                text = f"{_TASKS[task[1]]}: {text[task.end() :]}" if text[task.end() :] else ""
            is_label = wording.is_open(text) or not (wording.is_ended(text) or wording.is_field(text))
            if not inner and wording.is_open(text):
                is_lead = wording.points_ahead(text) or len(wording.words(text)) > 2 or text.lower().startswith("never")
                beside = (_Label(_shortened(text)),) if is_lead and not wording.is_form_field(text) else ()
                if len(wording.words(text)) <= 4:
                    continue
            own = labels if wording.is_open(text) else labels + beside
            is_claim = not inner or not is_label or len(text) > LABEL_CHARS
            if is_claim:
                yield _Draft(numbers[0], numbers[-1], own, text, ITEM_CHARS, wording.points_back(text))
            parent = _Label(_shortened(text), wording.sentences(text)[:4] if len(wording.words(text)) > 3 else ())
            for draft in self._blocks(inner, (*own, parent) if text else own):
                is_claim = is_claim or wording.has_substance(draft.text)
                yield draft
            if not is_claim and not wording.is_open(text):  # nothing under it has kept its words
                yield _Draft(numbers[0], numbers[-1], own, text)

    def _as_exported(self, source: str) -> str | None:
        """`export --markdown` escapes each text, and puts it under its day."""
        if self._is_export:
            return inline.unescaped(source)
        is_dated = self._headings and self._headings[-1].title.written and not self._headings[-1].title.rest.strip()
        return inline.unescaped(source) if is_dated and ("\\" in source or "&#" in source) else None

    def _read(self, node: Node) -> list[Line]:
        return lines_of(node.children[0].content, self._lines(node), is_text_file=names.is_text_file(self._name))

    def _lines(self, node: Node) -> list[int]:
        """The numbers that it has in the file. Of a list, only the first."""
        start, end = node.map or (0, 1)
        return self._layout.numbers[start : start + 1 if node.type in (*_LISTS, "blockquote") else end]


def _is_heading(node: Node) -> bool:
    """A rule straight under a sentence only looks like an underline."""
    if node.type != "heading" or node.markup.startswith("#"):
        return node.type == "heading"
    text = node.children[0].content
    if "\n" in text or wording.is_ended(text) or wording.is_field(text) or len(wording.words(text)) > 6:
        assert node.nester_tokens
        node.nester_tokens.opening.type = "paragraph_open"
    return node.type == "heading"


def _role(lines: list[Line], at: int, ahead: str, *, is_adjacent: bool, is_heading: bool) -> str:
    """Whether a line is a `title`, a `subtitle`, a `lead` to what follows, a `claim`, `both`, or a `blank` field."""
    line, text = lines[at], lines[at].text
    after = lines[at + 1] if at + 1 < len(lines) else None
    introduces = not after and ahead not in ("", "paragraph", "heading")
    if wording.is_open(text):
        is_form = wording.is_form_field(text) or (at > 0 and wording.is_open(lines[at - 1].text))
        is_statement = len(wording.words(text)) > 4 and not line.is_bold
        before_field = after and (wording.is_field(after.text) or wording.is_open(after.text))
        if not after and not ahead:
            return "claim" if is_statement else "blank"
        if (wording.is_form_field(text) and before_field) or (is_form and not after and not introduces):
            return "blank"
        if after and wording.is_open(after.text) and after.indent <= line.indent and line.is_bold == after.is_bold:
            return "claim" if is_statement else "blank" if at or line.is_bold else "lead"
        if len(wording.sentences(text)) > 1:
            return "both"
        return "title" if line.is_bold and len(text) <= LABEL_CHARS else "lead"
    if wording.is_subtitle(text) and not line.is_bold and (after or ahead):
        return "subtitle"
    is_value = len(text) > 20 and text.isascii() and " " not in text  # an address or a key
    is_whole = wording.is_ended(text) or wording.is_field(text) or is_value
    if (line.is_bold or is_heading) and len(text) <= LABEL_CHARS:
        return "title" if not is_whole or introduces or text.endswith("?") else "claim"
    if introduces:
        if not is_whole and len(wording.sentences(text)) == 1 and (is_adjacent or not at or wording.is_title(text)):
            return "title" if len(lines) == 1 and wording.is_title(text) else "lead"
        is_near = is_adjacent or ahead == "fence"
        is_lead = (is_near and (wording.is_ended(text) or not is_whole)) or text.endswith(("?", "？"))
        is_lead = is_lead or (is_adjacent and ahead == "fence")
        return "both" if is_lead or wording.points_ahead(text[-LABEL_CHARS:]) else "claim"
    if after and after.indent > line.indent and not is_whole:
        return "lead"
    if wording.is_title(text) and not at:
        is_above = all(len(wording.words(each.text)) > 2 or wording.is_field(each.text) for each in lines[1:])
        is_above = is_above or (text.isupper() and not any(each.text.isupper() for each in lines[1:]))
        if after and (is_above or wording.points_ahead(text)):
            return "lead"
        if not after and ahead and wording.points_ahead(text):
            return "title"
    return "claim"


def _cell(cell: Node) -> str:
    return inline.plain(cell.children[0].content).strip()


def _one_text(lines: list[Line]) -> str:
    """A list item is one claim, however many lines it has."""
    parts = []
    for line, after in zip(lines, [*lines[1:], None], strict=False):
        is_closed = wording.is_ended(line.text) or wording.is_open(line.text)
        gap = " " if is_closed else ": " if line.is_bold else "; " if after and wording.is_field(after.text) else " "
        parts += [line.text, gap if after else ""]
    return re.sub(r"\n(?=[^\W\d])", " ", "".join(parts))


def _shortened(text: str) -> str:
    """Its start names its subject, and its end says what follows."""
    if len(text) <= LABEL_CHARS:
        return text
    start, end = text[: LABEL_CHARS // 2], text[-LABEL_CHARS // 2 + 3 :]
    return f"{start.rpartition(' ')[0] or start} … {end.partition(' ')[2] or end}"


def _label(text: str, *, is_claim: bool) -> _Label:
    sentences = wording.sentences(text) if is_claim or len(text) > LABEL_CHARS else []
    return _Label(_shortened(text), sentences[:2] + sentences[2:][-2:])


def _joined(drafts: Iterable[_Draft]) -> Iterator[_Draft]:
    """A claim that starts with `She` or `Why:` stays with the one that says who, or what, or else is led by it."""
    held: _Draft | None = None
    anchor: _Draft | None = None
    for draft in drafts:
        if not wording.has_substance(draft.text):
            continue
        if not (anchor and draft.leans and _is_beside(anchor, draft)):
            anchor = None if draft.leans else draft
        elif held and len(held.text) + len(draft.text) <= JOINED_CHARS:
            text = held.text + (" " if wording.is_ended(held.text) else "\n") + draft.text
            held = held._replace(last=draft.last, text=text, room=held.room and max(held.room, JOINED_CHARS))
            continue
        else:
            draft = draft._replace(labels=(*anchor.labels, _opening(wording.sentences(anchor.text))))
        if held:
            yield held
        held = draft
    if held:
        yield held


def _opening(sentences: list[str]) -> _Label:
    first = sentences[: 1 if len(sentences[0]) > 30 else 2]
    return _Label(_shortened("".join(first).strip()) + " …", first)


def _is_beside(held: _Draft, draft: _Draft) -> bool:
    """Code has the sentence before it as a label, and the sentence after it has not. `Why:` is about a whole list."""
    if held.room == ITEM_CHARS != draft.room and wording.is_field(draft.text):
        return False
    return held.labels == draft.labels or (not held.room and held.labels[:-1] == draft.labels)


def _pieces(draft: _Draft) -> Iterator[tuple[tuple[_Label, ...], list[str]]]:
    """Its sentences, in as few claims as have room for them, each with its labels."""
    if not draft.room:
        yield draft.labels, [draft.text]
        return
    sentences = [each for line in draft.text.splitlines(keepends=True) for each in wording.sentences(line)]
    labels, piece, chars, rest = draft.labels, [sentences[0]], len(sentences[0]), len(draft.text) - len(sentences[0])
    for sentence in sentences[1:]:
        room = draft.room * (2 if wording.points_back(sentence) or rest < CLAIM_CHARS / 4 else 1)
        if chars + len(sentence) > room or len(piece) == MAX_SENTENCES:
            yield labels, [*piece[:-1], piece[-1].rstrip()]
            labels, piece, chars = (*draft.labels, _opening(sentences)), [], 0
        piece.append(sentence)
        chars, rest = chars + len(sentence), rest - len(sentence)
    yield labels, piece


def _context(labels: list[_Label], sentence: str) -> str:
    """A label is left out only if what comes next starts with it."""
    parts, following = [], sentence
    for label in reversed(labels):
        text = label.text.rstrip(":： ")
        if text and not wording.starts_with(following, text):
            parts.append(text + (" " if wording.is_ended(text) else ": "))
            following = text
    return "".join(reversed(parts))
