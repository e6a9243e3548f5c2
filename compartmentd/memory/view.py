"""Reading values, the same way from what is committed and from a write in the making."""

from __future__ import annotations

from abc import ABC, abstractmethod
from typing import TypeVar

from compartmentd.memory.lookup_keys import Key, of_type
from compartmentd.memory.values import Value

V = TypeVar("V", bound=Value)


class View(ABC):
    @abstractmethod
    def value(self, record_id: str) -> Value | None: ...

    @abstractmethod
    def knows(self, record_id: str) -> bool:
        """True for an erased id too."""

    @abstractmethod
    def ids(self, key: Key) -> list[str]: ...

    def get(self, value_type: type[V], record_id: str) -> V | None:
        value = self.value(record_id)
        return value if isinstance(value, value_type) else None

    def find(self, value_type: type[V], key: Key) -> list[V]:
        return [value for record_id in self.ids(key) if (value := self.get(value_type, record_id))]

    def every(self, value_type: type[V]) -> list[V]:
        return self.find(value_type, of_type(value_type))
