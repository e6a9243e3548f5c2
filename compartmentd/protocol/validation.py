"""Turn untrusted arguments into bounded, typed ones, by their declarations."""

import json
import re
import unicodedata
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from difflib import get_close_matches
from functools import cache
from typing import Annotated, Any, Literal

import msgspec
from msgspec import Meta

from compartmentd.errors import CompartmentError, InvalidInput
from compartmentd.protocol.declare import Arguments, Param

MAX_MOMENT = 64


def read[A: Arguments](kind: type[A], given: object, *, owner: bool = True, where: str = "") -> A:
    return kind.of(check(kind.params, given, owner=owner, where=where))


def check(params: tuple[Param, ...], given: object, *, owner: bool = True, where: str = "") -> dict[str, Any]:
    """Every declared argument by name, defaults filled in. A message never quotes a value: it may be a secret."""
    if not isinstance(given, dict):
        raise InvalidInput(f"{where.rstrip('.') or 'the arguments'}: expected an object")
    offered = _offered(params, owner)
    for name in given:
        if name not in offered:
            nearest = get_close_matches(str(name)[:60].lower(), offered, 1, 0)
            advice = f"did you mean `{nearest[0]}`?" if nearest else "this takes none"
            raise InvalidInput(f"{where}{str(name)[:30]}: there is no such argument; {advice}")
    checked = {}
    for param in params:
        value = given.get(param.name)
        # Models fill what they have no value for with blank text. From a script, that is an unset variable.
        if not param.required and _is_blank(value) and not (owner and param.type == "string" and not param.choices):
            value = None
        if value is not None:
            checked[param.name] = _convert(param, value, where + param.name, owner)
        elif param.required:
            raise InvalidInput(f"{where}{param.name}: it is required")
        else:
            checked[param.name] = param.default
    return checked


@cache
def _offered(params: tuple[Param, ...], owner: bool) -> frozenset[str]:
    return frozenset(param.name for param in params if owner or not param.owner_only)


def _is_blank(value: object) -> bool:
    return value is None or (isinstance(value, str) and not value.strip())


def _convert(param: Param, value: Any, where: str, owner: bool) -> Any:
    if param.type in ("strings", "objects") and isinstance(value, str):
        value = _as_list(value)
    if param.type in ("integer", "number") and isinstance(value, bool):
        value = None
    elif param.type == "strings":
        value = [_as_text(item) for item in (value if isinstance(value, list) else [value]) if not _is_blank(item)]
    elif param.choices and isinstance(value, str):
        value = value.strip().lower()
    try:
        converted = _decode(param, value)
    except msgspec.ValidationError:
        raise InvalidInput(f"{where}: expected {describe(param)}") from None
    if param.type == "objects":
        return [read(param.items, item, owner=owner, where=f"{where}[{n}].") for n, item in enumerate(converted)]
    if param.type == "string" and param.low and converted.isspace() and param.name != "passphrase":
        raise InvalidInput(f"{where}: it must not be blank")
    if param.name == "namespace":
        return unicodedata.normalize("NFC", converted.strip())
    return converted


def _as_list(text: str) -> Any:
    """Models send a list as its JSON, or joined by commas, often enough."""
    if text.lstrip().startswith("["):
        with suppress(ValueError, RecursionError):
            items = json.loads(text)
            json.dumps(items, ensure_ascii=False).encode()  # an escaped lone surrogate is no text
            return items
    return re.split("[,，、]", text)


def _as_text(item: object) -> object:
    return str(item) if isinstance(item, int | float) and not isinstance(item, bool) else item


def _decode(param: Param, value: object) -> Any:
    return msgspec.convert([value], _holder(param), strict=param.type in ("moment", "bytes")).value


@cache
def _holder(param: Param) -> Any:
    """A struct around the argument's type: msgspec compiles a struct's checks once, and a bare type's every time."""
    return msgspec.defstruct("Holder", [("value", _type_of(param))], array_like=True)


def _type_of(param: Param) -> Any:
    if param.choices:
        return Literal[param.choices]
    if param.type == "boolean":
        return bool
    if param.type == "moment":
        return Annotated[str, Meta(max_length=MAX_MOMENT)] | int | float
    if param.type in ("integer", "number"):
        number = int if param.type == "integer" else float
        return Annotated[number, Meta(ge=param.low, le=param.high)]
    item: Any = Annotated[str, Meta(max_length=param.item_high)]
    sized = {"string": str, "bytes": bytes, "strings": list[item], "objects": list, "list": list}[param.type]
    return Annotated[sized, Meta(min_length=int(param.low or 0), max_length=int(param.high) if param.high else None)]


@contextmanager
def naming(prefix: str) -> Iterator[None]:
    """Say which item of a batch a refusal is about."""
    try:
        yield
    except CompartmentError as refusal:
        refusal.message = prefix + refusal.message
        raise


def describe(param: Param) -> str:
    """An argument's type and limits, for an error and for the reference."""
    if param.choices:
        return "one of " + ", ".join(param.choices)
    bounds = f"{param.low or 0:,} to {param.high:,}" if param.high is not None else "any number of"
    return {
        "boolean": "true or false",
        "moment": "a date or time",
        "integer": f"a whole number from {bounds}",
        "number": f"a number from {bounds}",
        "string": f"text of {bounds} characters",
        "bytes": f"{bounds} bytes",
        "strings": f"a list of {bounds} texts of at most {param.item_high} characters",
        "objects": f"a list of {bounds} objects",
        "list": f"a list of {bounds} items",
    }[param.type]
