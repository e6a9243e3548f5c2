"""A project is its repository, and a memory records it."""

import json
import os
import shutil
from unicodedata import normalize

import pytest

from compartmentd.errors import InvalidInput
from compartmentd.memory.projects import Project, label_of
from compartmentd.protocol.projects import locate
from harness import PASSPHRASE, git, new_repository


@pytest.fixture
def work(shared_home, namespace):
    return shared_home.path / namespace


@pytest.fixture
def at(shared_home):
    """An agent in a folder."""
    opened = []

    def client(folder, **options):
        opened.append(shared_home.client(projects="here", folder=folder, **{"owner": False} | options))
        return opened[-1]

    yield client
    for each in opened:
        each.close()


def store(client, text, namespace, **options):
    return client.call("store", text=text, source="test", namespace=namespace, **options)["id"]


def place(client, record_id):
    memory = client.call("get", record_id=record_id)
    return memory.get("project"), memory.get("scope")


def label(folder):
    found = locate(str(folder))[1]
    return found and label_of(*found)


def same(one, other):
    return Project(one, ()).is_among([other])


def test_a_repository_is_itself_after_a_rename_a_move_and_any_change_of_remote(tmp_path):
    first = label(new_repository(tmp_path / "shop"))
    moved = (tmp_path / "shop").rename(tmp_path / "store")
    (moved / "src").mkdir()
    assert same(first, label(moved / "src"))
    for verb in ("add", "set-url"):
        git(moved, "remote", verb, "origin", f"https://example.invalid/ana/{verb}")
        assert same(first, label(moved))
    assert same(label(moved), label(shutil.copytree(moved, tmp_path / "another disk/store")))
    fresh = new_repository(tmp_path / "fresh")
    assert same(label(fresh), label(shutil.copytree(fresh, tmp_path / "another disk/fresh")))


@pytest.mark.parametrize("template", [(), ("--template=",)])
def test_a_name_or_a_path_does_not_make_two_repositories_one(tmp_path, template):
    first = label(new_repository(tmp_path / "a/site", *template))
    assert not same(first, label(new_repository(tmp_path / "b/site", *template)))
    shutil.rmtree(tmp_path / "a/site")
    assert not same(first, label(new_repository(tmp_path / "a/site", *template)))


def test_worktrees_and_local_clones_are_their_repository(tmp_path):
    main = new_repository(tmp_path / "shop")
    git(main, "commit", "--allow-empty", "-m", "start")
    git(main, "worktree", "add", "../tree")
    git(tmp_path, "clone", "--bare", "shop", "shop.git")
    git(tmp_path / "shop.git", "worktree", "add", "../one")
    assert label(tmp_path / "tree") == label(main)
    assert same(label(tmp_path / "one"), label(main))
    git(tmp_path / "shop.git", "remote", "remove", "origin")
    git(tmp_path / "shop.git", "worktree", "add", "../two")
    assert label(tmp_path / "one") == label(tmp_path / "two")
    assert label(tmp_path / "two").endswith("/shop")


def test_every_spelling_of_a_remote_is_one_project(tmp_path):
    def cloned_from(url):
        folder = tmp_path / os.urandom(4).hex()
        (folder / ".git").mkdir(parents=True)
        (folder / ".git/config").write_text(f'[remote "vendor"]\n\turl = h:x/y\n[remote "origin"]\n\turl = {url}\n')
        assert "hunter2" not in str(locate(str(folder)))
        return label(folder)

    first = cloned_from("git@example.invalid:ana/café.git")
    for url in (
        "https://ana:hunter2@Example.invalid/Ana/caf%C3%A9/",
        "ssh://git@ssh.example.invalid:443/ana/café.git",
        normalize("NFD", '"https://example.invalid/ana/café?token=hunter2" # mine'),
    ):
        assert same(first, cloned_from(url)), url
    for url in ("git@example.invalid:bo/café.git", "git@other.invalid:ana/café.git", ""):
        assert not same(first, cloned_from(url)), url


def test_the_home_folder_is_no_project_and_neither_is_a_broken_pointer(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(new_repository(tmp_path)))
    for name in ("notes", "orphan"):
        (tmp_path / name).mkdir()
    (tmp_path / "orphan/.git").write_text("gitdir: /nowhere/.git/worktrees/orphan\n")
    assert [label(each) for each in ("/", tmp_path, tmp_path / "notes", tmp_path / "orphan", "\0")] == [None] * 5


