"""Operations on the whole vault at a glance, for the dashboard."""

from compartmentd.protocol.declare import Operation, Param
from compartmentd.rpc.operations import tools

_ENTITY = tools.SUBJECT.but(name="entity", required=False)

OVERVIEW = (
    Operation("overview", "Counts of the current memories: over time by author, by namespace and by tag."),
    Operation(
        "browse",
        "The user's memories that pass some filters, newest first, and how many there are.",
        tools.NAMESPACE,
        tools.TAGS,
        Param("author", low=1, high=255),
        Param("since", "moment"),
        Param("until", "moment"),
        Param("quarantined", "boolean", "True lists only quarantined memories", default=False),
        Param("limit", "integer", default=50, low=1, high=1000),
    ),
    Operation("story", "A memory with its earlier and later versions, and its relations.", tools.ID),
    Operation("graph", "As many relations as can be drawn: around an entity, or else the best connected.", _ENTITY),
    Operation("entities", "The best connected entities whose name holds a text.", _ENTITY.but(name="text")),
)
