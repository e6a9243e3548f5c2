"""A briefing for the start of a task."""

from compartmentd.protocol.declare import Operation, optional
from compartmentd.protocol.messages import Listing
from compartmentd.protocol.operations.memories import BriefMemory, WithStoredText
from compartmentd.protocol.params import NAMESPACE, QUERY


class Briefing(WithStoredText, Listing[BriefMemory]):
    results: list[BriefMemory]
    left_out: int


class GetBriefing(
    Operation[Briefing],
    name="context",
    title="Briefing",
    doc="A briefing of the most important, recent and relevant memories. Use it to start a task.",
):
    max_chars: int = optional(default=4000, low=200, high=40_000)
    query: str | None = optional(QUERY)
    namespace: str | None = optional(NAMESPACE)
