"""The few words that ranking has to recognise. A language that is missing here is still searched."""

import re

from compartmentd.recall.text.terms import UNINDEXED

# Words that make a sentence a question, and pronouns. They say nothing about which memory is meant.
FOREIGN_FILLERS = frozenset(
    """
    wer wen wem wo wohin woher wann warum wie welche welcher welches welchen welchem ich mein meine meinen meiner
    ist sind habe der die das und ein eine für qué que quién quien cuál cual cuándo cuando dónde donde cómo como
    cuánto cuántos cuántas mi mis es el la los las de qui quoi quel quelle quels quelles quand où comment combien
    pourquoi je mon ma mes est le les des du une qual quais quem onde quando quanto quantos meu minha cosa chi dove
    quale quanti perché mio mia il di è wat wie waar wanneer welke hoe waarom mijn ik het een co kto gdzie kiedy jak
    jaki jaka ile mój moja jest ne kim nerede hangi nasıl kaç nedir benim apa siapa kapan mana berapa bagaimana saya
    yang gì nào đâu ai bao nhiêu tôi của là что кто где когда как какой какая какое какие каком какую каких сколько
    почему кем я мой моя моё мои мою меня мне ما ماذا من أين متى كيف كم أي هل هو هي क्या कौन कहाँ कब कैसे कितने
    कितनी कितना किस मैं मेरा मेरी मेरे मुझे है
    什么 是什么 什么时候 谁 哪 哪里 哪个 哪些 多少 为什么 怎么 如何 吗 我 我的 的 是
    何 誰 どこ いつ どの 私 私の 私は は の を です ですか ますか か
    뭐 무엇 누가 어디 언제 어떤 어떻게 내 내가 나 อะไร ใคร ที่ไหน ไหน เมื่อไหร่ เท่าไหร่ ฉัน ของฉัน
    """.split()
)
ENGLISH_FILLERS = UNINDEXED | frozenset(
    "about am any can could many much should so some tell there these those us will would".split()
)
FILLERS = FOREIGN_FILLERS | ENGLISH_FILLERS

# A question about oneself, which a pack fact seldom answers.
PERSONAL = re.compile(
    r"\b(?:my|our|mein\w*|unser\w*|mis?|nuestr\w+|mon|ma|mes|notre|meu|minha|mi[oa]|mijn|мо[йяёеию]|наш\w*"
    r"|am i|(?<!how )do (?:i|we)|did (?:i|we))\b|我的|私の|của tôi",
    re.IGNORECASE,
)

# A statement that says of itself that something has changed.
CHANGE = re.compile(
    r"\b(?:now|no longer|any ?more|instead|these days|from now|moved?|switch(?:ed)?|migrated|changed|replaced|renamed"
    r"|upgraded|downgraded|updated|postponed|rescheduled|cancell?ed|stopped|quit|dropped|took over|went (?:up|down)"
    r"|jetzt|nicht mehr|umgezogen|gewechselt|verschoben|ahora|ya no|mud[óoa]\w*|cambi\w+|maintenant|désormais"
    r"|déménagé|changé|agora|adesso|теперь|больше не|переех\w+|перенес\w*|смени\w+|chuyển|bây giờ|đổi|artık)\b"
    r"|现在|不再|改[到成为用]|换[到成了]|搬|迁|移転|移行|変更|引っ越|이제|변경|이사|옮|ย้าย|เปลี่ยน|الآن|انتقل|बदल",
    re.IGNORECASE,
)
NEGATION = re.compile(
    r"\b(?:no|not|never|none|off|without|cannot|nicht|nie|kein\w*|nunca|sin|pas|jamais|sans|não|non|niet|не|нет|không"
    r"|değil|لا|ليس)\b|n['’]t\b|[不没未无非]|ない|ません|않|ไม่|नहीं",
    re.IGNORECASE,
)

# Each month in English, German, Spanish, French, Portuguese, Italian, Dutch and Russian, without accents.
MONTHS = {
    name: number
    for number, names in enumerate(
        (
            "january jan januar enero janvier janeiro gennaio januari январь января январе",
            "february feb februar febrero fevrier fevereiro febbraio februari февраль февраля феврале",
            "march mar marz marzo mars marco maart март марта марте",
            "april apr abril avril aprile апрель апреля апреле",
            "may mai mayo maio maggio mei маи мая мае",
            "june jun juni junio juin junho giugno июнь июня июне",
            "july jul juli julio juillet julho luglio июль июля июле",
            "august aug agosto aout augustus август августа августе",
            "september sep sept septiembre septembre setembro settembre сентябрь сентября сентябре",
            "october oct oktober octubre octobre outubro ottobre октябрь октября октябре",
            "november nov noviembre novembre novembro ноябрь ноября ноябре",
            "december dec dezember diciembre decembre dezembro dicembre декабрь декабря декабре",
        ),
        start=1,
    )
    for name in names.split()
}

# How many days ago a phrase's period began and ended, without accents.
RECENTLY = {
    phrase: days
    for days, phrases in {
        (0, 0): "today,heute,hoy,aujourd'hui,hoje,oggi,сегодня,今天,今日,hom nay",
        (1, 1): "yesterday,gestern,ayer,ontem,ieri,вчера,昨天,昨日,hom qua",
        (6, 0): "this week,diese woche,esta semana,cette semaine,этои неделе,这周,今週,tuan nay",
        (13, 1): "last week,letzte woche,semana pasada,semaine derniere,прошлои неделе,上周,先週,tuan truoc",
    }.items()
    for phrase in phrases.split(",")
}

# What a question asks for, and how to tell that a text gives one.
ANSWER_KINDS = [
    (re.compile(asked, re.IGNORECASE), re.compile(given, re.IGNORECASE))
    for asked, given in (
        (
            r"^(?:when|how long|since when)\b|\b(?:what|which) (?:year|month|day|date|time)\b",
            r"\d{4}|\d:\d\d|\b(?:yesterday|today|tonight|tomorrow|last|next|ago|since|recently|week(?:s|end)?|months?"
            r"|years?|\w{3,6}day|(?:jan|febr)uary|march|april|june|july|august|(?:septem|octo|novem|decem)ber)\b",
        ),
        (
            r"\b(?:how (?:many|much|old)|wie ?viele?|wann|cu[aá]nt[oa]s?|cuándo|combien|quant[oaie]s?|сколько|когда"
            r"|bao nhiêu|năm nào|khi nào)\b|多少|哪一?年|什么时候|何时|いくら|いくつ|何年|いつ|얼마|언제",
            r"\d|\b(?:two|three|four|five|six|seven|eight|nine|ten|twelve|twice|half|hundred|thousand|million)\b",
        ),
    )
]
