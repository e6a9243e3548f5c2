"""The password that the grammar of a sentence points to. `weighing` has the last word.

Two things decide: how firmly the grammar ties a word to the label, and how much the word looks like a password. The
firmer the tie, the less the look matters, down to "my password is sunshine".
"""

import re
from collections.abc import Iterator

from compartmentd.scanner import values
from compartmentd.scanner.findings import BLANK, Found
from compartmentd.scanner.sentences import COLONS, Candidate, Sentence, Tie
from compartmentd.scanner.tokens import Token
from compartmentd.scanner.values import Shape
from compartmentd.scanner.vocabulary import ACCOUNT_WORDS, is_unspaced

_YEAR = re.compile(r"(?:19|20)\d\d")
# Turkish and Hungarian.
_CASE_ENDING = re.compile(
    r"(?<=[\d!])(?:['’](?:[dt][ıiuüae][rn]?|y?[ıiuüae]|y?l[ae]|y[dm][ıiuü]ş?)|-r[ae])\Z|['’][dt][ıiuü]r\Z"
)
_MODEL = re.compile(r"[A-Z]{1,4}\d+[A-Z]?")  # or a ticket, or a price
_KANA = re.compile("[\u3040-\u30ff]+")


def given_by(sentence: Sentence) -> Iterator[Found]:
    given, near, done = False, None, -1
    for each in sentence.candidates():
        if each.position <= done or (given and not _is_another(sentence, each)):
            continue
        if BLANK in each.token.text:
            given = given or each.tie > Tie.NEAR or near is None
        elif (last := _value_from(sentence, each)) is not None:
            given, done = True, last
            yield _found(each.token, sentence[last])
        elif _stands_out(sentence, each):
            if given or values.is_chosen(each.token.text):
                given = True
                yield _found(each.token, each.token)
            near = near or each.token
    if not given and (token := _subject(sentence) or near or _stands_out_before(sentence)):
        yield _found(token, token)


def _found(first: Token, last: Token) -> Found:
    return Found(first.start, end_of(last), "password")


def end_of(token: Token) -> int:
    """Without a case ending."""
    ending = None if token.quoted else _CASE_ENDING.search(token.text)
    return token.end - (len(ending[0]) if ending else 0)


def is_sure(sentence: Sentence) -> bool:
    """That the label means a password, which "pass" and "clave" need not."""
    if sentence.label.column != "loose" or sentence.has_account:
        return True
    is_field = not sentence[-1].text.isalpha() or any(sentence.has(back, "users") for back in (-2, -3))
    return is_field and (sentence[0].word in COLONS or sentence[1].word in COLONS)


def _is_another(sentence: Sentence, each: Candidate) -> bool:
    """As in "from x to y", "was x and is now y", and "x or y"."""
    is_last = sentence.ends_clause(each.position) and not sentence.is_place(each.position)
    if values.is_chosen(each.token.text) or (each.shape == Shape.STRONG and is_last):
        return True
    if sentence.becomes(each.position - 1) or (sentence.changed and sentence.is_closed(each.position)):
        return True
    follows = sentence.has(each.position - 1, "links", "fillers", "joins") and not sentence.names_another(each.position)
    return follows and each.shape >= (Shape.MIXED if sentence.is_function(each.position - 2) else Shape.STRONG)


def _value_from(sentence: Sentence, each: Candidate) -> int | None:
    """The position of the value's last token, if a value starts here."""
    if each.tie == Tie.NEAR or sentence.is_topic:
        return None
    if each.tie == Tie.GIVEN and is_sure(sentence) and not each.token.quoted:
        last = (_glued_end if is_unspaced(each.token.text[0]) else _phrase_end)(sentence, each.position)
        if last is not None:
            return last
    return each.position if _is_value(sentence, each) else None


