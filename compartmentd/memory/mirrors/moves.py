"""What an import learns by comparing its files before it changes any: which lines moved, and which files did."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import islice
from pathlib import PurePath

from compartmentd.memory.lookup import View
from compartmentd.memory.mirrors.claims import FileClaim, MirroredFile
from compartmentd.memory.mirrors.edits import alike
from compartmentd.memory.types import Memory

MOST_TRIED = 100  # of the memories that end alike, so that a thousand lines of `Status: open` stay linear
MAX_GUESSES = 500_000  # comparisons of wordings in one import, for files that were renamed and edited throughout


class Ends:
    """Memories by how their texts end, which a new heading or file name leaves as it was."""

    def __init__(self, memories: Iterable[Memory] = ()) -> None:
        self._by_key: dict[str, dict[str, Memory]] = defaultdict(dict)
        for memory in memories:
            self.add(memory)

    def add(self, memory: Memory) -> None:
        for key in (memory.text, ending(memory.text)):
            self._by_key[key][memory.id] = memory

    def discard(self, memory: Memory) -> None:
        for key in (memory.text, ending(memory.text)):
            self._by_key[key].pop(memory.id, None)

    def saying(self, claim: FileClaim) -> Iterator[Memory]:
        """Those with its very text first."""
        for key in (claim.memory.text, ending(claim.memory.text)):
            tried = list(islice(self._by_key.get(key, {}).values(), MOST_TRIED))
            yield from (each for each in tried if each.text == claim.memory.text or claim.says_the_same(each))


class Moves:
    def __init__(self) -> None:
        self.loose = Ends()  # the memories whose files no longer have their claims
        self.wanted: set[str] = set()  # the endings of claims that are new to their files
        self.dropped: list[Memory] = []  # to be erased when every file has had its turn
        self._gone: dict[str, MirroredFile] = {}
        self._of_gone: dict[str, list[Memory]] = {}
        self._offers: list[tuple[float, bool, int, str, str]] = []
        self._guesses = 0

    def compare(self, view: View, file: MirroredFile) -> tuple[bool, bool]:
        """Whether the file has changed, and whether it has let go of any memory. Files that are gone come first."""
        held, texts = file.memories(view), {claim.memory.text for claim in file.claims}
        loose, own = [each for each in held if each.text not in texts], {each.text for each in held}
        for memory in loose:
            self.loose.add(memory)
        new = [claim for claim in file.claims if claim.memory.text not in own]
        self.wanted.update(ending(claim.memory.text) for claim in new)
        if not file.claims and held:
            self._gone[file.origin], self._of_gone[file.origin] = file, held
        elif file.claims and not held and self._gone:
            self._offer(file)
        return bool(loose or new or not file.claims), bool(loose)

    def renamed_from(self, file: MirroredFile) -> MirroredFile | None:
        return self._renames.get(file.origin)

    def may_take(self, memory: Memory) -> bool:
        """A missing file that is outside the import gives up its memories only to its new name."""
        source = self._gone.get(memory.origin or "")
        return source is None or source.may_drop

    def _offer(self, file: MirroredFile) -> None:
        """Note each file that is gone, if half of the claims of the shorter one are in both."""
        shared = Counter(
            origin for claim in file.claims for origin in {each.origin or "" for each in self.loose.saying(claim)}
        )
        for origin in shared if shared else self._of_gone:
            held = self._of_gone.get(origin, [])
            fewer, count = min(len(held), len(file.claims)), shared[origin]
            if not held or not (self._gone[origin].may_drop or self._gone[origin].namespace == file.namespace):
                continue
            if 2 * count < fewer:
                if (guesses := self._guesses + len(held) * len(file.claims)) > MAX_GUESSES:
                    if not shared:
                        break
                    continue
                self._guesses, count = guesses, max(count, len(alike(held, dict(enumerate(file.claims)), 0.5)))
            if 2 * count >= fewer:
                is_namesake = PurePath(origin).name == PurePath(file.origin).name
                self._offers.append((count / fewer, is_namesake, count, file.origin, origin))

    @cached_property
    def _renames(self) -> dict[str, MirroredFile]:
        renames: dict[str, MirroredFile] = {}
        taken = set()
        for *_, new, old in sorted(self._offers, reverse=True):
            if new not in renames and old not in taken:
                renames[new] = self._gone[old]
                taken.add(old)
        return renames


def ending(text: str) -> str:
    return "\0" + text.rpartition(": ")[2].rpartition(". ")[2].rpartition("… ")[2].rpartition("? ")[2]
