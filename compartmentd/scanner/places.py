"""The words and phrases around a label that could be its value."""

import re
from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple

from compartmentd.scanner import frequency, keys, logins, passwords, values, vocabulary
from compartmentd.scanner.findings import Found
from compartmentd.scanner.sentences import Sentence, Tie
from compartmentd.scanner.tokens import STOP, Token
from compartmentd.scanner.values import Shape

_FARTHEST_WORD = 14  # tokens from the label
_LONGEST_PHRASE = 9  # words
_AFTER_USER = re.compile(r"[\w.@+\\-]{1,60}[:/=](?!/)")


class Place(NamedTuple):
    """In the text, and among the sentence's tokens."""

    start: int
    end: int
    first: int
    last: int
    tie: Tie | None = None
    by_grammar: bool = False


def around(sentence: Sentence) -> Iterator[Place]:
    proposed = {(start, end) for start, end, _ in _by_grammar(sentence)}
    tied = [*sentence.candidates(), *filter(None, [sentence.subject()])]
    ties = {each.position: each.tie for each in tied}
    covered: set[int] = set()
    for start, end in sorted(proposed):
        if inside := [
            each for each in sentence.positions() if start < sentence[each].end and sentence[each].start < end
        ]:
            covered.update(inside)
            yield Place(start, end, inside[0], inside[-1], ties.get(inside[0]), by_grammar=True)
    for position in sentence.positions():
        token = sentence[position]
        if position in covered or not _could_be_value(sentence, position):
            continue
        yield Place(token.start, passwords.end_of(token), position, position, ties.get(position))
        user = _AFTER_USER.match(token.text)
        if user and values.shape_of(token.text[user.end() :]) > Shape.WORD:
            yield Place(token.start + user.end(), token.end, position, position, ties.get(position))
    for first, last in (*_phrases(sentence), *_numbers(sentence)):
        if (span := (sentence[first].start, sentence[last].end)) not in proposed:
            yield Place(*span, first, last, ties.get(first))


def _phrases(sentence: Sentence) -> Iterator[tuple[int, int]]:
    """Runs of plain words in one script, from where a value could start to where a clause could end."""
    if sentence.label.column not in ("passwords", "phrases"):
        return
    for first in range(min(len(sentence.after), _FARTHEST_WORD)):
        if sentence[first].word == STOP and sentence[first].text != "\n":
            break
        script = _script(sentence[first])
        is_led = sentence.has(first - 1, "links", "becomes", "fillers") or not _script(sentence[first - 1])
        is_led = is_led or (sentence.label.column == "phrases" and sentence.has(first - 1, "introducers"))
        is_led = is_led or _script(sentence[first - 1]) != script or sentence.has(first - 1, "spellings", "roles")
        if not script or not (first == 0 or is_led) or sentence.has(first, "links", "places", "joins", "fillers"):
            continue
        for last in range(first + 1, first + _LONGEST_PHRASE):
            if _script(sentence[last]) != script and not sentence[last].word.isdigit():
                break
            ends = sentence.ends_clause(last) or _script(sentence[last + 1]) != script
            is_long = last - first > (0 if sentence.label.column == "phrases" else 1)
            if ends and is_long and not sentence.has(last, "places", "articles", "links", "joins"):
                yield first, last
    yield from _phrases_before(sentence)


def _numbers(sentence: Sentence) -> Iterator[tuple[int, int]]:
    """A long number that is written in groups, as on a router."""
    if sentence.label.column != "passwords":
        return
    for is_number, run in groupby(range(len(sentence.after)), key=lambda each: sentence[each].word.isdigit()):
        if is_number and len(groups := list(run)) > 2:
            yield groups[0], groups[-1]


def _phrases_before(sentence: Sentence) -> Iterator[tuple[int, int]]:
    """As in "I chose x y z as the passphrase". Nothing marks where it starts, so each start is weighed."""
    link = next((each for each in range(-1, -6, -1) if sentence.has(each, "roles", "links")), None)
    if link is None or not (script := _script(sentence[link - 1])):
        return
    for first in range(link - 2, link - _LONGEST_PHRASE, -1):
        if _script(sentence[first]) != script:
            return
        if link - first > 2 and not sentence.has(first, "links", "places", "joins", "fillers"):
            yield first, link - 1


def _script(token: Token) -> str:
    """Empty for what cannot be a word of a phrase."""
    if token.quoted or not token.text[:1].isalpha() or values.shape_of(token.text) > Shape.WORD:
        return ""
    return "" if vocabulary.is_unspaced(token.text[0]) else "latin" if token.text[0] < "\u0370" else "other"


def _could_be_value(sentence: Sentence, position: int) -> bool:
    shape, token = sentence.shape(position), sentence[position]
    if shape == Shape.NONE or sentence.is_function(position):
        return False
    if token.text.startswith((")", ".")) or _is_label(token):
        return False
    if sentence.label.column == "keys":
        return shape > Shape.WORD and len(token.text) > 7 and token.text.isascii()
    if shape > Shape.WORD or token.quoted:
        return True
    is_near = -_FARTHEST_WORD < position < _FARTHEST_WORD
    is_word = sentence.is_word(position) or vocabulary.is_often_chosen(token.word) or values.is_joined_words(token.text)
    if sentence.label.column == "logins":
        return is_near and is_word and (sentence[position - 1].word == "/" or values.is_joined_words(token.text))
    if passwords.is_sure(sentence):
        return is_near and is_word
    # In English, "pass" is mostly a verb.
    is_unusual = vocabulary.is_often_chosen if sentence.grammar.is_english else frequency.is_unusual
    return is_near and is_word and is_unusual(token.word)


def _is_label(token: Token) -> bool:
    return (
        "labels" in vocabulary.lists_with(token.word)
        and not vocabulary.is_often_chosen(token.word)
        and not token.quoted
    )


def _by_grammar(sentence: Sentence) -> Iterator[Found]:
    if sentence.label.column == "keys":
        yield from keys.given_by(sentence)
        return
    yield from logins.given_by(sentence)
    if sentence.label.column != "logins":
        yield from passwords.given_by(sentence)
