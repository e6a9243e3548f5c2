import math
from datetime import date
from functools import cache

import msgspec
import pytest

from compartmentd.recall.entries import Filter, IndexEntry, Options
from compartmentd.recall.index import Index
from compartmentd.recall.model.features import Featurizer

NOW = 1_800_000_000.0
TODAY = date.fromtimestamp(NOW).toordinal()


class Shelf:
    """An index with the texts beside it."""

    now, today = NOW, TODAY

    def __init__(self, featurizer, describe):
        self.texts = []
        self.index = Index(featurizer, self.texts.__getitem__)
        self.describe = describe

    def entry(self, text, **attributes):
        plain = IndexEntry(self.describe(text), "main", (), NOW, TODAY, math.inf, 0.5, False, False, False)
        return msgspec.structs.replace(plain, **attributes)

    def add(self, *texts, **attributes):
        self.texts += texts
        return self.index.add([self.entry(text, **attributes) for text in texts])

    def remove(self, row):
        self.index.remove(row)
        self.texts[row] = ""

    def filter(self, **conditions):
        return Filter(**({"namespaces": ["main"], "now": NOW} | conditions))

    def hits(self, query, where=None, **options):
        return self.index.search(query, self.filter(**(where or {})), Options(**options)).hits

    def search(self, query, where=None, **options):
        return [self.texts[hit.row] for hit in self.hits(query, where, **options)]


@pytest.fixture(scope="session")
def featurizer():
    return Featurizer()


@pytest.fixture(scope="session")
def new_shelf(featurizer):
    describe = cache(featurizer.describe)
    return lambda: Shelf(featurizer, describe)


@pytest.fixture
def shelf(new_shelf):
    return new_shelf()
