"""What is known of a text besides its meaning and its terms. The bundled encoder gives `Says` and `Asks`."""

from enum import IntEnum, auto


class Says(IntEnum):
    """Of a memory."""

    WHO = 0  # who the user is
    RULE = auto()  # a standing instruction or a convention
    TASTE = auto()  # the user's preference, habit or limit
    FACT = auto()
    PLAN = auto()
    LOG = auto()  # something that happened
    GENERAL = auto()  # it holds outside the repository in which it was stored
    CHANGE = auto()  # it puts an earlier memory out of date


class Asks(IntEnum):
    """Of a query."""

    FACT = 0
    ME = auto()  # about the user, or someone known by their relation to the user
    TASK = auto()  # an order or request for which a memory may matter
    PROJECT = auto()
    PAST = auto()  # how something was before it changed
    TIME = auto()  # it turns on today's date
    ALL = auto()  # everything on a topic
    CHAT = auto()
    CHORE = auto()  # an order that needs no memory
    WORLD = auto()  # general knowledge


class Holds(IntEnum):
    """Of a memory. These follow `Says` in a passage's traits."""

    NAME = len(Says)  # what seems to be the owner's name
    USER = auto()  # "I", "my" or "the user"
    AMOUNT = auto()
    TIME = auto()
    QUESTION = auto()


TRAITS = len(Says) + len(Holds)
CERTAIN = 255  # a trait is a probability, kept in a byte
