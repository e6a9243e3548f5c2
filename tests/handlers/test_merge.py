"""Two machines with copies of one vault, through the installed commands. Each test keeps to its own namespace."""

import shutil
import time

import pytest

from harness import Clock, Home, eventually, volunteered

TRIPLE = {"subject": "Ana", "predicate": "leads", "object": "Harbor"}


@pytest.fixture(scope="module")
def machines():
    with Home() as laptop, Home() as desktop:
        laptop.clock = Clock(laptop)
        laptop.init()
        desktop.vault.parent.mkdir()
        shutil.copy(laptop.vault, desktop.vault)
        desktop.unlock()
        yield laptop, desktop


@pytest.fixture(params=["laptop first", "desktop first"])
def pair(machines, request):
    return Pair(*machines, request.param == "laptop first")


class Pair:
    def __init__(self, laptop, desktop, laptop_first):
        self.laptop, self.desktop, self._order = laptop, desktop, (laptop, desktop)[:: 1 if laptop_first else -1]
        self.a, self.b = laptop.shim(), desktop.shim()

    def merge(self):
        """Both ways. Returns what the first merge printed."""
        one, other = self._order
        said = one.run("merge", other.vault)
        other.run("merge", one.vault)
        assert not one.json("merge", other.vault)["changed"]
        return said.stdout + said.stderr

    def current(self, namespace):
        assert sorted(self.a.recent(namespace=namespace)) == sorted(self.b.recent(namespace=namespace))
        return sorted(self.a.recent(namespace=namespace))

    def relations(self, namespace):
        one, other = (shim.call("memory_relations", namespace=namespace)["relations"] for shim in (self.a, self.b))
        assert one == other
        return one

    def expire_on_the_laptop(self):
        self.laptop.clock.shift(days=4)
        self.laptop.run("expire")
        self.laptop.clock.shift(days=0)


def test_a_renewal_beats_an_expiry(pair, namespace):
    memory = pair.a.store("Ana leads Harbor", expires="2d", namespace=namespace)
    pair.a.call("memory_link", src_id=memory, **TRIPLE)
    pair.merge()
    pair.b.store("Ana leads Harbor", namespace=namespace)
    pair.expire_on_the_laptop()
    pair.merge()
    assert pair.a.search("who leads Harbor?", namespace=namespace) == pair.current(namespace) == ["Ana leads Harbor"]
    assert [each["src_id"] for each in pair.relations(namespace)] == [memory]


def test_an_expiry_that_was_set_on_purpose_is_not_undone_by_an_older_copy(pair, namespace):
    memory = pair.a.store("Ana is in Oslo", namespace=namespace)
    pair.merge()
    pair.a.call("memory_update", record_id=memory, expires="1d")
    pair.expire_on_the_laptop()
    pair.merge()
    assert pair.current(namespace) == []


def test_a_store_on_purpose_beats_a_file_that_dropped_the_line(pair, namespace):
    notes = pair.laptop.path / namespace / "MEMORY.md"
    notes.parent.mkdir()
    notes.write_text("- Bo keeps bees\n- Bo rows on Sundays\n- Bo is from Hue\n")
    pair.laptop.run("import", notes, "--namespace", namespace)
    pair.merge()
    pair.b.store("Bo keeps bees", namespace=namespace)
    notes.write_text("- Bo is from Hue\n")
    pair.laptop.run("import", notes, "--namespace", namespace)
    pair.merge()
    assert pair.current(namespace) == ["Bo is from Hue", "Bo keeps bees"]


def test_a_text_that_both_stored_stays_corrected_or_forgotten(pair, namespace):
    texts = ("The gate is green", "The shed is full", "The well is dry")
    gate, shed, well = (pair.a.store(text, namespace=namespace) for text in texts)
    twin, _ = (pair.b.store(text, namespace=namespace) for text in texts[:2])
    red = pair.a.store("The gate is red", supersedes=[gate])
    pair.a.call("memory_forget", record_id=shed)
    pair.a.call("memory_forget", record_id=well)
    pair.b.store("The well is dry", namespace=namespace)  # later than the forget, so it is news
    pair.merge()
    assert pair.current(namespace) == ["The gate is red", "The well is dry"]
    pair.b.call("memory_forget", record_id=red)
    assert pair.b.failure("memory_get", record_id=twin).code == "not_found"


