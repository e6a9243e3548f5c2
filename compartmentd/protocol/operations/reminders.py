"""What hooks put before a model, and the frame around it, which captures leave out."""

from compartmentd.protocol.declare import Operation, optional, required
from compartmentd.protocol.messages import Reply
from compartmentd.protocol.params import QUERY

OCCASIONS = ("startup", "resume", "clear", "compact", "prompt", "flush")

TAG = "compartment-memory"
ITEM = "- [memory {id}, {day}] {text}"
# Every line of a frame matches, even one that was copied out alone or indented.
ANY_LINE = rf'</?{TAG}>|\[memory [0-9a-f]{{12}}, \d{{4}}-\d\d-\d\d\] |^\s*\{{"systemMessage":'


class Reminder(Reply):
    text: str
    first: bool  # this session has not been heard from since the vault was unlocked


class Remind(Operation[Reminder], name="remind", agent=True):
    """What a hook should put before the model now, if anything; never the same memory twice in a session."""

    occasion: str = required(choices=OCCASIONS)
    session: str | None = optional(high=200)
    prompt: str = optional(QUERY, default="")
    tokens: int = optional(doc="The size of the model's context", default=0, low=0, high=1 << 40)
