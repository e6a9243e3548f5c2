"""The secret store, as its clients use it."""

import os
from collections.abc import Iterable, Mapping, Sequence

from compartmentd.client.compartment import Compartment
from compartmentd.errors import InvalidInput, NotFound
from compartmentd.protocol.operations.secrets import MAX_AT_ONCE, RevealSecrets
from compartmentd.protocol.secret_ref import EXEC_ID
from compartmentd.scanner.references import SCHEME


def name_in(text: object) -> str | None:
    """The name, if the whole of the text is a reference."""
    if isinstance(text, str) and text.startswith(SCHEME) and EXEC_ID.fullmatch(name := text.removeprefix(SCHEME)):
        return name
    return None


def reveal_found(client: Compartment, names: Iterable[str]) -> dict[str, str]:
    wanted = list(dict.fromkeys(names))
    values: dict[str, str] = {}
    for start in range(0, len(wanted), MAX_AT_ONCE):
        values |= client.call(RevealSecrets(wanted[start : start + MAX_AT_ONCE])).values
    return values


def reveal(client: Compartment, names: Iterable[str]) -> dict[str, str]:
    wanted = list(names)
    values = reveal_found(client, wanted)
    if missing := [name for name in wanted if name not in values]:
        raise NotFound(f"there is no secret named {missing[0]}", "`compartment secrets list` shows the names")
    return values


def prepare_run(
    client: Compartment, command: Sequence[str], names: Mapping[str, str], *, expand: bool
) -> tuple[list[str], dict[str, str]]:
    """A command's arguments and environment, with the secret of each of `names` in its variable."""
    # What unlocks every secret is not for a program that was given a few.
    environment = {variable: value for variable, value in os.environ.items() if variable != "COMPARTMENT_PASSPHRASE"}
    positions = {position: name for position, word in enumerate(command) if expand and (name := name_in(word))}
    names = {variable: name for variable, value in environment.items() if expand and (name := name_in(value))} | {
        **names
    }
    values = reveal(client, [*names.values(), *positions.values()])
    for name, value in values.items():
        if "\0" in value:
            raise InvalidInput(f"the secret {name} has a NUL in it, which no variable or argument can hold")
    arguments = [
        values[positions[position]] if position in positions else word for position, word in enumerate(command)
    ]
    return arguments, environment | {variable: values[name] for variable, name in names.items()}
