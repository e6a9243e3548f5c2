"""The words and phrases around a label that could be its value."""

import re
from collections.abc import Iterator
from functools import partial
from itertools import groupby
from typing import NamedTuple

from compartmentd.scanner import frequency, judging, keys, logins, passwords, values, vocabulary
from compartmentd.scanner.findings import Found
from compartmentd.scanner.sentences import COLONS, Sentence, Tie
from compartmentd.scanner.tokens import Token
from compartmentd.scanner.values import Shape

_FARTHEST_WORD = 14  # tokens from the label
_LONGEST_PHRASE = 9  # words
_NO_EDGE = ("links", "places", "joins", "fillers")  # of a phrase
_CODE = re.compile(
    r"""(?x) \A[).\]|] | \A=[a-z]+[A-Z]?[a-z]*\Z | \A<\D | "" | </ | ` | \[" | \A[bfr]["']
    | \w\.\w+\( | \(\)(?!\w) | \\n
    | \A[a-z_]+=(?:[a-z_.]+|None|True|False)\)*\Z | \A_?(?:[A-Z][a-z]+)*(?:Password|Secret|Keyring)(?:[A-Z][a-z]+)+\Z"""
)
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
        inside = [at for at in sentence.positions() if start < sentence[at].end and sentence[at].start < end]
        if inside and not _is_code(sentence, inside[0], inside[-1]):
            covered.update(inside)
            yield Place(start, end, inside[0], inside[-1], ties.get(inside[0]), by_grammar=True)
    for position in _within_reach(sentence):
        token = sentence[position]
        if position in covered or not _could_be_value(sentence, position, ties.get(position)):
            continue
        yield Place(token.start, passwords.end_of(token), position, position, ties.get(position))
        user = _AFTER_USER.match(token.text)
        if user and values.shape_of(token.text[user.end() :]) > Shape.WORD:
            yield Place(token.start + user.end(), token.end, position, position, ties.get(position))
    for first, last in (*_phrases(sentence), *_numbers(sentence)):
        if (span := (sentence[first].start, sentence[last].end)) not in proposed:
            yield Place(*span, first, last, ties.get(first))


def _within_reach(sentence: Sentence) -> Iterator[int]:
    """Up to where the same label comes again, which has a better claim to what lies beyond."""
    for side in (range(len(sentence.after)), range(-1, sentence.positions().start - 1, -1)):
        for position in side:
            yield position
            if sentence[position].word == sentence.name:
                break


def _phrases(sentence: Sentence) -> Iterator[tuple[int, int]]:
    """Runs of plain words in one script, from where a value could start to where a clause could end."""
    if sentence.label.column not in ("passwords", "phrases"):
        return
    shortest = 2 if sentence.label.column == "phrases" else 3
    reach = [each for each in _within_reach(sentence) if each >= 0 and sentence[each].word != sentence.name]
    for first in filter(partial(_could_start_phrase, sentence), reach[:_FARTHEST_WORD]):
        script = _script(sentence[first])
        for last in reach[first + 1 : first + _LONGEST_PHRASE]:
            if _script(sentence[last]) != script and not sentence[last].word.isdigit():
                break
            ends = sentence.ends_clause(last) or sentence.has(last + 1, "introducers")
            ends = ends or _script(sentence[last + 1]) != script
            if ends and last - first + 1 >= shortest and not sentence.has(last, *_NO_EDGE, "articles", "closers"):
                yield first, last
    yield from _phrases_before(sentence)


def _could_start_phrase(sentence: Sentence, position: int) -> bool:
    script = _script(sentence[position])
    if not script or sentence.has(position, *_NO_EDGE) or any(each.text == "." for each in sentence.after[:position]):
        return False
    if script == "unspaced":  # where every sentence is a run of pieces
        return sentence[position - 1].word in COLONS or (
            sentence.label.column == "phrases" and sentence.has(position - 1, "links")
        )
    is_led = sentence.has(position - 1, "links", "becomes", "fillers", "spellings", "roles", "introducers")
    return position == 0 or is_led or _script(sentence[position - 1]) != script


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
    if link is None or (script := _script(sentence[link - 1])) in ("", "unspaced"):
        return
    for first in range(link - 2, link - _LONGEST_PHRASE, -1):
        if _script(sentence[first]) != script:
            return
        if link - first > 2 and not sentence.has(first, *_NO_EDGE):
            yield first, link - 1


def _script(token: Token) -> str:
    """Empty for what cannot be a word of a phrase."""
    if (
        token.quoted
        or not token.text[:1].isalpha()
        or _CODE.search(token.text)
        or values.shape_of(token.text) > Shape.WORD
    ):
        return ""
    return "unspaced" if vocabulary.is_unspaced(token.text[0]) else "latin" if token.text[0] < "\u0370" else "other"


def _is_code(sentence: Sentence, first: int, last: int) -> bool:
    written = sentence.text[sentence[first].start : sentence[last].end]
    return _CODE.search(written) is not None and not values.is_chosen(written)


def _could_be_value(sentence: Sentence, position: int, tie: Tie | None) -> bool:
    shape, token = sentence.shape(position), sentence[position]
    if shape == Shape.NONE or sentence.is_function(position) or _is_code(sentence, position, position):
        return False
    if sentence.label.column == "keys":
        if judging.names_public(sentence.text[max(sentence.label.start - 20, 0) : sentence.label.end]):
            return False
        return shape > Shape.WORD and len(token.text) > 7 and token.text.isascii() and " " not in token.text
    if token.quoted and (shape == Shape.WORD or " " in token.text):
        is_password = sentence.label.column != "logins" and passwords.is_sure(sentence)
        return is_password and sentence.text[token.start - 1] != "`" and not vocabulary.has_label(token.text)
    return shape > Shape.WORD or (abs(position) < _FARTHEST_WORD and _could_be_weak(sentence, position, tie))


def _could_be_weak(sentence: Sentence, position: int, tie: Tie | None) -> bool:
    """A sentence is full of plain words, so one needs some reason to be weighed at all."""
    token = sentence[position]
    is_chosen, is_joined = vocabulary.is_often_chosen(token.word), values.is_joined_words(token.text)
    if sentence.label.column == "logins":
        return is_joined or (sentence[position - 1].word == "/" and (is_chosen or sentence.is_word(position)))
    if is_chosen or is_joined:
        return "labels" not in vocabulary.lists_with(token.word) or tie == Tie.GIVEN
    if not sentence.is_word(position) or "labels" in vocabulary.lists_with(token.word):
        return False
    is_unusual = frequency.is_unusual(token.word) and (len(token.word) > 4 or vocabulary.is_unspaced(token.word[0]))
    is_pointed_at = tie == Tie.GIVEN or sentence.has(position - 1, "links", "introducers")
    is_pointed_at = is_pointed_at or sentence.has(position + 1, "roles", "links")
    if not passwords.is_sure(sentence):  # In English, "pass" is mostly a verb.
        return is_unusual and not sentence.grammar.is_english
    # English is also the language of technical writing, which has many rare words.
    return is_pointed_at or (is_unusual and not sentence.grammar.is_english)


def _by_grammar(sentence: Sentence) -> Iterator[Found]:
    if sentence.label.column == "keys":
        yield from keys.given_by(sentence)
        return
    yield from logins.given_by(sentence)
    if sentence.label.column != "logins":
        yield from passwords.given_by(sentence)