def test_a_relation_that_both_linked_stays_ended_or_unlinked(pair, namespace):
    other = TRIPLE | {"object": "Lantern"}
    for shim in (pair.b, pair.a):
        shim.call("memory_link", namespace=namespace, **TRIPLE)
        linked = shim.call("memory_link", namespace=namespace, **other)
    pair.a.call("memory_link", namespace=namespace, valid_to="2026-06-30", **TRIPLE)
    pair.a.call("memory_unlink", relation_id=linked["id"])
    pair.merge()
    assert [(each["object"], each.get("period")) for each in pair.relations(namespace)] == [("Harbor", "..2026-06-30")]


def test_updates_on_both_sides_are_joined_and_a_removed_tag_stays_removed(pair, namespace):
    memory = pair.a.store("Bo rows", tags=["old", "sport"], importance=0.9, quarantined=True, namespace=namespace)
    pair.merge()
    pair.a.call("memory_update", record_id=memory, tags=["sport"], quarantined=False, namespace=f"{namespace}/bo")
    pair.b.call("memory_update", record_id=memory, tags=["old", "sport", "boats"], importance=0.1)
    pair.b.call("memory_link", src_id=memory, **TRIPLE)
    pair.merge()
    joined = pair.a.get(memory)
    assert joined == pair.b.get(memory)
    assert (joined["tags"], joined["importance"], joined["quarantined"]) == (["sport", "boats"], 0.1, False)
    assert (pair.current(namespace), pair.current(f"{namespace}/bo")) == ([], ["Bo rows"])
    assert len(pair.relations(f"{namespace}/bo")) == 1


@pytest.mark.parametrize("stored_on_both", [False, True])
def test_two_corrections_of_one_memory_are_a_conflict_until_settled(pair, namespace, stored_on_both):
    text = f"The dentist of {namespace} sees Ola on "
    ours = theirs = pair.a.store(text + "Monday", namespace=namespace)
    if stored_on_both:
        theirs = pair.b.store(text + "Monday", namespace=namespace)
    else:
        pair.merge()
    tuesday, friday = (
        pair.a.store(text + "Tuesday", supersedes=[ours]),
        pair.b.store(text + "Friday", supersedes=[theirs]),
    )
    said = pair.merge()
    assert all(word in said for word in ("conflict", tuesday[:12], friday[:12]))

    def conflicts():
        hits = pair.b.call("memory_search", query="dentist", namespace=namespace, top_k=5)["results"]
        return {hit["id"]: hit.get("conflicts_with") for hit in hits}

    assert conflicts() == {tuesday: [friday], friday: [tuesday]}
    assert pair.a.get(tuesday)["conflicts_with"] == [friday]
    assert "conflicts with" in volunteered(pair.laptop, f"When does the dentist of {namespace} see Ola?")
    pair.a.call("memory_forget", record_id=tuesday)
    pair.merge()
    assert conflicts() == {friday: None}
    assert pair.b.get(theirs)["superseded_by"] == friday


def test_a_vault_of_another_init_is_merged_and_widens_no_access(home):
    with Home() as other:
        other.confirmed("init", "--no-app", passphrase="another long passphrase")
        shim = other.shim()
        old = shim.store("Bo lives in Hue")
        shim.store("Bo lives in Oslo", supersedes=[old])
        shim.store("Bo earns 9", namespace="hr")
        shim.store("The bot has PASSWORD=Summer2024!")
        for grant in (("*", "*", "rw"), ("cursor", "main", "rw"), ("chat:group", "*", "ro")):
            other.confirmed("grant", *grant, passphrase="another long passphrase")
        home.shim().store("Bo lives in Hue", discovered="2020-01-01", namespace="diary")
        home.confirmed("merge", other.vault, status=5)
        home.confirmed("merge", other.vault, passphrase="another long passphrase")
        assert not home.json("merge", other.vault, "--passphrase-stdin", stdin="another long passphrase\n")["changed"]
        other.confirmed("merge", home.vault)
        other.run("verify")
    home.run("verify")
    home.restart()
    assert len(home.shim().recent()) == 4
    assert home.shim().search("where does Bo live?", namespace="main") == ["Bo lives in Oslo"]
    (secret,) = home.json("secrets", "list")["secrets"]
    assert home.run("secrets", "get", secret["name"]).stdout.strip() == "Summer2024!"
    assert "Bo earns 9" not in home.shim("--caller", "cursor").recent()
    assert home.shim("--chat-type", "group").recent() == []


