"""What speaks for or against a word near a label being its value. `weights.tsv` says how much each clue counts."""

import re
from collections.abc import Iterator

from compartmentd.scanner import frequency, judging, passwords, values, vocabulary
from compartmentd.scanner.findings import BLANK
from compartmentd.scanner.places import Place
from compartmentd.scanner.sentences import COLONS, Sentence
from compartmentd.scanner.tokens import STOP
from compartmentd.scanner.values import Shape

_LOOKS = {
    "hex": r"[0-9a-f]{7,}",
    "upper hex": r"(?:0x)?[0-9A-F]{8,}",
    "uuid": r"(?i:[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12})",
    "base32": r"[A-Z2-7]{16,}",
    "ticket": r"#?[A-Z]{1,10}[-_#/]?\d[\d/-]*[A-Z]{0,2}",
    "upper": r"[A-Z\d_/-]+",
    "prefixed": r"[a-z]{1,8}[_-][A-Za-z\d]{8,}",
    "slug": r"[a-z\d]+(?:[-_.][a-z\d]+)+",
    "code": r"[A-Za-z]+(?:[._][A-Za-z]+)+\W*|[A-Za-z][a-z]+(?:[A-Z][a-z]+){2,}",
    "word and number": r"[^\W\d_]{4,}\d{2,}",
    "word and digit": r"[^\W\d_]{3,}\d",
    "year": r"(?:19|20)\d\d",
    "with year": r".+(?:19|20)\d\d\W?",
    "path": r"[\w.-]*(?:/[\w.-]*)+",
    "setting": r"[\w.-]+[=:].+",
    "capitals and number": r"[A-Z][a-z]{2,}(?:[-_.]?[A-Za-z][a-z]+)*[-_.]?\d+",
    "groups": r"\w{4,6}(?:-\w{4,6}){3,}",
    "model": r"[A-Za-z]{0,3}-?[A-Z]{1,4}-?\d{1,4}[A-Za-z]{0,3}\d?\+?",
    "short number": r"[^\W\d_]+\d\d?",
    "snake": r"[a-z]+(?:_[a-z]+)+\d?",
    "camel": r"[a-z]+(?:[A-Z][a-z]+)+",
    "leet": r"(?i:.*[a-z][013457@$][a-z]{2}.*)",
    "question": r".*\?",
    "exclaimed": r".*!",
    "numbered": r"[^\W\d_]+(?:[-_][^\W\d_]+)*[-_]v?0?\d",
    "counting": r".*(?:123|qwer|asdf|000|111|666|888|999).*",
}
_PATTERNS = {name: re.compile(pattern) for name, pattern in _LOOKS.items()}
_KINDS_OF_CHARACTER = (("[A-Z]+", "A"), (r"[^\W\dA_]+", "a"), (r"\d+", "9"), (r"[^Aa9 ./_:-]+", "!"))
_CODE = re.compile(r"\w\(\w|\(\)|``|[{}]| = |\A#|\bdef ")
_LETTERS = re.compile(r"[^\W\d_]{3,}")


def about(sentence: Sentence, place: Place) -> list[str]:
    value = sentence.text[place.start : place.end]
    shape, column = values.shape_of(value.replace(" ", "") if value[0].isdigit() else value), sentence.label.column
    sort = _sort(sentence, place, value, shape)
    family = sort if sort in ("word", "number") else "mixed"
    label = "passwords" if column == "phrases" or (column == "loose" and passwords.is_sure(sentence)) else column
    if column == "keys" and judging.names_credential(sentence.text[: sentence.label.end]):
        label = "named keys"
    ties = list(_ties(sentence, place))
    if sort == "phrase":
        looks = list(_looks_of_phrase(sentence, place))
        return [
            f"phrase of {column}",
            *(f"phrase of {column}, {each}" for each in (*looks, *ties)),
            *(f"phrase, {each}" for each in (*looks, *ties, *_wording(sentence, place))),
        ]
    looks = list(_looks(sentence, place, value, shape))
    if sort == "word":
        sort = "rare word" if frequency.is_unusual(vocabulary.lower(value)) else "common word"
    return [
        sort,
        f"{sort} of {label}",
        f"{sort} of {column} column",
        f"{family} of '{sentence.name}'",
        *(f"{each} of {label}" for each in looks),
        *looks,
        *ties,
        *(f"{sort}, {each}" for each in ties),
        *(f"{family}, {each}" for each in (*ties, *_wording(sentence, place))),
        *(f"{sort} of {label}, {each}" for each in ties),
    ]