def _is_value(sentence: Sentence, each: Candidate) -> bool:
    position, token, tie, shape = each
    if shape == Shape.NONE or (tie < Tie.GIVEN and sentence.names_another(position)):
        return False
    if not is_sure(sentence):
        is_qualified = sentence.grammar.is_english and sentence[-1].text.isalpha() and not sentence.is_function(-1)
        least = Shape.STRONG if is_qualified or position > 3 else Shape.MIXED  # "boarding pass"
        return shape >= least and sentence.ends_clause(position) and not _MODEL.fullmatch(token.text)
    if token.quoted:
        return tie == Tie.GIVEN or position == 0 or shape >= Shape.MIXED
    if shape == Shape.WORD:
        return _is_weak_value(sentence, each)
    if shape == Shape.NUMBER:
        is_year = _YEAR.fullmatch(token.text) and not (tie == Tie.GIVEN and sentence.has(position - 1, "links"))
        counts = sentence.has(position + 1, "states") or (tie < Tie.GIVEN and not sentence.ends_clause(position))
        return not is_year and not counts
    if tie == Tie.GIVEN:
        return shape > Shape.NAME or not _could_be_place(sentence, position) or sentence.ends_clause(position)
    if sentence.is_place(position) or (sentence.has(position + 1, "links") and not sentence.is_closed(position)):
        return False  # "mật khẩu db01 là x"
    return shape > Shape.NAME or (position == 0 and sentence.ends_clause(position))


def _could_be_place(sentence: Sentence, position: int) -> bool:
    """Many languages have one word for the "to" of a change and for "on"."""
    return sentence.becomes(position - 1) and not sentence.has(position - 1, "links")


def _is_weak_value(sentence: Sentence, each: Candidate) -> bool:
    position, token, tie, _ = each
    if token.text.endswith("?") or not (sentence.is_word(position) or sentence.has_favourite(position)):
        return False
    if tie == Tie.BESIDE:
        return position == 0 and _needs_no_verb(sentence, position)
    if not sentence.ends_clause(position) or sentence.is_compound():
        return False
    if sentence.label.ending and not (sentence.changed and "en" not in sentence.label.languages):
        return False  # "passwords are ..." speaks of all
    if sentence[position - 1].word in COLONS:
        return not sentence.has(-1, "general")
    if _could_be_place(sentence, position):
        return _is_new_value(sentence, position)
    if token.text[0] >= "\u0590":  # in its own script, only a plain "is x" sets a word apart from the sentence
        is_japanese = "ja" in sentence.label.languages
        is_open = sentence.has(position + 1, "became", "fillers") or (is_japanese and not _KANA.fullmatch(token.text))
        return sentence.has(position - 1, "links") and not is_open
    is_general = sentence.grammar.head_last and sentence.has(-1, "general")
    return not is_general and not any(sentence.has(back, "askers") for back in range(-5, 0))


def _is_new_value(sentence: Sentence, position: int) -> bool:
    token = sentence[position]
    if sentence.has(position - 1, "sources") and not sentence.has(position - 1, "becomes"):
        return sentence.has(position + 1, "becomes") and token.word not in ACCOUNT_WORDS
    if token.word in ACCOUNT_WORDS or sentence.grammar.is_locative(token.word):
        return False
    return token.text.islower() or sentence.grammar.head_last or not sentence.has(position - 1, "places")


def _needs_no_verb(sentence: Sentence, position: int) -> bool:
    """As in "user mira, password x"."""
    token, grammar = sentence[position], sentence.grammar
    is_noun = token.text.islower() or "de" in sentence.label.languages
    if sentence.label.ending or not is_noun or token.word in ACCOUNT_WORDS:
        return False
    if sentence.has_favourite(position) and sentence.has(position + 1, "places") and token.word != "testing":
        return True
    if not sentence.ends_clause(position):
        return sentence.has(-1, "introducers") and sentence.has(position + 1, "places") and token.text.isascii()
    if token.text.isascii() and sentence.name[0] > "\u036f":
        return True
    is_listed = any(sentence.has(back, "users", "others") for back in range(-2, -6, -1)) and not sentence.has(
        -1, "articles"
    )
    is_introduced = sentence.has(-1, "introducers") or (
        sentence.has(-1, "articles") and any(sentence.has(back, "introducers") for back in (-2, -3))
    )
    is_listed = is_listed or (sentence[-1].word == "(" and sentence[position + 1].word == ")")
    is_listed = is_listed or (sentence.has(-1, "joins") and sentence.has(-3, "introducers", "roles"))
    return is_listed or is_introduced or (grammar.head_last and grammar.verbless)


def _glued_end(sentence: Sentence, position: int) -> int | None:
    """Of a value such as 我爱你1314."""
    for last in range(position + 1, position + 4):
        token = sentence[last]
        if token.start != sentence[last - 1].end or (not sentence.is_word(last - 1) and last - 1 == position):
            break
        if token.text.isdigit():
            return last if len(token.text) > 2 and sentence.ends_clause(last) else None
    return None


