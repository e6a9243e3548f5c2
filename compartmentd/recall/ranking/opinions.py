"""Of two conflicting opinions, only the newer is volunteered.

This is stricter than a search, which only reorders: `dislikes onions` must not give way to `dislikes mushrooms`.
"""

from collections.abc import Callable

from compartmentd.recall.arrays import largest
from compartmentd.recall.model.features import passage
from compartmentd.recall.storage.table import Rows
from compartmentd.recall.text.likeness import OPINION_COSINE, same_matter

NEAREST_READ, MOST_STEPS = 12, 8


def brought_up_to_date(
    rows: list[int], opinions: Rows, text_of: Callable[[int], str], distance_scale: float
) -> list[int]:
    """These rows, once each. One that is among `opinions` gives its place to a newer one that overturns it."""
    numbers: list[int] = opinions.row.tolist()
    places = {row: place for place, row in enumerate(numbers)}
    successors: dict[int, int] = {}

    def successor(place: int) -> int:
        cosines = opinions.cosines_to(opinions.vectors[place], distance_scale)
        cosines[opinions.namespace != opinions.namespace[place]] = 0
        older, newest = passage(text_of(numbers[place]), 0), place
        for other in largest(cosines, NEAREST_READ).tolist():
            if (
                cosines[other] >= OPINION_COSINE
                and opinions.newness(other) > opinions.newness(newest)
                and same_matter(passage(text_of(numbers[other]), 0), older)
            ):
                newest = other
        return numbers[newest]

    for _ in range(MOST_STEPS):  # a newer one may itself be contradicted
        successors |= {row: successor(places[row]) for row in rows if row in places and row not in successors}
        rows = list(dict.fromkeys(successors.get(row, row) for row in rows))
    return rows
