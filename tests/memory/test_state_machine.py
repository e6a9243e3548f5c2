"""Random histories by several callers, against a plain model of what each must see."""

import random
import time

import pytest

from harness import ToolError, eventually

LEVELS = {
    "full": {"main": "rw", "work": "rw", "hr/pay": "rw"},
    "coder": {"main": "ro", "work": "rw"},
    "clerk": {"main": "rw", "hr/pay": "ro"},
}
TEXTS = [f"The {thing} is number {n}" for thing in ("locker", "desk", "tram") for n in (3, 4)]


class Model:
    def __init__(self, home, seed):
        self.home, self.random = home, random.Random(seed)
        self.shims = {caller: home.shim("--caller", caller) for caller in LEVELS}
        self.memories = {}  # id -> {"text", "namespace", "by"}, in the order stored
        self.relations = {}  # id -> source's id
        self.known = ["0" * 32]

    def attempt(self, caller, tool, expected, **arguments):
        try:
            reply, outcome = self.shims[caller].call(tool, **arguments), None
        except ToolError as error:
            reply, outcome = None, error.code
        assert outcome == expected, (caller, tool, arguments, reply)
        return reply

    def level(self, caller, record_id):
        return LEVELS[caller].get(self.memories[record_id]["namespace"]) if record_id in self.memories else None

    def refusal(self, caller, record_id):
        return {None: "not_found", "ro": "denied", "rw": None}[self.level(caller, record_id)]

    def current(self):
        return {key: memory for key, memory in self.memories.items() if memory["by"] is None}

    def store(self, caller, supersedes=()):
        writable = [namespace for namespace, level in LEVELS[caller].items() if level == "rw"]
        namespace = self.random.choice(writable if supersedes else list(LEVELS["full"]))
        memory = {"text": self.random.choice(TEXTS), "namespace": namespace, "by": None}
        expected = self.refusal(caller, supersedes[0]) if supersedes else None if namespace in writable else "denied"
        fields = {"text": memory["text"], "namespace": namespace, "source": "t", "supersedes": supersedes}
        if reply := self.attempt(caller, "memory_store", expected, **fields):
            twins = [key for key, held in self.current().items() if held == memory and key not in supersedes]
            assert ([reply["id"]] if reply["duplicate"] else []) == twins
            assert all(self.level(caller, each["id"]) for each in reply.get("may_outdate", ()))
            self.memories.setdefault(reply["id"], memory)
            self.known.append(reply["id"])
            for old in supersedes:
                self.memories[old]["by"] = reply["id"]

    def supersede(self, caller):
        self.store(caller, [self.random.choice([*self.current(), "0" * 32])])

    def forget(self, caller):
        target = self.random.choice(self.known[-12:])
        options = {"shred": self.random.random() < 0.5, "keep_history": self.random.random() < 0.5}
        if reply := self.attempt(caller, "memory_forget", self.refusal(caller, target), record_id=target, **options):
            earlier = [] if options["keep_history"] else self.earlier(target)
            taken = [key for key in earlier if self.level(caller, key) == "rw"]
            assert reply.get("earlier_versions", 0) == len(taken)
            for each in (*reversed(taken), target):
                self.erase(each)

    def earlier(self, later):
        replaced = [key for key, memory in self.memories.items() if memory["by"] == later]
        return [each for key in replaced for each in (key, *self.earlier(key))]

    def erase(self, target):
        successor = self.memories.pop(target)["by"]
        for older in self.memories.values():
            if successor and older["by"] == target:
                older["by"] = successor
        self.relations = {key: source for key, source in self.relations.items() if source != target}

    def link(self, caller):
        if sources := [key for key in self.memories if self.level(caller, key) == "rw"]:
            source = self.random.choice(sources)
            reply = self.attempt(caller, "memory_link", None, subject="a", predicate="b", object="c", src_id=source)
            assert reply["duplicate"] == (source in self.relations.values())
            self.relations[reply["id"]] = source

    def expire(self, _):
        """A memory supersedes one, and then expires: neither is current."""
        old, new = self.random.choice([*self.current(), None]), f"{self.random.getrandbits(128):032x}"
        item = {"id": new, "text": f"Fleeting {new}", "supersedes": [old] if old else []}
        with self.home.client() as client:
            ends = time.time() + 0.5
            stored = client.call("import_records", items=[item | {"expires_at": ends}], source="t")["imported"]
            eventually(lambda: time.time() > ends)
            if self.random.random() < 0.5:
                client.call("expire")
        self.known.append(new)
        if old and stored:
            self.memories[old]["by"] = new

    def lock(self, caller):
        self.attempt(caller, "memory_lock", None)
        for other in LEVELS:
            self.attempt(other, "memory_recent", "locked")
        self.home.unlock()

    def restart(self, _):
        self.home.restart()

    def check(self, caller):
        shim = self.shims[caller]
        visible = [key for key in self.current() if self.level(caller, key)]
        assert [each["id"] for each in shim.call("memory_recent", limit=1000)["results"]] == visible
        found = shim.call("memory_search", query="which number is the desk", top_k=100)["results"]
        assert {each["id"] for each in found} == set(visible)
        linked = {key for key, source in self.relations.items() if self.level(caller, source)}
        assert {each["id"] for each in shim.call("memory_relations")["relations"]} == linked
        status = shim.call("memory_status")
        assert (status["organic_records"], status["relations"]) == (len(visible), len(linked))
        target = self.random.choice(self.known)
        if got := self.attempt(
            caller, "memory_get", None if self.level(caller, target) else "not_found", record_id=target
        ):
            held = self.memories[target]
            shown = held | {"by": held["by"] if self.level(caller, held["by"]) else None}  # every caller is restricted
            assert {"text": got["text"], "namespace": got["namespace"], "by": got["superseded_by"]} == shown


@pytest.mark.parametrize("seed", [1, 2])
def test_random_histories_agree_with_the_model(home, seed):
    home.configure(search_starter_facts=False)
    for caller, levels in LEVELS.items():
        for namespace, level in levels.items():
            home.confirmed("grant", caller, namespace.replace("/pay", "/*"), level)
    model = Model(home, seed)
    steps = (
        ["store"] * 110 + ["supersede"] * 50 + ["forget"] * 60 + ["link"] * 40 + ["expire"] * 3 + ["lock", "restart"]
    )
    model.random.shuffle(steps)
    for step in steps:
        getattr(model, step)(model.random.choice(list(LEVELS)))
        model.check(model.random.choice(list(LEVELS)))
    assert model.relations
    assert len(model.current()) < len(model.memories)