def _sort(sentence: Sentence, place: Place, value: str, shape: Shape) -> str:
    if sentence[place.first].quoted and (shape == Shape.WORD or " " in value):
        return "quotation"
    if place.first != place.last and not (place.by_grammar and " " not in value):
        return "number" if value.replace(" ", "").isdigit() else "phrase"
    if shape < Shape.STRONG and values.is_joined_words(value):
        return "joined words"
    if len(value) >= 16 and judging.looks_random(value):
        return "random"
    return "chosen" if values.is_chosen(value) else shape.name.lower()


def _looks(sentence: Sentence, place: Place, value: str, shape: Shape) -> Iterator[str]:
    outline = value[:60]
    for pattern, sign in _KINDS_OF_CHARACTER:
        outline = re.sub(pattern, sign, outline)
    yield f"outline {outline if len(outline) < 7 else 'long'}"
    yield f"{shape.name.lower()}, length {_step(len(value), 4, 5, 6, 7, 9, 12, 15, 19, 31, 32, 39, 40, 63, 64)}"
    yield from (f"like {name}" for name, pattern in _PATTERNS.items() if pattern.fullmatch(value[:100]))
    if judging.looks_random(value):
        yield "like random"
    for word in _LETTERS.findall(vocabulary.lower(value[:40]))[:3]:
        yield from (f"{'is' if value.isalpha() else 'holds'} {each}" for each in _classes(sentence, word))
    if shape == Shape.WORD and " " not in value and not values.is_joined_words(value):
        yield from (f"ends in -{value[-size:].lower()}" for size in (1, 2, 3))
        yield f"rarity {frequency.rarity(value.lower())}{', capital' if value[0].isupper() else ''}"
        yield _script(sentence, place)
    if sentence[place.first].quoted:
        yield "in code style" if sentence.text[place.start - 1] == "`" else "in quotes"
    elif sentence[place.first].start < place.start:
        yield f"after a user and {sentence.text[place.start - 1]}"


def _looks_of_phrase(sentence: Sentence, place: Place) -> Iterator[str]:
    positions = range(place.first, place.last + 1)
    words = [sentence[each].word for each in positions]
    yield f"{_step(len(words), 2, 3, 4, 5, 6)} words"
    yield f"{min(sum(map(sentence.is_function, positions)), 3)} function words"
    yield f"{min(sum(frequency.rarity(word) == frequency.RARE for word in words), 3)} rare words"
    yield f"mean rarity {round(2 * sum(map(frequency.rarity, words)) / len(words)) / 2}"
    yield f"starts with rarity {frequency.rarity(words[0])}"
    yield _script(sentence, place)
    yield from (f"starts with {each}" for each in _kinds(sentence, place.first))
    yield from (f"ends with {each}" for each in _kinds(sentence, place.last))
    yield from {f"holds {each}" for word in words for each in _classes(sentence, word)}
    if any(sentence[each].text[0].isupper() for each in positions):
        yield "has capitals"


def _script(sentence: Sentence, place: Place) -> str:
    first = sentence[place.first].text[0]
    if first > "\u036f":
        return f"script {_step(ord(first), 0x58F, 0xDFF)}"
    is_foreign = any(each.text[:1].isalpha() and each.text > "\u036f" for each in (*sentence.before, *sentence.after))
    return "script foreign" if is_foreign or sentence.name > "\u036f" else "script latin"


def _classes(sentence: Sentence, word: str) -> Iterator[str]:
    yield from sentence.grammar.columns(word)
    yield from vocabulary.lists_with(word)
    if sentence.grammar.is_state(word):
        yield "remark"


def _kinds(sentence: Sentence, position: int) -> list[str]:
    token = sentence[position]
    if BLANK in token.text:
        return ["taken"]
    if token.word in (STOP, ",", "/", "(", ")") or token.word in COLONS:
        return [":" if token.word in COLONS else token.word]
    shape = sentence.shape(position)
    is_common = shape <= Shape.WORD and token.word.isalpha() and frequency.rarity(token.word) < frequency.RARE
    return list(_classes(sentence, token.word)) or ["a common word" if is_common else f"a {shape.name.lower()}"]


