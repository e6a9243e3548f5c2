"""The relations as a picture, for the dashboard."""

from compartmentd.protocol.declare import Operation, optional
from compartmentd.protocol.messages import Reply
from compartmentd.protocol.operations.relations import ListedRelation
from compartmentd.protocol.params import ENTITY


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