def test_the_shim_records_the_folder_that_the_host_names(shared_home, work, namespace):
    blog, shop = new_repository(work / "博客"), new_repository(work / "商城 🛒")

    def project(shim):
        return shim.get(shim.store(f"Note {os.urandom(2).hex()}", namespace=namespace)).get("project")

    named = shared_home.shim(cwd=blog, env={"CLAUDE_PROJECT_DIR": str(shop)})
    assert project(named) == "商城 🛒"
    named.close()

    (work / "new").mkdir()
    shim = shared_home.shim(cwd=work / "new")
    assert project(shim) is None
    assert (
        "not working in a git repository" in shim.failure("memory_store", text="a", source="t", scope="project").message
    )
    new_repository(work / "new")
    assert project(shim) == "new"
    shim.request("initialize", {"protocolVersion": "2025-06-18", "capabilities": {"roots": {}}})
    for folder, occasion in ((shop, "initialized"), (blog, "roots/list_changed")):
        shim.write(json.dumps({"jsonrpc": "2.0", "method": f"notifications/{occasion}"}).encode())
        asked = shim.read()
        assert asked["method"] == "roots/list"
        answer = {"jsonrpc": "2.0", "id": asked["id"], "result": {"roots": [{"uri": folder.as_uri()}]}}
        shim.write(json.dumps(answer).encode())
        assert project(shim) == folder.name
    shim.close()


def test_storing_again_widens_and_only_an_update_narrows(at, work, namespace):
    shop, blog, outside = at(new_repository(work / "shop")), at(new_repository(work / "blog")), at(work)
    tests = store(shop, "Tests run with pytest", namespace)
    assert place(outside, tests) == ("shop", None)
    store(blog, "Tests run with pytest", namespace, scope="project")
    assert place(outside, tests) == ("blog, shop", "project")
    for client, options in ((outside, {}), (shop, {"scope": "everywhere"})):
        store(client, "Tests run with pytest", namespace, **options)
        store(shop, "Tests run with pytest", namespace, scope="project")
        assert place(outside, tests)[1] == "everywhere"
        blog.call("update", record_id=tests, scope="project")
        assert place(outside, tests) == ("blog", "project")
    with pytest.raises(InvalidInput, match="git repository"):
        outside.call("update", record_id=tests, scope="project")

    facts = [{"text": "The port is 81"}, {"text": "Ana likes tabs", "scope": "everywhere"}]
    stored = shop.call("store_many", facts=facts, source="t", namespace=namespace, scope="project")["stored"]
    assert [place(outside, each["id"]) for each in stored] == [("shop", "project"), ("shop", "everywhere")]


def test_a_correction_stays_where_the_fact_was(shared_home, at, work, namespace):
    shop, blog, outside = new_repository(work / "shop"), new_repository(work / "blog"), work
    flags = ("--source", "t", "--namespace", namespace, "--scope", "project")
    latest = shared_home.json("store", "The port is 80", *flags, cwd=shop)["id"]
    for port, (folder, options) in enumerate([(blog, {}), (outside, {}), (blog, {"scope": "project"})], 81):
        latest = store(at(folder), f"The port is {port}", namespace, supersedes=[latest], **options)
        assert place(at(outside), latest) == ("shop", "project")
    latest = shared_home.json("edit", latest, "--text", "The port is 90", "--scope", "everywhere", cwd=blog)["id"]
    assert place(at(outside), latest) == ("shop", "everywhere")
    general = store(at(outside), "Ana lives in Porto", namespace)
    assert place(at(outside), store(at(shop), "Ana lives in Faro", namespace, supersedes=[general])) == (None, None)


def test_only_a_readable_memory_ties_a_clone_to_what_was_stored_before_the_remote(home):
    home.confirmed("grant", "cursor", "main", "rw")
    shop, clone = new_repository(home.path / "shop"), new_repository(home.path / "clone")

    def at(folder, **options):
        return home.client(projects="here", folder=folder, **options)

    early = store(at(shop), "The port is 80", "main")
    git(shop, "remote", "add", "origin", "https://ana:hunter2@example.invalid/ana/shop.git")
    git(clone, "remote", "add", "origin", "git@example.invalid:ana/shop")
    tie = store(at(shop), "The budget is 9000", "finance", scope="project")
    # The caller's own project goes by its present name.
    assert place(at(clone), early) == ("clone", None)
    assert place(at(clone, caller="cursor", owner=False), early) == ("shop", None)

    plain, sealed = home.path / "plain.jsonl", home.path / "sealed"
    home.confirmed("export", plain, "--plaintext")
    home.confirmed("export", sealed)
    assert not any(each in plain.read_text() for each in ("hunter2", "example.invalid", str(home.path)))
    with plain.open("a") as file:
        file.write(json.dumps({"id": "a" * 32, "text": "From elsewhere", "scope": "user", "projects": [7, "/x"]}))
    at(shop).call("forget", record_id=tie)
    assert place(at(clone), early) == ("shop", None)

    other = ("--vault", home.path / "other.vault")
    home.init(*other)
    home.run("import", sealed, "--passphrase-stdin", *other, stdin=PASSPHRASE + "\n", cwd=clone)
    home.run("import", plain, *other, cwd=clone)
    assert {"project": "clone", "scope": "project"}.items() <= home.json("get", tie, *other, cwd=clone).items()
    assert "project" not in home.json("get", "a" * 32, *other)
