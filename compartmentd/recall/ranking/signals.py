"""The second step of a search: what is known of each candidate, as numbers for the relevance model.

A signal is named `group.name`, and `--explain` shows what each group adds. A change here needs a new fit.
"""

import math

import numpy as np

from compartmentd.recall.arrays import Bools, Floats, Ints
from compartmentd.recall.entries import Filter
from compartmentd.recall.model.encoder import SENSE_BITS
from compartmentd.recall.model.traits import CERTAIN, Asks, Holds, Says
from compartmentd.recall.ranking import timing
from compartmentd.recall.ranking.candidates import SEEDS, Candidates
from compartmentd.recall.ranking.query import Query
from compartmentd.recall.storage.table import NO_PROJECT, Table
from compartmentd.recall.text.terms import analyse, term_of

Signals = dict[str, Floats | Ints | Bools | float]

SAMPLE = 500
OFFSETS = np.array([[-1], [1], [-2], [2]])  # the two memories before and after one
SITTING_SECONDS = 1800
_ASKS = [f"query.{trait.name.lower()}" for trait in Asks]
_TRAITS = [f"kind.{trait.name.lower()}" for trait in Says] + [f"kind.holds_{trait.name.lower()}" for trait in Holds]


def signals(table: Table, query: Query, found: Candidates, filter: Filter, between: Floats) -> Signals:
    """`between` has the cosine of every two candidates."""
    slots = found.slots
    around = np.minimum(np.maximum(found.places + OFFSETS, 0), len(found.searched) - 1)
    held = found.keywords.held_by(found.searched[np.concatenate([found.places[None], around])])
    sample = found.cosines[: found.own_count or None : found.own_count // SAMPLE + 1]
    usual = float(sample.sum()) / len(sample)
    spread = math.sqrt(float(np.square(sample - usual).sum()) / len(sample)) + 0.02
    traits = table.traits.values[slots].T / np.float32(CERTAIN)
    return {
        **_of_query(query, found, filter),
        **_of_meaning(found, between, usual, spread),
        **_of_keywords(table, query, found, held[:, 0]),
        **_of_senses(table, query, slots),
        **_of_context(table, found, around, held, usual, spread),
        **_of_dates(table, query, slots),
        **_of_projects(table, query, slots, filter),
        **_of_people(table, query, found, held[:, 0]),
        **_of_change(table, query, found, between),
        **dict(zip(_TRAITS, traits, strict=True)),
        "kind.gives_time": traits[Holds.TIME] * ("asks_time" in query.meanings),
        "kind.gives_amount": traits[Holds.AMOUNT] * ("asks_amount" in query.meanings),
        "kind.length": np.log1p(table.text_terms.values[slots].astype(np.float32)),
        "reference.pack": table.from_pack.values[slots],
        "reference.unwanted": found.in_large_pack * (query.asks[Asks.TASK] + query.asks[Asks.PROJECT]),
        "reference.wanted": found.in_large_pack * query.asks[Asks.WORLD],
        "kind.steers_task": (traits[Says.RULE] + traits[Says.TASTE]) * query.asks[Asks.TASK],
    }


def _of_query(query: Query, found: Candidates, filter: Filter) -> Signals:
    meanings = query.meanings
    return {
        **dict(zip(_ASKS, query.asks, strict=True)),
        **{f"query.says_{word}": word in meanings for word in ("user", "coming", "lately", "asks_time")},
        "query.small_talk": max(math.log(1.0001 - query.asks[Asks.CHAT]), -6),
        "query.knows_role": bool(query.in_role),
        "query.has_role": bool(query.roles),
        "query.has_period": bool(query.periods),
        "query.words": math.log1p(len(query.words)),
        "query.known": found.keywords.known,
        "query.memories": math.log1p(min(found.own_count, 2000)),
        "query.in_project": bool(filter.place and filter.place.in_project),
        "query.has_owner": bool(found.owner),
        "query.names_owner": any(term in query.terms for term in found.owner),
    }


def _of_meaning(found: Candidates, between: Floats, usual: float, spread: float) -> Signals:
    cosines, scores = found.cosines[found.places], found.scores[found.places]
    return {
        "meaning.cosine": cosines,
        "meaning.behind": cosines - cosines.max(),
        "meaning.unusual": (cosines - usual) / spread,
        "meaning.rough": scores - scores.max(),
        "meaning.central": between[:, :SEEDS].sum(axis=1) / min(len(cosines), SEEDS),
        "meaning.like_best": between[scores.argmax()],
    }


def _of_keywords(table: Table, query: Query, found: Candidates, held: Floats) -> Signals:
    rarity, stems = found.keywords.rarity, query.stem_count
    share, weighed = found.keywords.shares @ held, held * rarity[:, None]
    lacking, is_known = (1 - held[:stems].T) * rarity[:stems], found.keywords.is_known[:stems]
    # A word that all the best candidates hold does not tell them apart.
    telling = found.keywords.shares * (1.05 - held[:, :SEEDS].sum(axis=1) / SEEDS)
    return {
        "keywords.share": share,
        "keywords.behind": share - share.max(),
        "keywords.amount": np.log1p(weighed.sum(axis=0)),
        "keywords.forms": np.log1p(weighed[stems:].sum(axis=0)),
        "keywords.rarest": weighed.max(axis=0, initial=0),
        "keywords.all": held[:stems].all(axis=0),
        "keywords.lacks_known": (lacking * is_known).max(axis=1, initial=0),
        "keywords.lacks_unknown": (lacking * ~is_known).max(axis=1, initial=0),
        "keywords.lacks_name": (lacking * query.is_name[:stems] > 0).any(axis=1),
        "keywords.broad": share / (share.max() + 0.01) * query.asks[Asks.ALL],
        "keywords.telling": telling @ held,
        "keywords.phrases": _phrases(table, query, found),
    }


def _phrases(table: Table, query: Query, found: Candidates) -> Floats:
    """The weight of the query's words that a candidate has side by side, as the query does."""
    terms, lengths = table.keywords.terms.joined(found.slots)
    held = np.zeros((len(query.pairs), len(found.slots)))
    asked = np.array(query.terms, np.uint32)[query.pairs]
    pairs, starts = ((asked[:, :1] == terms[:-1]) & (asked[:, 1:] == terms[1:])).nonzero()
    held[pairs, lengths.cumsum().searchsorted(starts, side="right")] = 1
    return np.asarray(found.keywords.shares[query.pairs].min(axis=1, initial=1) @ held)


def _of_senses(table: Table, query: Query, slots: Ints) -> Signals:
    """How nearly each candidate holds what each token of the query means there."""
    senses, lengths = table.senses.joined(slots)
    bits = np.unpackbits(senses.view(np.uint8)).reshape(-1, SENSE_BITS).astype(np.float32)
    cosines = 2 * query.senses @ bits.T - query.senses.sum(axis=1, keepdims=True)
    counts = lengths // (SENSE_BITS // 32)
    starts, weights = counts.cumsum() - counts, query.sense_weights
    nearest = np.maximum.reduceat(cosines, starts, axis=1)
    best, usual = nearest.max(axis=1, keepdims=True), nearest.sum(axis=1, keepdims=True) / len(slots)
    match, telling = weights @ nearest / weights.sum(), weights * (best - usual + 0.01)[:, 0]
    weights = weights[:, None] / weights.max()
    return {
        "similar_words.match": match,
        "similar_words.behind": match - match.max(),
        "similar_words.unusual": match - match.sum() / len(slots),
        "similar_words.telling": telling @ (nearest - usual) / telling.sum(),
        "similar_words.best": (weights * nearest).max(axis=0),
        "similar_words.missing": (weights * (0.7 - nearest)).max(axis=0),
        "similar_words.elsewhere": (weights * (best - nearest)).max(axis=0),
        "similar_words.asked_for": np.add.reduceat(cosines.max(axis=0), starts) / counts,
    }


def _of_context(table: Table, found: Candidates, around: Ints, held: Floats, usual: float, spread: float) -> Signals:
    """A sentence or a reply leaves its subject to those stored just before and after it."""
    slots, others = found.slots, found.searched[around]
    together = (around == found.places + OFFSETS) & ~table.from_pack.values[slots]
    together &= table.namespace.values[slots] == table.namespace.values[others]
    together &= table.discovered.values[slots] == table.discovered.values[others]
    together &= np.abs(table.created.values[slots] - table.created.values[others]) <= SITTING_SECONDS
    lacking = held[:, 1:] * together * (1 - held[:, :1])
    lent = found.keywords.shares @ lacking.transpose(1, 0, 2)
    lifts = (found.cosines[around] - usual) / spread * together
    # In a list of unrelated notes, the neighbours of the best matches are no nearer to the query than any other.
    coherence = float(lifts[:, :10].sum()) / (int(together[:, :10].sum()) + 4)
    trust, asked = min(max(coherence, 0), 1), together[0] & (table.traits.values[others[0], Holds.QUESTION] > 0)
    strong = np.maximum(found.scores[around] - found.scores[found.places[:SEEDS]].min(), 0) * together * trust
    return {
        "context.before": lent[0] * trust,
        "context.after": lent[1] * trust,
        "context.around": found.keywords.shares @ lacking.max(axis=1) * trust,
        "context.reply": lent[0] * asked,
        "context.near_question": strong[0] * asked,
        "context.near_before": strong[0],
        "context.near_around": strong[1:].sum(axis=0),
        "context.topic": lifts.sum(axis=0) / (together.sum(axis=0) + 0.5) * trust,
        "query.coherence": coherence,
    }


def _of_dates(table: Table, query: Query, slots: Ints) -> Signals:
    today, own = query.today.toordinal(), ~table.from_pack.values[slots]
    until, age = timing.days_until(table, slots, today), np.maximum(today - table.discovered.values[slots], 0)
    timely, coming = query.asks[Asks.TIME], "coming" in query.meanings and not query.periods
    soon, fresh = (until >= 0) * 14 / (14 + np.abs(until)), own * 3 / (3 + age)
    return {
        "date.learned": timing.learned_in(table, slots, query.periods) if query.periods else 0,
        "date.named": timing.names_day_in(table, slots, query.periods) if query.periods else 0,
        "date.soon": soon,
        "date.passed": until < 0,
        "date.wanted_soon": soon * timely,
        "date.next": coming * np.where(until < 0, -0.5, soon),
        "date.latest": ("lately" in query.meanings) * fresh,
        "date.wanted_fresh": fresh * timely,
    }


def _of_projects(table: Table, query: Query, slots: Ints, filter: Filter) -> Signals:
    numbers = table.project.values[slots]
    if not numbers.any():
        return dict.fromkeys(("project.here", "project.other", "project.elsewhere", "project.named"), 0.0)
    here, asked, place = table.here(filter.place, slots), set(query.terms), filter.place
    present = set(numbers.tolist())
    named = [
        number
        for projects, number in table.projects.items()
        if place and number in present and not asked.isdisjoint(_terms_of(place.project_name(projects)))
    ]
    other = ~here & (numbers != NO_PROJECT)
    return {
        "project.here": here,
        "project.other": other,
        "project.elsewhere": other & ~table.general.values[slots],
        "project.named": other & (numbers[:, None] == np.array(named)).any(axis=1),
    }


def _terms_of(name: str) -> list[int]:
    return [term_of(word) for word in analyse(name)[0]]


def _of_people(table: Table, query: Query, found: Candidates, held: Floats) -> Signals:
    slots = found.slots
    named, traits = table.holding(found.owner)[slots], table.traits.values[slots]
    is_owner = named | (traits[:, Holds.USER] > 0)
    in_role, says_role = found.in_role[found.places], held[query.role_places].any(axis=0)
    asks_own = query.asks[Asks.ME] + query.asks[Asks.TASK] + ("user" in query.meanings) / 2
    other = ~named * traits[:, Holds.NAME] * bool(found.owner) / CERTAIN
    return {
        "owner.named": named,
        "owner.meant": is_owner * asks_own * (not query.roles),
        "owner.someone_else": other,
        "owner.not_meant": other * asks_own * (not query.roles),
        "owner.in_role": in_role,
        "owner.says_role": says_role,
        "owner.lacks_role": bool(query.roles) & ~in_role & ~says_role,
        "owner.anothers_role": says_role & ~is_owner & ~in_role,
    }


def _of_change(table: Table, query: Query, found: Candidates, between: Floats) -> Signals:
    """Of two memories on one matter the later more likely holds. `changes` judges that pair by pair, afterwards."""
    slots, scores = found.slots, found.scores[found.places]
    newness, project = table.newness(slots), table.project.values[slots]
    later = (newness[:, None] < newness) & (project[:, None] == project) & ~table.from_pack.values[slots]
    changes = table.traits.values[slots, Says.CHANGE] / CERTAIN
    nearness = np.maximum(between - between[:, :SEEDS].mean(), 0) * later
    superseded, past = table.superseded.values[slots], query.asks[Asks.PAST]
    has_later, follows = nearness.max(axis=1), (nearness * np.exp(10 * (scores - scores.max()))[:, None]).max(axis=0)
    return {
        "change.superseded": superseded,
        "change.has_later": has_later,
        "change.has_change": (nearness * changes).max(axis=1),
        "change.follows": follows,
        "change.past_superseded": past * superseded,
        "change.past_earlier": past * (has_later - follows),
        "change.past_change": past * changes,
    }
