"""The vault at a glance, for its owner: running counts, one page of memories, and a readable part of the relations."""

import heapq
from collections import Counter, deque
from datetime import date, datetime, timedelta

import numpy as np

from compartmentd.handlers import replies
from compartmentd.handlers.relations import listed_relation
from compartmentd.handlers.request import handles
from compartmentd.memory import lookup, times
from compartmentd.memory.call import Call
from compartmentd.memory.history import predecessors
from compartmentd.memory.relations import count_relations, has_held, hidden_relations, in_effect
from compartmentd.memory.types import Memory, Relation, clean_tags
from compartmentd.protocol.operations.overview import (
    AuthorSeries,
    Browse,
    Edge,
    Entities,
    Entity,
    FindEntities,
    GetGraph,
    GetOverview,
    GetStory,
    Graph,
    Growth,
    Node,
    Overview,
    Page,
    Story,
)
from compartmentd.recall.arrays import Floats, Ints, largest
from compartmentd.recall.text import folding
from compartmentd.recall.text.folding import fold

DAY = 86_400
FEWEST_DAYS, MOST_STEPS = 7, 120
MOST_AUTHORS, MOST_TAGS = 7, 200
MOST_VERSIONS, MOST_RELATIONS = 50, 100

MOST_NODES, MOST_EDGES = 48, 72
MOST_NEIGHBOURS, MOST_AROUND = 20, 30  # with a focus, whose edges each show their predicate
FAIR_SHARE = 5  # of edges for one entity, until the others have had theirs
CONSIDERED = 1500
SUGGESTIONS = 8


@handles(GetOverview)
def overview(call: Call, _: GetOverview) -> Overview:
    catalog = call.catalog
    namespaces = call.spanned(None, with_packs=False)
    rows = catalog.index.select(call.filter(namespaces))
    authors, created = catalog.counts.provenance(rows)
    expiries = np.fromiter(catalog.expiries.copy().values(), np.float64)
    week_end = times.end_of(call.today + timedelta(7), call.zone)
    tags = catalog.counts.tags(
        without=[memory for each in catalog.expired(call.now) if (memory := catalog.get(Memory, each))]
    )
    counts = call.sizes()
    return Overview(
        memories=len(rows),
        this_week=int((created > call.now - 7 * DAY).sum()),
        quarantined=len(rows) - len(catalog.index.select(call.filter(namespaces, quarantined=False))),
        expiring_this_week=int(((expiries > call.now) & (expiries <= week_end)).sum()),
        relations=count_relations(call),
        growth=_growth(call, authors, created),
        namespaces=sorted(counts.items(), key=lambda pair: (-pair[1], pair[0])),
        tags=tags.most_common(MOST_TAGS),
        distinct_tags=len(tags),
    )


