"""A life as an index in this process, plain or altered, for fitting and for judging quickly."""

import math
import random
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime, time
from functools import cache

from compartmentd.memory.access import STARTER_FACTS
from compartmentd.memory.packs import starter_pack
from compartmentd.recall.entries import Filter, IndexEntry, Projects
from compartmentd.recall.index import Index
from compartmentd.recall.model.features import Featurizer
from compartmentd.recall.text.languages import FILLERS
from compartmentd.recall.text.terms import analyse
from fitting.lives import TODAY, Life, Memory, Question, dated, day

NOW = datetime.combine(TODAY, time(12), UTC).timestamp()


class Remembering(Featurizer):
    """A fit meets each text many times."""

    def __init__(self):
        super().__init__()
        self._described, self._encoded = {}, {}

    def describe_many(self, texts):
        new = list({text for text in texts if text not in self._described})
        self._described.update(zip(new, super().describe_many(new), strict=True))
        return [self._described[text] for text in texts]

    def encode(self, texts):
        new = [text for text in texts if text not in self._encoded]
        self._encoded.update(zip(new, super().encode(new), strict=True))
        return [self._encoded[text] for text in texts]


featurizer = cache(Remembering)


@dataclass(frozen=True)
class Folder:
    project: str | None

    @property
    def in_project(self) -> bool:
        return self.project is not None

    def is_here(self, projects: Projects) -> bool:
        return self.project in projects

    def project_name(self, projects: Projects) -> str:
        return projects[0].rpartition("/")[2]


class Vault:
    """Its rows are the life's memories and then the starter facts. `names` has each row's id, or a fact's text."""

    def __init__(self, life: Life, *, starter: bool = True) -> None:
        facts = starter_pack().facts if starter else []
        self.life, self.texts = life, [dated(memory.text) for memory in life.memories]
        superseded = {old for memory in life.memories for old in memory.supersedes}
        described = featurizer().describe_many(self.texts)
        entries = [
            IndexEntry(
                features=described[number],
                namespace="main",
                tags=memory.tags,
                created=NOW - 100 + number / 1000,
                discovered=day(memory.when).toordinal(),
                expires_at=math.inf,
                importance=memory.importance,
                from_pack=False,
                opinion=memory.opinion,
                quarantined=False,
                superseded=memory.id in superseded,
                projects=(memory.project,) if memory.project else (),
            )
            for number, memory in enumerate(life.memories)
        ]
        entries += [
            IndexEntry(fact.features, STARTER_FACTS, fact.tags, 0, 1, math.inf, 0.5, True, False, False)
            for fact in facts
        ]
        self.texts += [fact.text for fact in facts]
        self.names = [memory.id for memory in life.memories] + self.texts[len(life.memories) :]
        self.index = Index(featurizer(), self.texts.__getitem__)
        self.index.add(entries)

    def filter(self, project: str | None = None, *, hook: bool = False) -> Filter:
        namespaces = ["main"] if hook else ["main", STARTER_FACTS]
        return Filter(namespaces=namespaces, now=NOW, zone=UTC, place=Folder(project), elsewhere=not hook)


def thinned(life: Life, share: float, rng: random.Random) -> Life:
    """With a share of its memories. A few of the questions that lose their answers stay, as unanswerable ones."""
    kept = [memory for memory in life.memories if rng.random() < share]
    ids, questions = {memory.id for memory in kept}, []
    for question in life.questions:
        if answers := [each for each in question.answers if each in ids]:
            questions.append(replace(question, answers=answers))
        elif rng.random() < (0.08 if question.answers else share):
            questions.append(
                replace(question, answers=[], related=[*question.related, *life.earlier(question.answers)])
            )
    return replace(life, memories=kept, questions=questions)


def tiny(life: Life, rng: random.Random) -> Life:
    """A vault on its first day: the answers to a question or two, what they replaced, and a few others."""
    asked = rng.sample([question for question in life.questions if 0 < len(question.answers) < 3], rng.choice([1, 2]))
    ids = {name for question in asked for name in (*question.answers, *life.earlier(question.answers))}
    ids |= {memory.id for memory in life.memories if ids & {*memory.replaces, *memory.supersedes}}
    ids |= {memory.id for memory in rng.sample(life.memories, rng.randrange(4))}
    answered = [
        replace(q, answers=kept) for q in life.questions if (kept := [name for name in q.answers if name in ids])
    ]
    others = [
        replace(q, answers=[])
        for q in life.questions
        if ids.isdisjoint({*q.answers, *q.related, *life.earlier(q.answers)})
    ]
    return replace(
        life,
        memories=[memory for memory in life.memories if memory.id in ids],
        questions=answered + rng.sample(others, 2),
    )