def _ties(sentence: Sentence, place: Place) -> Iterator[str]:
    first, last, label = place.first, place.last, sentence.label
    side = "after" if first >= 0 else "before"
    between = range(first) if first >= 0 else range(last + 1, 0)
    lefts = _kinds(sentence, first - 1) if first else ["label"]
    rights = _kinds(sentence, last + 1) if last != -1 else ["label"]
    tie = place.tie.name.lower() if place.tie is not None else "untied"
    ends = sentence.ends_clause(last) and last != -1
    yield f"grammar {'agrees' if place.by_grammar else 'disagrees'}"
    yield f"{side} at {_step(len(between), 0, 1, 2, 4, 7, 12)}"
    yield f"{side}, {tie}, {'ends clause' if ends else 'goes on'}"
    yield from (f"left {each}" for each in lefts)
    yield from (f"right {each}" for each in rights)
    if first > 1 or first < 0:
        yield from (f"second left {each}" for each in _kinds(sentence, first - 2))
    yield from {f"{side} {each}" for position in between for each in _kinds(sentence, position)}
    gap = (label.end, place.start) if first >= 0 else (place.end, label.start)
    lead = sentence[first - 3].start or sentence[first - 2].start or sentence[first - 1].start
    start, end = sentence.span
    others = [each for each in sentence.positions() if not first <= each <= last]
    leading = [each for each in range(first - 3, first) if each >= 0 or first < 0]
    facts = {
        "topic": sentence.is_topic,
        "compound": sentence.is_compound(),
        "changed": sentence.changed,
        "becomes": sentence.becomes(first - 1),
        "closed": sentence.is_closed(last),
        "account": sentence.has_account,
        "label with ending": bool(label.ending),
        "names another": sentence.names_another(first),
        "place": sentence.is_place(first),
        "identifier between": vocabulary.names_identifier(sentence.text[slice(*gap)]),
        "identifier just before": vocabulary.names_identifier(sentence.text[lead : place.start][-40:]),
        "identifier just after": vocabulary.names_identifier(sentence.text[place.end : sentence[last + 2].end]),
        "identifier in sentence": vocabulary.names_identifier(
            f"{sentence.text[start : place.start]} {sentence.text[place.end : end]}"
        ),
        "question": sentence.text[end : end + 1] in ("?", "？", "؟") or "?" in sentence.text[end - 1 : end],
        "user between": any(sentence.has(each, "users") for each in between),
        "store before": any(vocabulary.is_store(sentence[each].word) for each in range(first - 7, first)),
        "user just before": any(sentence.has(each, "users") for each in leading),
        "name just before": first != 0 and _is_name(sentence, first - 1),
        "in code": _CODE.search(sentence.text, start, end) is not None,
        "comma between": any(sentence[each].word == "," for each in between),
        "nothing else stands out": not any(sentence.shape(each) > Shape.NUMBER for each in others),
        "opens sentence": first < 0 and sentence[first - 1].word == STOP,
        "label between": vocabulary.has_label(sentence.text[slice(*gap)]),
        "one is taken": any(BLANK in sentence[each].text for each in others),
        "another looks better": any(
            sentence.shape(each) >= max(Shape.MIXED, sentence.shape(first) + 1) for each in others
        ),
    }
    yield from (name for name, holds in facts.items() if holds)


def _is_name(sentence: Sentence, position: int) -> bool:
    """Such as a brand, which a model's number follows."""
    token = sentence[position]
    is_inside = sentence[position - 1].word != STOP and token.text.isascii() and token.text.isalpha()
    return is_inside and token.text[0].isupper() and not sentence.is_function(position)


def _wording(sentence: Sentence, place: Place) -> Iterator[str]:
    """The very words, which teach what the tables lack."""
    yield f"left '{sentence[place.first - 1].word if place.first else ''}'"
    yield f"right '{sentence[place.last + 1].word if place.last != -1 else ''}'"
    yield f"label before '{sentence[0].word if place.first else ''}'"
    yield f"label after '{sentence[-1].word if place.last != -1 else ''}'"
    near = (*range(place.first - 5, place.first), *range(place.last + 1, place.last + 4))
    yield from {f"near '{sentence[each].word[:6]}'" for each in near if sentence[each].word[:1].isalpha()}


def _step(number: int, *steps: int) -> str:
    return next((f"up to {step}" for step in steps if number <= step), "more")
