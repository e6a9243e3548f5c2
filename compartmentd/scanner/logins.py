"""A password that is known by the user beside it, or by its column."""

import re
from collections.abc import Iterator

from compartmentd.scanner import values, vocabulary
from compartmentd.scanner.findings import Found
from compartmentd.scanner.sentences import Sentence
from compartmentd.scanner.tokens import STOP, Token
from compartmentd.scanner.values import Shape

_PAIR = re.compile(r"([\w.@+\\-]{2,60})[:/](?!/)(.+)")
_DEFAULT_USERS = ("admin", "root", "guest", "test", "pi")
_ROW = re.compile(r"^[ \t]*\|.*", re.MULTILINE)
_CSV_CELL = re.compile(r'(?:^|,)((?! )"[^"]{0,200}"|(?! )[^,]*)', re.MULTILINE)
_CELL = re.compile(r"\|[ \t]*+([^|]*)")


def given_by(sentence: Sentence) -> Iterator[Found]:
    """As in "login: mira / x", "credentials mira:x" and "log in as mira with x"."""
    is_login = sentence.label.column == "logins"
    if is_login or sentence[0].text.startswith("/") or any(sentence.has(back, "users") for back in (-1, -2, -3)):
        for position, user, value in _pairs(sentence):
            if _is_password(sentence, position, user, value):
                yield Found(value.start, value.end, "password")
                return
    for position, token, _, shape in sentence.candidates() if is_login else ():
        if shape < Shape.MIXED or " " in token.text or _PAIR.match(token.text) or sentence.names_another(position):
            continue
        is_means = sentence.has(position - 1, "introducers") and sentence.ends_clause(position)
        is_means = is_means and not _is_user_label(sentence) and (shape == Shape.STRONG or position > 2)
        is_listed = position > 1 and (
            sentence.has(position - 1, "joins", "introducers") or sentence[position - 1].word == ":"
        )
        is_second = position > 1 and sentence[position - 1].word == ":" and not sentence.is_function(position - 2)
        is_second = is_second and shape == Shape.STRONG and sentence.has(position - 3, "links")
        if is_means or is_second or (values.is_chosen(token.text) and (is_listed or not _is_user_label(sentence))):
            yield Found(token.start, token.end, "password")


def _is_user_label(sentence: Sentence) -> bool:
    return sentence.name != "login" and sentence.grammar.has(sentence.name, "users")


def _pairs(sentence: Sentence) -> Iterator[tuple[int, str, Token]]:
    """The position of each user, the user, and what follows it."""
    for position, token in enumerate(sentence.after[:16]):
        if token.word == STOP:
            return
        if not position and sentence.name in _DEFAULT_USERS and token.start == sentence.label.end:
            if token.word == ":" and sentence[1].start == token.end:
                yield -1, sentence.name, sentence[1]
            elif token.text[0] == "/" and token.text[1:]:
                yield -1, sentence.name, Token(token.start + 1, token.end, token.text[1:], token.word[1:])
        if token.word in ("/", "|"):
            yield position - 1, sentence[position - 1].text if position else sentence.name, sentence[position + 1]
        elif " " not in token.text and (pair := _PAIR.fullmatch(token.text)):
            yield position, pair[1], Token(token.start + pair.start(2), token.end, pair[2], pair[2].lower())


def _is_password(sentence: Sentence, position: int, user: str, value: Token) -> bool:
    grammar, shape = sentence.grammar, values.shape_of(value.text)
    if grammar.has(user.lower(), "others", "states") or vocabulary.is_product(value.word) or _PAIR.match(value.text):
        return False
    if any(each.word == "chown" for each in sentence.before):
        return False
    if values.is_chosen(value.text):
        return True
    if _is_user_label(sentence) and position > 1 and user.lower() not in _DEFAULT_USERS and "@" not in user:
        return False
    is_given = position < 1 or sentence.has(position - 1, "links", "introducers", "roles")
    is_default = user.lower() in _DEFAULT_USERS
    if is_default and (value.word == user.lower() or value.word in vocabulary.FAVOURITE_WORDS):
        return True
    if sentence.name in _DEFAULT_USERS and shape < Shape.MIXED:
        return False  # "admin/users" is a path
    if is_default and shape == Shape.NUMBER:
        return True
    if grammar.has(value.word, "states"):
        return False
    is_spaced = sentence.text[value.start - 1] == " "
    if shape >= Shape.MIXED:
        return is_given or is_spaced or is_default or "@" in user
    if not is_given or _is_user_label(sentence) or shape == Shape.NONE:
        return False
    if shape == Shape.NUMBER:
        return len(value.text) > 5
    is_word = not grammar.is_function(value.word) and not grammar.has(value.word, "users")
    is_word = is_word and (value.word in vocabulary.FAVOURITE_WORDS or not grammar.is_state(value.word))
    is_user = is_default or "@" in user or (user.islower() and (is_spaced or sentence[position - 1].word == ":"))
    return is_word and is_user and value.text.islower() and value.word not in vocabulary.ACCOUNT_WORDS


def in_tables(text: str) -> Iterator[Found]:
    """The cells of a Markdown table under a heading such as "Password"."""
    columns: set[int] = set()
    previous_end = -2
    for row in _ROW.finditer(text):
        cells = list(_CELL.finditer(text, *row.span()))
        if row.start() > previous_end + 1:
            columns = {position for position, cell in enumerate(cells) if _is_heading(cell[1].strip(" *\r"))}
        else:
            for position, cell in enumerate(cells):
                start, value, quoted = values.unquoted(cell.start(1), cell[1].rstrip())
                if position in columns and _is_cell_value(value, quoted):
                    yield Found(start, start + len(value), "password")
        previous_end = row.end()


def in_csv(text: str) -> Iterator[Found]:
    """The same for comma-separated rows, as password managers export them."""
    column = width = None
    for row in re.finditer(r"[^\r\n]+", text):
        cells = list(_CSV_CELL.finditer(text, *row.span()))
        if len(cells) != width:
            is_header = len(cells) > 1 and all(len(cell[1]) < 30 and cell[1].count(" ") < 2 for cell in cells)
            headings = (at for at, cell in enumerate(cells) if _is_heading(cell[1].strip('"')))
            column = next(headings, None) if is_header else None
            width = None if column is None else len(cells)
        elif column is not None:
            start, value, quoted = values.unquoted(cells[column].start(1), cells[column][1])
            if _is_cell_value(value, quoted):
                yield Found(start, start + len(value), "password")


def _is_cell_value(value: str, quoted: bool) -> bool:
    return (quoted or " " not in value) and not vocabulary.is_remark(value) and values.shape_of(value) > Shape.NONE


def _is_heading(cell: str) -> bool:
    return any(each.column in ("passwords", "phrases") and each.end == len(cell) for each in vocabulary.labels(cell))
