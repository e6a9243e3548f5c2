"""The public client, as a script uses it."""

import json
import pickle
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from datetime import date
from pathlib import Path

import pytest

from compartmentd import Compartment, Fact, errors
from compartmentd.protocol.operations.backups import Backup
from compartmentd.protocol.operations.grants import ListGrants
from compartmentd.protocol.operations.imports import ImportRecords
from compartmentd.protocol.tools import TOOLS
from harness import PASSPHRASE

ROOT = Path(__file__).parents[2]


@pytest.fixture
def memory(shared_home):
    with Compartment(shared_home.vault, caller="my-script", start=False) as client:
        yield client


@pytest.fixture
def owner(shared_home):
    with Compartment(shared_home.vault, owner=True, start=False) as client:
        yield client


def test_the_example_starts_the_daemon_and_loads_nothing_heavy(home):
    home.kill()
    script = (ROOT / "examples/script.py").read_text()
    script += "\nimport sys; print(sorted({'numpy', 'onnxruntime', 'mcp'} & set(sys.modules)))"
    environment = home.env | {"COMPARTMENT_PASSPHRASE": PASSPHRASE}
    done = subprocess.run(
        [sys.executable, "-c", script], env=environment, cwd=home.path, capture_output=True, text=True
    )
    assert (done.stderr, done.stdout.splitlines()) == ("", ["Mira is allergic to peanuts", "[]"])
    assert home.json("recent")["results"] == []


def test_each_tool_is_a_method():
    # The tool's text tells a model not to unlock, which is no advice for a script.
    assert all(getattr(Compartment, t.name).__doc__.startswith(t.doc) for t in TOOLS if t.name != "unlock")
    assert "keyfile" in Compartment.unlock.__doc__


def test_replies_have_fields_and_lists_read_as_lists(memory, namespace):
    facts = [Fact("Ana leads Harbor", tags=["team"]), {"text": "Bo runs Quill", "discovered": date(2020, 2, 3)}]
    ana, bo = memory.store_many(facts, "chat", namespace=namespace).stored
    hits = memory.search("who leads Harbor?", namespace=namespace, top_k=2)
    assert [(hit.id, hit.tags, hit.importance) for hit in hits] == [(ana.id, ["team"], 0.5), (bo.id, [], 0.5)]
    assert (len(hits), hits[-1].discovered, hits.truncated, hits.warning) == (2, "2020-02-03", False, None)
    assert pickle.loads(pickle.dumps(hits)) == hits
    assert memory.get(ana.id).author == "my-script"
    linked = memory.link("Ana", "leads", "Harbor", src_id=ana.id)
    assert [each.id for each in memory.relations(namespace=namespace)] == [linked.id]
    assert {each.namespace: each.records for each in memory.list_namespaces()}[namespace] == 2
    assert memory.status().audit.ok
    for each in memory.recent(namespace=namespace):
        memory.forget(each.id)
    assert memory.recent(namespace=namespace) == [] == memory.context(namespace=namespace)
    with pytest.raises(AttributeError, match="txet"):
        _ = hits[0].txet


def test_every_failure_is_raised_as_its_class(home, tmp_path):
    memory = Compartment(home.vault, start=False)
    for kind, attempt in [
        (errors.NotFound, lambda: memory.get("0" * 32)),
        (errors.InvalidInput, lambda: memory.store("A claim", source="t", importance=7)),
        (errors.InvalidInput, lambda: memory.store(object(), source="t")),
        (errors.InvalidInput, lambda: memory.store("Needs no rule", source="t", raw=True)),
        (errors.NotOneClaim, lambda: memory.store("One\n\nTwo", source="t")),
        (errors.Denied, lambda: memory.call(ListGrants())),
        (errors.NoVault, lambda: Compartment(tmp_path / "none.vault").search("x")),
        (TypeError, lambda: memory.search("x", topk=3)),
    ]:
        with pytest.raises(kind):
            attempt()
    assert memory.lock().locked
    with pytest.raises(errors.VaultLocked):
        memory.search("x")
    owner = Compartment(home.vault, owner=True, start=False)
    with pytest.raises(errors.WrongPassphrase):
        owner.call(Backup(bytes(tmp_path / "copy.vault"), passphrase="wrong"))
    assert owner.call(Backup(bytes(tmp_path / "copy.vault"), passphrase=PASSPHRASE)).authenticated
    assert not owner.unlock(PASSPHRASE).locked
    home.run("stop")
    assert memory.status().running is False
    with pytest.raises(errors.NotRunning):
        memory.recent()


def test_a_dry_run_leaves_nothing_to_the_next_call(owner, namespace):
    def imported(*, dry_run):
        return owner.call(
            ImportRecords([{"text": "The kiln is new"}], "t", namespace=namespace, dry_run=dry_run)
        ).imported

    assert [imported(dry_run=True) for _ in range(2)] == [1, 1]
    with owner.batches():
        assert [imported(dry_run=True), imported(dry_run=True), imported(dry_run=False)] == [1, 0, 1]


def test_threads_that_share_a_client_each_get_their_own_answers(memory, namespace):
    def round_trip(number):
        return memory.get(memory.store(f"Crate {number}", source="t", namespace=namespace).id).text

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(round_trip, range(40))) == [f"Crate {number}" for number in range(40)]


def test_arguments_go_by_position_and_replies_become_plain_data(shared_home, namespace):
    with Compartment(shared_home.vault, start=False) as memory:
        stored = memory.store_many([Fact("Bo keeps bees"), Fact("Bo sells honey")], "chat", namespace)
        assert stored.count == len(memory.recent(5, namespace)) == 2
        (newest,) = json.loads(json.dumps(memory.recent(1, namespace).as_dict()))["results"]
        assert (newest["tags"], newest["namespace"]) == ([], namespace)
        with pytest.raises(TypeError, match="multiple values"):
            memory.store("the source", text="the text")


def test_unlock_uses_the_clients_keyfile(home):
    keyfile = home.path / "second.key"
    home.confirmed("2fa", "enable", "--keyfile", keyfile)
    with Compartment(home.vault, owner=True, keyfile=keyfile, start=False) as memory:
        memory.lock()
        assert not memory.unlock(PASSPHRASE).locked
