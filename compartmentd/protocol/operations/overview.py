"""The whole vault at a glance, and its relations as a picture, for the dashboard."""

from collections.abc import Sequence

from compartmentd.protocol.declare import Moment, Operation, optional, required
from compartmentd.protocol.messages import Reply
from compartmentd.protocol.operations.memories import ListedMemory, Memories, WholeMemory
from compartmentd.protocol.operations.relations import ListedRelation
from compartmentd.protocol.params import CALLER, ENTITY, ID, NAMESPACE, TAGS


class AuthorSeries(Reply):
    author: str | None  # None stands for all the others
    counts: list[int]


class Growth(Reply):
    days: list[str]
    series: list[AuthorSeries]
    authors: int


class Overview(Reply):
    memories: int
    this_week: int
    quarantined: int
    expiring_this_week: int
    relations: int
    growth: Growth
    namespaces: list[tuple[str, int]]
    tags: list[tuple[str, int]]
    distinct_tags: int


class Page(Memories):
    total: int


class Story(Reply):
    memory: WholeMemory
    history: list[ListedMemory]
    relations: list[ListedRelation]


class GetOverview(Operation[Overview], name="overview"):
    """Counts of the current memories: over time by author, by namespace and by tag."""


class Browse(Operation[Page], name="browse"):
    """The user's memories that pass some filters, newest first, and how many there are."""

    namespace: str | None = optional(NAMESPACE)
    tags: Sequence[str] = optional(TAGS)
    author: str | None = optional(CALLER)
    since: Moment | None = None
    until: Moment | None = None
    quarantined: bool = optional(doc="True lists only quarantined memories", default=False)
    limit: int = optional(default=50, low=1, high=1000)


class GetStory(Operation[Story], name="story"):
    """A memory with its earlier and later versions, and its relations."""

    record_id: str = required(ID)


class Entity(Reply):
    name: str
    degree: int


class Node(Entity):
    id: int
    focus: bool


class Edge(ListedRelation):
    ends: list[int]


class Graph(Reply):
    nodes: list[Node]
    edges: list[Edge]
    entities: int
    relations: int


class Entities(Reply):
    entities: list[Entity]


class GetGraph(Operation[Graph], name="graph"):
    """As many relations as can be drawn: around an entity, or else the best connected."""

    entity: str | None = optional(ENTITY)


class FindEntities(Operation[Entities], name="entities"):
    """The best connected entities whose name holds a text."""

    text: str | None = optional(ENTITY)
