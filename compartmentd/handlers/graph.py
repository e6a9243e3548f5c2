"""Choosing, from any number of relations, a part that is small enough to read as a picture."""

from __future__ import annotations

import heapq
from collections import Counter

import numpy as np

from compartmentd.handlers.relations import listed_relation
from compartmentd.handlers.request import handles
from compartmentd.memory import lookup
from compartmentd.memory.call import Call
from compartmentd.memory.relations import hidden_relations
from compartmentd.memory.types import Relation
from compartmentd.protocol.operations.graph import Edge, Entities, Entity, FindEntities, GetGraph, Graph, Node
from compartmentd.recall.arrays import Ints, largest
from compartmentd.recall.text import folding
from compartmentd.recall.text.folding import fold

MOST_NODES, MOST_EDGES = 48, 72
MOST_NEIGHBOURS, MOST_AROUND = 20, 30  # with a focus, whose edges each show their predicate
FAIR_SHARE = 5  # of edges for one entity, until the others have had theirs
CONSIDERED = 1500
SUGGESTIONS = 8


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
        if relation := call.catalog.get(Relation, counts.relation_id(slots[edge])):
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