def _growth(call: Call, authors: Ints, created: Floats) -> Growth:
    """How many of today's memories each author had stored by the end of some days, the last of which is today."""
    first = datetime.fromtimestamp(float(created.min(initial=call.now)), call.zone).date()
    span = max((call.today - first).days + 1, FEWEST_DAYS)
    step = -(-span // MOST_STEPS)
    last = call.today.toordinal()
    days = [date.fromordinal(day) for day in range(last, last - span - step, -step)][::-1]
    steps = np.searchsorted([times.start_of(day + timedelta(1), call.zone) for day in days[:-1]], created, "right")
    names, totals = list(call.catalog.counts.authors), np.bincount(authors)
    leading = [number for number in np.argsort(-totals, kind="stable")[:MOST_AUTHORS] if totals[number]]
    groups: list[tuple[str | None, Ints]] = [(names[number], steps[authors == number]) for number in leading]
    if np.count_nonzero(totals) > len(leading):
        groups.append((None, steps[~np.isin(authors, leading)]))
    series = [
        AuthorSeries(author=name, counts=np.bincount(own, minlength=len(days)).cumsum().tolist())
        for name, own in groups
    ]
    return Growth(days=[day.isoformat() for day in days], series=series, authors=int(np.count_nonzero(totals)))


@handles(Browse)
def browse(call: Call, given: Browse) -> Page:
    catalog, namespaces = call.catalog, call.spanned(given.namespace, with_packs=False)
    rows = catalog.index.select(call.filter(namespaces, tags=clean_tags(given.tags)))
    if given.quarantined:
        rows = rows[~np.isin(rows, catalog.index.select(call.filter(namespaces, quarantined=False)))]
    authors, created = catalog.counts.provenance(rows)
    wanted = np.ones(len(rows), np.bool_)
    if given.author:
        wanted &= authors == catalog.counts.authors.get(given.author, -1)
    if (first := times.start("since", given.since, call.zone)) is not None:
        wanted &= created >= first
    if (last := times.end("until", given.until, call.zone)) is not None:
        wanted &= created <= last
    newest = catalog.memories_at(rows[wanted][largest(created[wanted], given.limit)].tolist())
    shown = (replies.listed(call, memory, author=memory.author, created=memory.created) for memory in newest)
    return Page(**vars(replies.memories(call, shown, len(newest))), total=int(wanted.sum()))


@handles(GetStory)
def story(call: Call, given: GetStory) -> Story:
    memory = call.resolve(Memory, given.record_id, "record_id")
    linked = [each for each in call.catalog.find(Relation, lookup.of_source(memory.id)) if _has_held(call, each)]
    versions = _versions(call, memory)
    return Story(
        memory=replies.whole(call, memory),
        history=[replies.listed(call, m, author=m.author, created=m.created, current=m.current) for m in versions],
        relations=[listed_relation(call, relation) for relation in linked[:MOST_RELATIONS]],
    )


def _has_held(call: Call, relation: Relation) -> bool:
    return has_held(in_effect(call.catalog, relation))


def _versions(call: Call, memory: Memory) -> list[Memory]:
    """The nearest memories that it replaced or was replaced by, at any remove, and itself. Newest first."""
    found: dict[str, Memory] = {}
    waiting = deque([memory.id])
    while waiting and len(found) < MOST_VERSIONS:
        version = call.catalog.get(Memory, waiting.popleft())
        if version and version.id not in found and call.sees(version):
            found[version.id] = version
            waiting += filter(None, [version.superseded_by])
            waiting += (older.id for older in predecessors(call.catalog, version))
    return sorted(found.values(), key=lambda each: (each.current, each.created), reverse=True)


class _Picture:
    def __init__(self, ends: Ints) -> None:
        self._ends = ends
        self.edges: dict[int, None] = {}
        self.nodes: Counter[int] = Counter()

    def take(self, edges: Ints, *, share: int = MOST_EDGES, nodes: int = MOST_NODES, outward: bool = False) -> None:
        """Add, in order, each edge that fits. With `outward`, only those that bring a new node."""
        for edge, (one, other) in zip(edges.tolist(), self._ends[edges].tolist(), strict=True):
            if len(self.edges) == MOST_EDGES:
                return
            drawn = self.nodes[one], self.nodes[other]
            fits = max(drawn) < share and outward <= drawn.count(0) <= nodes - len(self.nodes)
            if fits and edge not in self.edges:
                self.edges[edge] = None
                self.nodes.update((one, other))


@handles(GetGraph)
def graph(call: Call, given: GetGraph) -> Graph:
    entity = given.entity
    counts = call.catalog.counts
    slots, hashes = counts.edges(without=hidden_relations(call))
    names, numbers, degrees = np.unique(hashes.ravel(), return_inverse=True, return_counts=True)
    ends = numbers.reshape(-1, 2)
    weights = degrees[ends].prod(axis=1).astype(np.float64)

    def best(edges: Ints) -> Ints:
        return edges[largest(weights[edges], CONSIDERED)]

    picture = _Picture(ends)
    if entity:
        own = (hashes == hash(fold(entity))).any(axis=1)
        picture.take(best(np.flatnonzero(own)), nodes=MOST_NEIGHBOURS + 1)
        near = np.isin(ends, list(picture.nodes)).any(axis=1) & ~own
        picture.take(best(np.flatnonzero(near)), share=FAIR_SHARE - 1, nodes=MOST_AROUND, outward=True)
        picture.take(best(np.flatnonzero(own)), nodes=MOST_AROUND)
    else:
        ranked = best(np.arange(len(ends)))
        picture.take(ranked, share=FAIR_SHARE if len(ends) > MOST_EDGES else MOST_EDGES)
        picture.take(ranked, share=FAIR_SHARE + 1, outward=True)
        picture.take(ranked, nodes=MOST_NEIGHBOURS, outward=True)  # where one hub has every edge

    drawn: list[Edge] = []
    nodes: dict[int, Node] = {}
    for edge in picture.edges:
        if (relation := call.catalog.get(Relation, counts.relation_id(slots[edge]))) and _has_held(call, relation):
            pair = ends[edge].tolist()
            drawn.append(Edge(**vars(listed_relation(call, relation)), ends=pair))
            for number, name in zip(pair, (relation.subject, relation.object), strict=True):
                focus = bool(entity and fold(entity) == fold(name))
                nodes.setdefault(number, Node(id=number, name=name, degree=int(degrees[number]), focus=focus))
    return Graph(nodes=list(nodes.values()), edges=drawn, entities=len(names), relations=len(ends))


@handles(FindEntities)
def entities(call: Call, given: FindEntities) -> Entities:
    """Accents are ignored, so that a name can be found from any keyboard."""
    catalog, wanted = call.catalog, folding.unaccented(fold(given.text or ""))
    degrees = dict.copy(catalog.counts.entities)
    matching = [name for name in degrees if wanted in folding.unaccented(name)]
    found = []
    for name in heapq.nsmallest(
        SUGGESTIONS, matching, key=lambda name: (folding.unaccented(name) != wanted, -degrees[name])
    ):
        held = (catalog.get(Relation, each) for each in catalog.ids(lookup.of_entity(name)))
        if relation := next((each for each in held if each and call.sees(each)), None):
            spelled = relation.subject if fold(relation.subject) == name else relation.object
            found.append(Entity(name=spelled, degree=degrees[name]))
    return Entities(entities=found)