def unanswered(life: Life, rng: random.Random) -> Life:
    """Without the answers to some of its questions, which are then near misses, and with a few of the others."""
    plain = [question for question in life.questions if question.kind in ("plain", "me", "across", "project")]
    asked = rng.sample(plain, min(len(plain) // 2, 12))
    gone = {
        name for question in asked for name in (*question.answers, *question.related, *life.earlier(question.answers))
    }
    others = [question for question in plain if gone.isdisjoint(question.answers)][: len(asked)]
    memories = [memory for memory in life.memories if gone.isdisjoint([memory.id, *memory.repeats])]
    return replace(life, memories=memories, questions=others + [replace(each, answers=[]) for each in asked])


def crowded(life: Life, others: Sequence[Life]) -> Life:
    """With the memories of other lives before its own."""
    more = [Memory(f"{other.name}/{m.id}", m.text, m.when, m.sort) for other in others for m in other.memories]
    return replace(life, memories=more + life.memories)


def elliptical(life: Life) -> Life:
    """Each sentence without the words of the two before it, as terse notes are: context must then supply them."""

    def without(text: str, earlier: str) -> str:
        said = set(analyse(earlier)[0])
        return re.sub(
            r"[\u3400-\u9fff]{2}|\w{3,}", lambda word: "" if said >= set(analyse(word[0])[0] or [""]) else word[0], text
        )

    texts = [memory.text for memory in life.memories]
    shorter = [without(text, " ".join(texts[max(at - 2, 0) : at])) for at, text in enumerate(texts)]
    return replace(
        life, memories=[replace(memory, text=text) for memory, text in zip(life.memories, shorter, strict=True)]
    )


def keyword_questions(life: Life, strangers: Sequence[Life], count: int, rng: random.Random) -> list[Question]:
    """A word or a few, as people and agents look things up. Every memory that holds them answers."""
    superseded = {old for memory in life.memories for old in memory.supersedes}
    held = {m.id: set(analyse(f"{m.text} {' '.join(m.tags)}")[0]) for m in life.memories if m.id not in superseded}
    questions = []
    for _ in range(count):
        is_strange = rng.random() < 0.2
        memory = rng.choice((rng.choice(strangers) if is_strange else life).memories)
        words = re.findall(r"[\u3400-\u9fff]{1,2}|[^\W\u3400-\u9fff][\w./-]{2,}\w", re.sub(r"\{.*?\}", "", memory.text))
        words = [word for word in words if word.lower() not in FILLERS] + memory.tags
        asked = " ".join(rng.sample(words, min(len(words), 1 if is_strange else rng.choice([1, 1, 1, 2, 3]))))
        if not is_strange and rng.random() < 0.1:
            asked = dated(memory.text)
        terms = set(analyse(asked)[0])
        answers = [name for name, own in held.items() if terms <= own]
        if terms and len(answers) <= 8 and bool(answers) != is_strange:
            later = [m.id for m in life.memories if {*m.replaces, *m.repeats} & set(answers)]
            questions.append(Question(asked, "keyword", memory.project if answers else None, answers, later))
    return questions


def with_decoys(life: Life, names: Sequence[str], rng: random.Random) -> Life:
    """Only the questions that turn on a person or a day, with copies of their answers that have another of either.

    Lives seldom hold two memories that differ in nothing else, though real vaults do.
    """
    memories, questions, by_id = list(life.memories), [], {memory.id: memory for memory in life.memories}
    for question in life.questions:
        answer, decoys = by_id[question.answers[0]] if len(question.answers) == 1 else None, []
        if answer and question.kind == "time" and (named := re.search(r"\{\+(\d+):", answer.text)):
            for shift in (-rng.randint(20, 60), rng.randint(10, 60)):
                text = answer.text.replace(named[0], f"{{{int(named[1]) + shift:+}:")
                decoys.append(replace(answer, text=text, when=answer.when if shift > 0 else f"{shift - 9}d"))
        elif answer and question.kind in ("me", "task") and (subject := re.match(r"[^\W\d]{3,}", answer.text)):
            is_named = sum(f" {subject[0]}" in memory.text for memory in life.memories) and subject[0] not in (
                "User",
                "The",
            )
            if is_named and subject[0].istitle() and subject[0].lower() not in question.text.lower():
                decoys.append(replace(answer, text=answer.text.replace(subject[0], rng.choice(names))))
        for decoy in decoys:
            memories.insert(
                rng.randrange(len(memories)),
                replace(decoy, id=f"decoy{len(memories)}", replaces=[], supersedes=[], repeats=[]),
            )
        questions += [question] * bool(decoys)
    return replace(life, memories=memories, questions=questions)