def _phrase_end(sentence: Sentence, position: int) -> int | None:
    """Of a value of several words without quotes."""
    last = position
    while (following := sentence[last + 1]).text[:1].isalnum() and not sentence.is_function(last + 1):
        if is_unspaced(following.text[0]) or following.quoted or sentence.grammar.is_change(following.word):
            break
        last += 1
    words = sentence.after[position : last + 1]
    if len(words) < 2 or not sentence.ends_clause(last) or not words[0].text.isalpha() or sentence.is_compound():
        return None
    states = sum(not sentence.is_word(each) for each in range(position, last + 1))
    if sentence.label.column == "phrases":
        return last if states < (2 if len(words) > 3 else 1) else None
    if sentence.label.ending or not all(each.text.isascii() for each in words) or _could_be_place(sentence, position):
        return None
    if all(each.text.istitle() or each.text.rstrip("!").isdigit() for each in words) and not words[-1].text.isalpha():
        return last
    if states:
        return last if states == 1 and len(words) > 3 and words[0].word == "correct" else None
    is_numbered = words[-1].text.rstrip("!").isdigit()
    if sentence.name[0] > "\u036f":  # in another script than the sentence
        return last if not words[0].text.istitle() or is_numbered else None
    # Only English has enough of its common words in the table to tell a phrase from a clause.
    return last if is_numbered or len(words) > (2 if sentence.grammar.is_english else 3) else None


def _stands_out(sentence: Sentence, each: Candidate) -> bool:
    """Whether a word that no grammar ties to the label can only be its value."""
    position, token, _, shape = each
    if " " in token.text or (sentence.is_topic and not values.is_chosen(token.text)):
        return False
    if values.is_chosen(token.text):
        return not sentence.has(position - 1, "users", "others")
    if sentence.names_another(position) or not is_sure(sentence):
        return False
    if shape == Shape.STRONG:
        return not sentence.is_place(position) or sentence.ends_clause(position)
    if sentence.is_place(position):
        return False
    if shape == Shape.MIXED and not _MODEL.fullmatch(token.text):
        is_subject = sentence.has(position + 1, "links") and position < 2
        return sentence.ends_clause(position) or not (is_subject or sentence.has(position - 1, "joins"))
    if not sentence.ends_clause(position):
        return False
    if shape == Shape.WORD:  # "пароль от роутера sunshine"
        is_foreign = token.text.isascii() and sentence[position - 1].text[:1] > "\u036f"
        return (
            sentence.grammar.verbless
            and is_foreign
            and sentence.is_word(position)
            and _needs_no_verb(sentence, position)
        )
    if shape == Shape.NUMBER:
        return len(token.text) > 5 and token.text.isdigit() and position < 6 and not sentence.grammar.is_english
    return token.quoted and shape == Shape.NAME


def _subject(sentence: Sentence) -> Token | None:
    if (each := sentence.subject()) is None or each.shape == Shape.NONE:
        return None
    position, token, tie, shape = each
    if shape == Shape.STRONG:
        return token
    if not is_sure(sentence) or sentence.has(position - 1, "users", "others", "states", "articles"):
        return None
    if shape == Shape.MIXED:
        return token
    if tie < Tie.GIVEN or not sentence.is_word(position):
        return None
    if token.quoted or shape > Shape.WORD:
        return None if _YEAR.fullmatch(token.text) else token
    is_whole = position == -len(sentence.before) or sentence.has(position + 1, "roles")
    is_definite = token.text.islower() or sentence.has(position + 2, "articles")
    return token if is_whole and is_definite and token.text.isascii() and not sentence.is_compound() else None


def _stands_out_before(sentence: Sentence) -> Token | None:
    for position in range(-2, -len(sentence.before) - 1, -1):
        shape = sentence.shape(position) if is_sure(sentence) and not sentence.is_topic else Shape.NONE
        is_entered = shape >= Shape.MIXED and sentence.has(position - 1, "introducers")
        is_entered = is_entered and not sentence.has(position - 1, "places") and not sentence[position].quoted
        if (is_entered or values.is_chosen(sentence[position].text)) and not sentence.has(
            position - 1, "users", "others", "articles"
        ):
            return sentence[position]
    return None
