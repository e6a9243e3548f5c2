"""How each kind of file gives up its credentials. Nothing here writes to a disk."""

import shlex
from pathlib import Path
from typing import Any

import msgspec

from compartmentd.agents.editors import ConfigError
from compartmentd.agents.secrets import documents, exposure, openclaw, rewriting
from compartmentd.agents.secrets.documents import Document, is_dotenv, open_document
from compartmentd.agents.secrets.rewriting import Keep, Rewrite, Wrapped
from compartmentd.client.options import vault_flags
from compartmentd.scanner.references import SCHEME

# In the vault that it opens, it would open nothing.
OWN_PASSPHRASE = "COMPARTMENT_PASSPHRASE"


def in_order(paths: list[Path]) -> list[Path]:
    """OpenClaw's config takes variables from `.env` while that has them. Its models.json repeats the others' keys."""
    return sorted(paths, key=lambda path: (path.name != openclaw.CONFIG_NAME, path.name == "models.json"))


class Planner:
    def __init__(self, vault: str, keep: Keep, *, dry_run: bool = False) -> None:
        self._vault, self._keep, self._dry_run = vault, keep, dry_run
        self._names: dict[str, str] = {}  # by value: one credential is one secret, wherever it was
        self._configs: dict[Path, Document] = {}  # OpenClaw's, as a dry run would have left them

    def plan(self, path: Path) -> list[Rewrite]:
        """The file's rewrite, after that of any other file which it depends on."""
        rewrite = self._start(path)
        document, needed = rewrite.document, []
        if document.is_broken and not document.is_backup:
            raise ConfigError(f"the syntax of {path} is broken")
        if document.editor:
            if openclaw.is_config(path):
                self._openclaw_config(rewrite)
            elif config := openclaw.config_of(path):
                needed = self._openclaw_state(rewrite, config)
            self._servers(rewrite)
            for field in exposure.fields(document) if document.is_backup else ():
                rewrite.refer(field)
        elif is_dotenv(path):
            self._dotenv(rewrite)
        rewrite.replace_passages()
        return [*needed, rewrite]

    def _start(self, path: Path) -> Rewrite:
        document = self._configs.get(path) or open_document(path)
        if self._dry_run and openclaw.is_config(path):
            self._configs[path] = document
        return Rewrite(document, documents.owner_of(path), self._keep_once)

    def _keep_once(self, proposed: str, value: str) -> str:
        if value not in self._names:
            self._names[value] = self._keep(proposed, value)
        return self._names[value]

    def _servers(self, rewrite: Rewrite) -> None:
        editor, servers = rewrite.editor, []
        for field in exposure.fields(rewrite.document):
            server = rewriting.server_of(editor, field.path)
            # A client fills in ${VARIABLE} itself, but not inside a secret.
            if server and field.path[-1] != OWN_PASSPHRASE and "${" not in field.value:
                label = field.path[-1] if isinstance(field.path[-1], str) else field.kind
                rewrite.refer(field, exposure.without_credentials(f"{server[-1]}.{label}"))
                servers.append(server)
        for server in servers:
            self._wrap(rewrite, server)

    def _wrap(self, rewrite: Rewrite, server: rewriting.ServerPath) -> None:
        if not rewriting.is_wrapped(rewrite.editor, server):
            rewrite.steps.append(Wrapped(list(server), rewriting.has_arguments(rewrite.editor, server)))
            rewriting.wrap(rewrite.editor, server, self._vault)

    def _dotenv(self, rewrite: Rewrite) -> None:
        document = rewrite.document
        config = document.path.with_name(openclaw.CONFIG_NAME)
        editor = self._start(config).document.editor if config.is_file() and not document.is_backup else None
        # Without its variable, OpenClaw would take `${NAME}` itself for the token.
        used = {name for _, value in openclaw.values(editor.data) for name in _variables_in(value)} if editor else set()
        served = openclaw.names_referred_to(editor.data) if editor else set()
        for assignment, _ in reversed(exposure.variables(document)):  # from the end, so that the places hold
            if assignment.variable not in (*used, OWN_PASSPHRASE) and not assignment.interpolates:
                rewrite.withdraw(assignment)
        rewrite.moves.reverse()
        if not document.is_backup and (unserved := [each for each, name in rewrite.moves if name not in served]):
            self._note_launch(rewrite, unserved, ["--env-file", str(document.path)])

    def _note_launch(self, rewrite: Rewrite, variables: list[str], flags: list[str]) -> None:
        command = shlex.join(["compartment", *vault_flags(self._vault), "secrets", "run", *flags, "--"])
        rewrite.notes.append(f"A program that reads {', '.join(variables)} must be started with: {command} PROGRAM")

    def _openclaw_config(self, rewrite: Rewrite) -> None:
        editor = rewrite.editor
        variables = {} if rewrite.document.is_backup else _dotenv_beside(rewrite.document.path)
        unserved = {}
        for field in exposure.fields(rewrite.document):
            if openclaw.takes_ref(field.path):
                name = rewrite.keep(field.where, field.value)
                rewrite.change(field.path, openclaw.ref(name), was_secret=name)
            elif openclaw.sets_variable(field.path) and (variable := str(field.path[-1])) != OWN_PASSPHRASE:
                name = rewrite.keep(field.where, field.value, variable)
                rewrite.change(field.path, None, was_secret=name)
                variables.setdefault(variable, field.value)
                if variable not in openclaw.FIELD_OF_VARIABLE:
                    unserved[variable] = name
        self._refer_to_variables(rewrite, variables)
        if unserved:
            self._note_launch(rewrite, [*unserved], [f"--env={variable}={name}" for variable, name in unserved.items()])
        if openclaw.names_referred_to(editor.data):
            self._add_provider(rewrite)

    def _refer_to_variables(self, rewrite: Rewrite, variables: dict[str, str]) -> None:
        """Fields that took a credential from a variable, by its name or unasked, now take it from the vault."""
        editor = rewrite.editor
        named = [
            (path, variable)
            for path, value in openclaw.values(editor.data)
            if (variable := openclaw.variable_meant(value))
        ]
        unasked = [(path, variable) for variable, path in openclaw.FIELD_OF_VARIABLE.items() if not editor.get(path)]
        servers = []
        for path, variable in named + unasked:
            server = rewriting.server_of(editor, path)
            if variable in variables and (server or openclaw.takes_ref(path)):
                name = rewrite.keep(".".join(map(str, path)), variables[variable], variable)
                rewrite.change(path, SCHEME + name if server else openclaw.ref(name))
                servers += [server] if server else []
        for server in servers:
            self._wrap(rewrite, server)

    def _add_provider(self, rewrite: Rewrite) -> None:
        wanted = msgspec.json.decode(msgspec.json.encode(openclaw.provider(self._vault)))
        if rewrite.editor.get(openclaw.PROVIDER_PATH) is None:
            rewrite.change(openclaw.PROVIDER_PATH, wanted)

    def _openclaw_state(self, rewrite: Rewrite, config: Path) -> list[Rewrite]:
        """Its auth profiles take references, and so need the provider in its config."""
        needs_provider = False
        for field in exposure.fields(rewrite.document):
            if field.path[0] == "profiles" and field.path[2:] in (("key",), ("token",)):
                name = rewrite.keep(field.where, field.value)
                if rewrite.editor.get(sibling := (*field.path[:2], f"{field.path[2]}Ref")) is None:
                    rewrite.change(sibling, openclaw.ref(name))
                rewrite.change(field.path, None, was_secret=name)
                needs_provider = True
            elif rewrite.document.path.name == "models.json" and field.value in self._names:
                rewrite.change(field.path, openclaw.MANAGED, was_secret=rewrite.keep(field.where, field.value))
        if not needs_provider:
            return []
        needed = self._start(config)
        if needed.document.editor is None:
            raise ConfigError(f"{config} is not valid JSON5, so it cannot name the vault as a provider")
        self._add_provider(needed)
        return [needed]


def _dotenv_beside(config: Path) -> dict[str, str]:
    path = config.with_name(".env")
    found = exposure.variables(Document(path)) if path.is_file() else []
    return {each.variable: each.value for each, _ in found if not each.interpolates and each.variable != OWN_PASSPHRASE}


def _variables_in(value: Any) -> list[str]:
    return openclaw.variables_used(value) if isinstance(value, str) else [openclaw.variable_meant(value) or ""]
