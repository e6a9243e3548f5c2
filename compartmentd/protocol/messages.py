"""The typed values that cross the socket. Each is a class with annotated fields, and travels as a map.

To mypy they are dataclasses. At run time they use neither `dataclasses` nor `typing`, whose import would double the
run time of a hook.
"""

from __future__ import annotations

from collections.abc import Sequence
from types import UnionType

from compartmentd.errors import InvalidInput

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, ClassVar, TypeVar, dataclass_transform, overload

    T = TypeVar("T")
else:
    T = None

    def dataclass_transform(**_):
        return lambda cls: cls


# The default of a field for which null and absent differ. It is sent whenever it is given, and otherwise reads as None.
IF_GIVEN: Any = object()


class Message:
    """A field that has its default is not sent, and reads as that default at the other end."""

    annotations: ClassVar[dict[str, Any]] = {}  # with those of its bases
    defaults: ClassVar[dict[str, Any]] = {}

    def __init_subclass__(cls, kw_only: bool = False) -> None:
        cls.annotations, cls.defaults = {}, {}
        for base in reversed(cls.__bases__):
            cls.annotations |= getattr(base, "annotations", {})
            cls.defaults |= getattr(base, "defaults", {})
        for name, annotation in cls.__annotations__.items():
            if not isinstance(annotation, str):  # as those of this file and of `declare` are
                cls.annotations[name] = annotation
                cls.defaults.pop(name, None)
                if name in vars(cls):
                    cls.defaults[name] = vars(cls)[name]
                    delattr(cls, name)

    def __init__(self, **fields: Any) -> None:
        if unknown := fields.keys() - self.annotations.keys():
            raise TypeError(f"{type(self).__name__} has no field {min(unknown)!r}")
        defaults = self.defaults
        vars(self).update({name: value for name, value in fields.items() if value != defaults.get(name, IF_GIVEN)})

    if not TYPE_CHECKING:  # or mypy would accept any name

        def __getattr__(self, name):
            if name not in self.defaults:
                raise AttributeError(f"{type(self).__name__} has no field {name!r}")
            default = self.defaults[name]
            return None if default is IF_GIVEN else default.copy() if isinstance(default, list | dict) else default

        def __setattr__(self, name, value):
            vars(self)[name] = value
            if value == self.defaults.get(name, IF_GIVEN):
                del vars(self)[name]

        def __dir__(self):
            return {*super().__dir__(), *self.annotations}

    def __eq__(self, other: object) -> bool:
        return type(other) is type(self) and vars(other) == vars(self)

    def __repr__(self) -> str:
        return f"{type(self).__name__}({', '.join(f'{name}={value!r}' for name, value in vars(self).items())})"


@dataclass_transform(kw_only_default=True)
class Reply(Message):
    """An operation's answer, or a part of one. A field that a later daemon adds is kept."""

    def as_dict(self) -> dict[str, Any]:
        """As plain data, with every field."""
        return {name: _plain(getattr(self, name)) for name in self.annotations}


def _plain(value: object) -> object:
    if isinstance(value, list):
        return [_plain(each) for each in value]
    return value.as_dict() if isinstance(value, Reply) else value


class Listing(Reply, Sequence[T]):
    """A reply that reads as its one list: `hits[0]`, `len(hits)`, `for hit in hits`."""

    if TYPE_CHECKING:

        @overload
        def __getitem__(self, at: int) -> T: ...
        @overload
        def __getitem__(self, at: slice) -> list[T]: ...

    def __getitem__(self, at: int | slice) -> T | list[T]:
        return self._rows()[at]

    def __len__(self) -> int:
        return len(self._rows())

    def __eq__(self, other: object) -> bool:
        return self._rows() == other if isinstance(other, list) else super().__eq__(other)

    def _rows(self) -> list[T]:
        rows: list[T] = next(field for field in vars(self).values() if isinstance(field, list))
        return rows


def to_wire(value: Any) -> object:
    """What an encoder writes for a value that is not plain data."""
    if isinstance(value, Message):
        return vars(value)
    if hasattr(value, "isoformat"):  # a date or a time
        return value.isoformat()
    if isinstance(value, int):
        raise OverflowError
    raise InvalidInput(f"a value of the type {type(value).__name__} cannot be sent")


def from_wire(annotation: Any, value: Any) -> Any:
    """Plain data as the replies that an annotation names, at any depth."""
    inner = getattr(annotation, "__args__", None)
    if isinstance(annotation, UnionType):  # `X | None`
        return from_wire(annotation.__args__[0], value)
    if inner and isinstance(value, list):
        return [from_wire(inner[0], each) for each in value]
    if not isinstance(value, dict) or annotation is object:
        return value
    if inner:
        return {key: from_wire(inner[1], each) for key, each in value.items()}
    reply = object.__new__(annotation)
    vars(reply).update(value)
    for name, field in value.items():
        if isinstance(field, list | dict) and name in annotation.annotations:
            vars(reply)[name] = from_wire(annotation.annotations[name], field)
    return reply
