"""What the panel does. Any of it may wait for the daemon, and none of it touches Tk."""

import copy
import os
import threading
from contextlib import suppress
from pathlib import Path
from typing import Any

from compartmentd import settings
from compartmentd.cli.context import Context
from compartmentd.client.connection import absent_status
from compartmentd.dashboard.entrance import Entrance, open_browser
from compartmentd.errors import BadSettings, CompartmentError, NotRunning, NoVault
from compartmentd.system import paths
from compartmentd.unlocking import keychain, startup

LISTED = 50
PATIENCE_SECONDS = 10


class Actions:
    def __init__(self, context: Context) -> None:
        self.context = context
        self._settings_path = Path(paths.settings_path(context.vault))
        self._entrance: Entrance | None = None

    def call(self, operation: str, /, **arguments: object) -> Any:
        with self.context.connect(projects=None, start=operation in ("init", "unlock")) as client:
            return client.request(operation, arguments)

    def status(self, *, start: bool) -> dict[str, Any]:
        """With `problem` if it cannot be had. This is no use of the vault, so it holds off no automatic lock."""
        try:
            with self.context.connect(start=start, timeout=None if start else PATIENCE_SECONDS) as client:
                return dict(client.call("status"))
        except (NotRunning, NoVault):
            return absent_status(self.context.vault)
        except CompartmentError as error:
            return absent_status(self.context.vault) | {"problem": f"{error.message}; {error.hint}".rstrip("; ")}

    def usual_keyfile(self) -> str:
        with suppress(BadSettings):  # unlocking names the fault
            config = settings.load(self._settings_path)
            return self.context.keyfile or startup.configured_keyfile(self.context.vault, config) or ""
        return self.context.keyfile or ""

    def open_vault(self, operation: str, passphrase: str, keyfile: str, *, remember: bool) -> None:
        """By `init` or `unlock`."""
        chosen = copy.copy(self.context)
        chosen.keyfile = keyfile or None
        if operation == "init" and os.path.lexists(chosen.vault):
            paths.refuse_incumbent(chosen.vault)
        content = chosen.read_keyfile()
        if remember:
            keychain.require_available()
        self.call(operation, passphrase=passphrase, keyfile=content)
        if remember:
            keychain.remember(chosen.vault, passphrase, chosen.keyfile)

    def memories(self, query: str) -> list[dict[str, Any]]:
        reply = self.call("search", query=query) if query else self.call("browse", limit=LISTED)
        return list(reply["results"])

    def starter_facts(self) -> bool:
        return settings.load(self._settings_path).settings.search_starter_facts

    def switch_starter_facts(self, on: bool) -> None:
        document = settings.read_document(self._settings_path)
        document.setdefault("settings", {})["search_starter_facts"] = on
        settings.write_document(self._settings_path, document)
        self.call("reload")

    def open_dashboard(self) -> None:
        """One server, which ends with the panel, and a new one-time address for each visit."""
        from compartmentd.dashboard.server import serve

        if self._entrance is None:
            self._entrance = Entrance()
            threading.Thread(target=serve, args=(self._entrance, self.context.connect), daemon=True).start()
        open_browser(self._entrance.invite())
