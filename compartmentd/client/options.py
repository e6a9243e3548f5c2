"""The flags that say which vault to reach, and as whom. Every command line of ours is read and written here."""

import os

from compartmentd.protocol.callers import OWNER
from compartmentd.system import paths

ASSERT_OFFLINE = "--assert-offline"
VALUED = ("--vault", "--caller", "--keyfile", "--chat-type", "--peer")


class Options:
    def __init__(
        self,
        vault: str | None = None,
        *,
        caller: str | None = None,
        keyfile: str | None = None,
        chat_type: str | None = None,
        peer: str | None = None,
        assert_offline: bool = False,
    ) -> None:
        self.named_vault, self.vault = vault, paths.vault_path(vault)
        self.caller = OWNER if caller is None else caller
        self.keyfile, self.chat_type, self.peer, self.assert_offline = keyfile, chat_type, peer, assert_offline
        self.blank: list[str] = []  # flags that came without a value

    def vault_flags(self) -> list[str]:
        return vault_flags(self.vault)

    def chat_flags(self) -> list[str]:
        return [*_flag("--chat-type", self.chat_type), *_flag("--peer", self.peer)]

    def daemon_flags(self, keeping: Options | None = None) -> list[str]:
        """What whoever starts the daemon must pass on. `keeping` is the command that is replaced, whose flags stay."""
        kept = keeping or self
        keyfile = self.keyfile or kept.keyfile
        flags = _flag("--keyfile", keyfile and os.path.abspath(os.path.expanduser(keyfile)))
        return flags + [ASSERT_OFFLINE] * (self.assert_offline or kept.assert_offline)


def parse_flags(arguments: list[str]) -> tuple[list[str], Options]:
    """The options in a command line, and all its other words. It takes no argparse, which is slow to import."""
    words, values, rest = [], {}, arguments[::-1]
    while rest:
        name, equals, value = (word := rest.pop()).partition("=")
        if name in VALUED:
            values[name] = value if equals or not rest or rest[-1].startswith("--") else rest.pop()
        elif word != ASSERT_OFFLINE:
            words.append(word)
    given = {name[2:].replace("-", "_"): value for name, value in values.items() if value}
    options = Options(**given, assert_offline=ASSERT_OFFLINE in arguments)
    options.blank = [name for name, value in values.items() if not value]
    return words, options


def vault_flags(vault: str) -> list[str]:
    return [] if vault == paths.default_vault() else ["--vault", vault]


def command_line(vault: str, *words: str) -> str:
    """A command of ours for this vault, for the user to paste."""
    import shlex

    return shlex.join(["compartment", *words, *vault_flags(vault)])


def session_environment() -> dict[str, str]:
    """What another program must set to start ours, since it has none of this shell's environment."""
    folder = paths.session_dir()
    return {} if folder == paths.default_session_dir() else {paths.SESSION_VARIABLE: folder}


def _flag(name: str, value: str | None) -> list[str]:
    return [name, value] if value else []
