"""Who the owner is and who their people are, as far as the rows that a caller may read tell."""

from collections import Counter
from collections.abc import Callable

import numpy as np

from compartmentd.recall.arrays import Bools, largest
from compartmentd.recall.entries import Related
from compartmentd.recall.model.traits import CERTAIN, Holds, Says
from compartmentd.recall.storage.table import Table
from compartmentd.recall.text.people import first_name, in_role, name_term, role_forms
from compartmentd.recall.text.terms import tag_terms, term_of

# The owner's own word on who they are is a memory, so that it is sealed, granted and copied like any other.
OWNER_TAG, OWNER_TEXT, OR = "compartment:owner", "The user's name is ", " or "
MOST_VOTERS = 200
# In certain votes. A second name, such as the same one in another script, needs a share of the first one's votes too.
FEWEST_VOTES, SECOND_NAME, MOST_NAMES = 0.6, 0.3, 2
ROLES_READ = 6
MOST_KEPT = 16  # answers, one for each set of visible rows

TextOf = Callable[[int], str]  # by slot
_OWNER_TAG = tag_terms(OWNER_TAG)


def stated_names(table: Table, visible: Bools, text_of: TextOf) -> list[str]:
    slots = table.keywords.find(_OWNER_TAG[:1])[1]
    slots = slots[visible[slots] & ~table.superseded.values[slots] & ~table.quarantined.values[slots]]
    texts = (text_of(slot) for slot in slots[table.newness(slots).argsort(kind="stable")[::-1]].tolist())
    return next((text.removeprefix(OWNER_TEXT).split(OR) for text in texts if text.startswith(OWNER_TEXT)), [])


def guessed_names(table: Table, visible: Bools) -> dict[int, int]:
    """The terms of the owner's names, each with the slot that is surest of it. Each memory votes for one word."""
    voters = (visible & (table.name.values > 0) & ~table.from_pack.values & ~table.quarantined.values).nonzero()[0]
    voters = voters[-MOST_VOTERS:]
    traits = table.traits.values[voters] / CERTAIN
    # One line that says who the user is outweighs several that are merely about someone.
    weights = traits[:, Holds.NAME] ** 2 * (1 + 3 * traits[:, Says.WHO] * traits[:, Holds.USER])
    terms, choices = np.unique(table.name.values[voters], return_inverse=True)
    votes = np.bincount(choices, weights)
    fewest = max(FEWEST_VOTES, SECOND_NAME * votes.max(initial=0))
    leaders = [at for at in largest(votes, MOST_NAMES).tolist() if votes[at] >= fewest]
    return {int(terms[at]): int(voters[(weights * (choices == at)).argmax()]) for at in leaders}


def owner_terms(table: Table, visible: Bools, text_of: TextOf) -> list[int]:
    if (key := np.packbits(visible).tobytes()) not in table.derived:
        if len(table.derived) >= MOST_KEPT:
            table.derived.clear()
        stated = [name_term(first_name(name)) for name in stated_names(table, visible, text_of)]
        table.derived[key] = stated or list(guessed_names(table, visible))
    return table.derived[key]


def in_roles(table: Table, visible: Bools, text_of: TextOf, roles: list[str], related: Related) -> list[str]:
    """The names of the owner's wife, boss or whoever has one of these roles, by relations and by memories."""
    owner = owner_terms(table, visible, text_of)
    telling = visible & table.holding([term_of(form) for form in role_forms(roles)]) & ~table.from_pack.values
    slots = (telling & ~table.quarantined.values & ~table.superseded.values).nonzero()[0]
    # Those that speak of the owner, if any do: "Sam's wife is Maren", but not "Radek's wife is Colleen".
    own = table.holding(owner)[slots] | (table.traits.values[slots, Holds.USER] > 0)
    slots = slots[own] if own.any() else slots
    order = table.traits.values[slots, Says.WHO].argsort(kind="stable")[::-1]
    told = (in_role(text_of(slot), roles, owner) for slot in slots[order[:ROLES_READ]].tolist())
    names = Counter(first_name(name) for name in (*related(roles, owner), *told) if name)
    return [name for name, _ in names.most_common(MOST_NAMES) if name_term(name)]
