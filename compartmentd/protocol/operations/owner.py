"""Who "I" and "the user" are taken to be."""

from collections.abc import Sequence

from compartmentd.protocol.declare import Operation, optional
from compartmentd.protocol.messages import Reply


class Owner(Reply):
    names: list[str]
    stated: bool  # by the owner; if not, the names are a guess from the memories


class GetOwner(Operation[Owner], name="owner"):
    """The names that searches take to be the owner's."""


class SetOwner(Operation[Owner], name="set_owner", writes=True):
    """Give the owner's names. Without any, they are guessed again."""

    names: Sequence[str] = optional(default=(), high=5, item_high=80)
