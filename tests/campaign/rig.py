"""A real daemon in a scratch home, and a model of what its vault must hold."""

import multiprocessing
import os
import shutil
import subprocess
import sys
from contextlib import suppress
from importlib import import_module
from pathlib import Path
from random import Random
from types import SimpleNamespace
from typing import NamedTuple

import compartmentd
from compartmentd.errors import NotRunning, NoVault
from tests.harness import PASSPHRASE, Home, eventually
from tests.vault.format.reader import KINDS, Reader, WrongCredential

WARM = "tests.campaign.warm"
WORDS = (
    "ferry",
    "orchard",
    "invoice",
    "kiln",
    "glacier",
    "violin",
    "发票",
    "歯医者",
    "chợ",
    "Brücke",
    "маяк",
    "ledger",
)


class State(NamedTuple):
    texts: frozenset[str] = frozenset()
    passphrase: str = PASSPHRASE

    def changed(self, added=(), removed=()) -> State:
        return self._replace(texts=self.texts.union(added).difference(removed))


class Step(NamedTuple):
    """A request, and the state once it is done. It must be applied whole or not at all."""

    operation: str
    arguments: dict
    after: State


class Rig(Home):
    def __init__(self, random: Random) -> None:
        super().__init__()
        # The daemon runs the same copy of the code as this process.
        root = Path(compartmentd.__file__).parents[1]
        self.env["PYTHONPATH"] = f"{root}:{root / 'shim'}"
        self.random, self.state = random, State()
        self.process: subprocess.Popen | None = None
        self._client = self.client(timeout=300)
        self._log = self.path / "daemon.log"

    def call(self, operation: str, /, **arguments: object):
        return self._client.request(operation, arguments)

    def start(self) -> None:
        self._client.close()
        self._log.touch()
        self.process = self._launch()
        eventually(self._answers, 120)

    def kill(self) -> None:
        if self.process:
            self.process.kill()
            self.process.wait()
        super().kill()  # any that a command started

    def create(self, memories: int) -> Rig:
        self.start()
        self.call("init", passphrase=self.state.passphrase)
        self.take(self.importing(self.state, memories))
        return self

    def take(self, step: Step):
        reply = self.call(step.operation, **step.arguments)
        self.state = step.after
        return reply

    def invent(self) -> str:
        return f"Note {self.random.randrange(10**9)} on {' '.join(self.random.sample(WORDS, 3))}"

    def storing(self, state: State) -> Step:
        text = self.invent()
        return Step("store", {"text": text, "source": "campaign"}, state.changed([text]))

    def importing(self, state: State, count: int) -> Step:
        texts = [self.invent() for _ in range(count)]
        items = [{"text": text} for text in texts]
        return Step("import_records", {"items": items, "source": "campaign"}, state.changed(texts))

    def shredding(self, state: State) -> Step:
        text = self.random.choice(sorted(state.texts))
        return Step("forget", {"record_id": self.served()[text], "shred": True}, state.changed(removed=[text]))

    def rekeying(self, state: State) -> Step:
        new = f"passphrase {self.random.randrange(10**9)}"
        return Step("rekey", {"passphrase": state.passphrase, "new_passphrase": new}, state._replace(passphrase=new))

    def served(self) -> dict[str, str]:
        """The ids of the memories that the daemon serves, by text."""
        return {each["text"]: each["id"] for each in self.call("recent", limit=10_000)["results"]}

    def settle(self, unfinished: Step | None = None) -> bool:
        """The file holds all that was acknowledged, and nothing else but maybe the whole `unfinished` step."""
        allowed = [self.state, unfinished.after] if unfinished else [self.state]
        found = self._on_disk([state.passphrase for state in allowed])
        assert found in allowed, f"lost {self.state.texts - found.texts}, gained {found.texts - self.state.texts}"
        applied, self.state = found != self.state, found
        return applied

    def check_daemon(self) -> None:
        """It opens the vault, serves what the file holds, finds it whole, and takes another write."""
        if self.call("status")["locked"]:
            self.call("unlock", passphrase=self.state.passphrase)
        assert set(self.served()) == self.state.texts, "the daemon serves other memories than the file holds"
        text = self.random.choice(sorted(self.state.texts))
        assert text in [hit["text"] for hit in self.call("search", query=text, top_k=3)["results"]]
        assert (verdict := self.call("verify"))["ok"], verdict
        self.take(self.storing(self.state))
        assert not self.leftovers(), "a journal or a draft was left behind"
        self.check_log()

    def leftovers(self) -> list[str]:
        return [name for name in os.listdir(self.vault.parent) if name.endswith(("-journal", ".draft"))]

    def check_log(self) -> None:
        assert 'File "' not in (log := self._log.read_text()), log

    def _on_disk(self, passphrases: list[str]) -> State:
        """By the tests' own reader, on a copy: undoing an unfinished write is left for the daemon to do."""
        copy = self.path / "copy.vault"
        for suffix in ("", "-journal"):
            Path(f"{copy}{suffix}").unlink(missing_ok=True)
            with suppress(FileNotFoundError):
                shutil.copy(f"{self.vault}{suffix}", f"{copy}{suffix}")
        for passphrase in passphrases:
            with suppress(WrongCredential):
                records = Reader(copy, passphrase).records.values()
                return State(frozenset(r.value["text"] for r in records if KINDS[r.kind] == "memory"), passphrase)
        raise AssertionError("no passphrase opens the vault")

    def _launch(self) -> subprocess.Popen:
        with self._log.open("ab") as log:
            command = [sys.executable, "-P", "-m", "compartmentd.daemon.launcher", "--vault", self.vault]
            return subprocess.Popen(command, env=self.env, stderr=log)

    def _answers(self) -> bool:
        assert self.process.poll() is None, self._log.read_text()
        with suppress(NotRunning, NoVault):
            return bool(self.call("status"))
        return False


class WarmRig(Rig):
    """Its daemons start as warm.py says."""

    def kill(self) -> None:
        if self.process:
            self.process.kill()
            self.process.wait()

    def _launch(self) -> SimpleNamespace:
        context = multiprocessing.get_context("forkserver")
        context.set_forkserver_preload([WARM])
        child = context.Process(target=_serve_warm, args=(self.vault, self.env, self._log))
        child.start()
        return SimpleNamespace(kill=child.kill, wait=child.join, poll=lambda: child.exitcode)


def _serve_warm(*arguments: object) -> None:
    import_module(WARM).serve(*arguments)