def test_a_clock_that_jumps_ahead_erases_nothing_until_it_has_held_for_a_day(empty_home):
    home, clock = empty_home, Clock(empty_home)
    shim = home.init().shim()
    shim.store("Ola's lease runs for a year", expires="1y")
    clock.shift(days=400)
    assert shim.recent() == []
    time.sleep(11)  # for the daemon's round
    clock.shift(days=0)
    assert shim.recent() == ["Ola's lease runs for a year"]

    clock.shift(days=400)
    home.restart()
    time.sleep(11)
    assert len(home.json("expire", "--list")["results"]) == 1
    clock.shift(days=401.1)
    eventually(lambda: home.json("expire", "--list")["results"] == [])


def test_an_export_that_has_the_renewal_brings_back_what_expired(machines, namespace):
    pair = Pair(*machines, laptop_first=True)
    memory = pair.a.store("Ana leads Harbor", expires="2d", namespace=namespace)
    pair.a.call("memory_link", src_id=memory, **TRIPLE)
    pair.merge()
    pair.b.store("Ana leads Harbor", namespace=namespace)
    pair.expire_on_the_laptop()
    pair.desktop.confirmed("export", pair.desktop.path / namespace, "--plaintext")
    pair.laptop.run("import", pair.desktop.path / namespace)
    assert pair.a.search("who leads Harbor?", namespace=namespace) == ["Ana leads Harbor"]
    assert len(pair.relations(namespace)) == 1


@pytest.mark.parametrize("stored_on_both", [False, True])
def test_what_one_side_did_to_protect_a_memory_holds_for_the_others_correction(pair, namespace, stored_on_both):
    ours = theirs = pair.a.store("Noor owes 300 euros", namespace=namespace)
    if stored_on_both:
        theirs = pair.b.store("Noor owes 300 euros", namespace=namespace)
    else:
        pair.merge()
    place = namespace if stored_on_both else f"{namespace}/hr"
    pair.a.call("memory_update", record_id=ours, tags=["secret"], importance=0.9, quarantined=True, namespace=place)
    corrected = pair.b.store("Noor owes 350 euros", supersedes=[theirs], tags=["debt"])
    pair.merge()
    shown = pair.a.get(corrected)
    assert shown == pair.b.get(corrected)
    assert (shown["tags"], shown["importance"], shown["quarantined"]) == (["debt", "secret"], 0.9, True)
    assert pair.current(place) == ["Noor owes 350 euros"]


def test_a_forget_under_a_wrong_clock_erases_nothing_that_is_stored_later(pair, namespace):
    memory = pair.a.store("Bo keeps bees", namespace=namespace)
    pair.laptop.clock.shift(days=400)
    pair.a.call("memory_forget", record_id=memory)
    pair.laptop.clock.shift(days=0)
    pair.b.store("Bo keeps bees", namespace=namespace)
    pair.merge()
    assert pair.current(namespace) == ["Bo keeps bees"]


def test_another_vaults_memories_reach_nobody_whom_it_kept_them_from_and_its_forgets_hold(home):
    home.confirmed("grant", "chat:group", "main", "ro")
    notes = home.path / "notes.md"
    notes.write_text("- Liv has a cat\n- Liv is ill\n")
    with Home() as other:
        other.init().run("import", notes)
        other.run("forget", other.json("search", "Liv has a cat")["results"][0]["id"])
        said = home.confirmed("merge", other.vault).stderr
    assert "grant chat:group main ro" in said
    assert home.shim("--chat-type", "group").recent() == []
    home.run("import", notes)
    assert home.shim().recent() == ["Liv is ill"]
