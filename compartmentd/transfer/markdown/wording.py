"""What a line's words show it to be: a title, a field, a statement, or the continuation of what came before."""

import re

_CJK = "\u3040-\u30ff\u3400-\u9fff"
_WORD = re.compile(rf"[{_CJK}]{{1,2}}|[^\W_{_CJK}]+(?:['’][^\W_]+)?")
_SENTENCE_END = re.compile(
    r"(?<=[^\W\d]{3}[.!?])(?<!Mrs\.)(?<!Prof\.)\s+(?=[^a-z\s])|(?<=[\d)`\"”%][.!?])(?<!^\d\.)\s+(?=[A-Z])"
    r"|(?<= [a-z]{2}[.!?])(?<! vs\.)(?<! cf\.)\s+(?=[A-Z])|(?<=[。！？])(?![」”）。！？])"
)
_ENDED = re.compile(r"[.!?。！？…][)\"'”’」*_~]{0,3}$")
_FIELD = re.compile(r"[^\s:：.,]{1,30}(?: [^\s:：.,]{1,30}){0,3}(?::\s+|：\s*)\S")
# Words that say what kind of file or section this is, and nothing about what is in it.
_FILLER = frozenset(
    """memory memories note notes log logs fact facts misc miscellaneous index readme untitled general other
    more overview summary context details info information long term longterm daily journal diary session sessions
    conversation claude auto inbox main list new md txt and the a key important people persons contacts topics pages
    docs areas resources vault content src 记忆 長期 长期 笔记 日志 日记 备注 其他 メモ notizen""".split()
)
_POINTS_AHEAD = re.compile(
    r"\b(?:these|following|below|follows|folgende\w*|suivant\w*|siguientes?)\b|以下|如下|下列|다음"
    r"|^(?:things|stuff|what|never|always|avoid|do not|don['’]?ts?|to ?do)\W*$"
    r"|^(?:things|what) (?:\w+ ){0,3}(?:to|not|never)\b",
    re.IGNORECASE,
)
_POINTS_BACK = re.compile(
    r"(?:he|she|they|his|her|their|it|its|this|that|these|those|but|however|otherwise|instead|unless|except|because"
    r"|therefore|and|or|then|er|ihre?|seine?|aber|sonst|elle|ils?|mais|sinon|ella|él|pero|он|она|они|но"
    r"|у (?:него|неё|нее|них)|его|её|(?:anh|chị|cô|ông|bà) ấy)[ ,'’]"
    r"(?!(?:file|note|page|document|project|repo|repository|week|month|year|morning|is your)\b)"
    r"|(?:why|reason|how to apply|exception|a|answer)[:：]|[—―]"
    r"|[他她它但]|否则|不过|因此|所以|彼女?[はがの]|그녀|그[는가]",
    re.IGNORECASE,
)
_SUBTITLE = re.compile(r"\*[^\W_][^*]*\*|_[^\W_][^_]*_|【[^【】]+】|[一二三四五六七八九十]{1,3}、[^，]+")
_ORDER = re.compile(r"(?:use|never|always|prefer|avoid|do not|don['’]t|no|keep|run) ", re.IGNORECASE)
_FORM_FIELD = re.compile(
    r"(?:name|what to call them|pronouns|time ?zone|notes?|e-?mail|phone|address|age|location|birthday|tags|links"
    r"|related|status|source|author|company|role|website|aliases|references)[:：]",
    re.IGNORECASE,
)
_PLACEHOLDER = re.compile(
    r"(?:[^:]{1,40}: *)?[_*]\((?:optional|(?:add|record|track|keep|fill|describe|document|what|how)\b)[^\n]*\)[_*]",
    re.IGNORECASE,
)


def words(text: str) -> list[str]:
    """Two Chinese or Japanese characters count as one."""
    return _WORD.findall(text.casefold())


def sentences(text: str) -> list[str]:
    """Each with the space that follows it. What is struck out or quoted is not parted from its marks."""
    found, start, seen, opened = [], 0, 0, 0
    for end in _SENTENCE_END.finditer(text):
        passed, seen = text[seen : end.end()], end.end()
        opened ^= sum((passed.count(mark) % 2) << bit for bit, mark in enumerate(("~~", '"', "`")))
        if not opened or seen - start > 2000:
            found.append(text[start:seen])
            start, opened = seen, 0
    return [*found, text[start:]] if text[start:] else found


def has_substance(text: str) -> bool:
    return bool(re.search(r"\w|[^\x00-\x7f]", text)) and not _PLACEHOLDER.fullmatch(text)


def is_ended(text: str) -> bool:
    return bool(_ENDED.search(text[-5:]))


def is_open(text: str) -> bool:
    """It ends in a colon."""
    return text.rstrip("*_").endswith((":", "："))


def is_field(text: str) -> bool:
    return bool(_FIELD.match(text))


def is_form_field(text: str) -> bool:
    """A name that templates leave blank."""
    return bool(_FORM_FIELD.fullmatch(text))


def is_filler(title: str) -> bool:
    return all(word in _FILLER for word in words(title)) and not re.search("[❌🚫⛔✅✓✗⚠👍👎]", title)


def points_ahead(text: str) -> bool:
    return bool(_POINTS_AHEAD.search(text))


def points_back(text: str) -> bool:
    return bool(_POINTS_BACK.match(text)) and not text.startswith("IT ")


def is_joint(line: str) -> bool:
    """All that stands between two blocks of code with one lead."""
    return line.casefold().strip(":： ") in (
        "or",
        "and",
        "nor",
        "oder",
        "und",
        "ou",
        "et",
        "o",
        "y",
        "或",
        "或者",
        "или",
    )


def is_title(line: str) -> bool:
    """A line with no markup that still cannot be a claim: `Never do these`, `Linh Vo`, `ALLERGIES`."""
    if is_ended(line) or is_field(line) or len(line) > 80:
        return False
    is_name = len(line.split()) <= 3 and all(word[0].isupper() for word in line.split())
    return is_name or points_ahead(line)


def is_subtitle(line: str) -> bool:
    """`*Recent months*`, `【禁止事项】` or `一、不要做的事`"""
    is_marked = len(line) <= 80 and _SUBTITLE.fullmatch(line)
    return bool(is_marked) and not is_ended(line) and not is_field(line) and len(words(line)) <= 8


def is_statement(title: str) -> bool:
    """Whether a title with nothing under it says something: `Use pnpm in every repository`, but not `Next steps`."""
    count = len(words(title))
    if is_open(title) or points_ahead(title) or is_filler(title):
        return count > 6
    is_title_case = all(word[0].isupper() for word in title.split() if len(word) > 3 and word[0].isalpha())
    if _ORDER.match(title) or is_field(title) or is_ended(title):
        return count > 1
    return count > 4 or (count > 2 and not is_title_case)


def names(sentence: str, subject: str) -> bool:
    """`The bakery's oven is new` needs no `oven` in front of it. `Mocks, to avoid the database` needs its `Avoid`."""
    if _ORDER.match(subject + " ") or points_ahead(subject):
        return False
    return f" {' '.join(words(subject))} " in f" {' '.join(words(sentence[:200]))} "


def starts_with(text: str, title: str) -> bool:
    """`The kiln runs hot` needs no `Kiln` in front of it."""
    text, title = re.sub(r"^the ", "", text[: len(title) + 5].casefold()), title.casefold()
    return text.startswith(title) and text[len(title) : len(title) + 1] in ("", " ", ":")
