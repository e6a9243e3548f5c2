"""What a link does to the relations that are already there."""

import pytest


class Links:
    def __init__(self, shim, namespace):
        self.shim, self.namespace = shim, namespace

    def link(self, **given):
        triple = {"subject": self.namespace, "predicate": "leads", "object": "Harbor"}
        return self.shim.call("memory_link", **triple, **{"namespace": self.namespace} | given)

    def source(self, text="Ana leads Harbor", **options):
        return self.shim.store(text, namespace=self.namespace, **options)

    def periods(self, **conditions):
        found = self.shim.call("memory_relations", entity=self.namespace, **conditions)["relations"]
        return [each.get("period", "..") for each in found]


@pytest.fixture
def links(shim, namespace):
    return Links(shim, namespace)


@pytest.mark.parametrize("period", [{}, {"valid_from": "2024"}, {"valid_from": "2024", "valid_to": "2025"}])
def test_a_link_without_a_source_outlives_an_equal_one_that_has_one(links, period):
    source = links.source()
    links.link(src_id=source, **period)
    own = links.link(**period)
    assert (own["duplicate"], links.link(**period)["id"]) == (False, own["id"])
    before = links.periods()
    links.shim.call("memory_forget", record_id=source)
    assert links.periods() * 2 == before


def test_a_period_that_ended_with_its_source_is_not_open(links):
    source = links.source()
    links.link(src_id=source, valid_from="2020")
    links.source("Bo leads Harbor", supersedes=[source])
    assert "superseded" in links.link(src_id=source)["notice"]
    assert not links.link()["duplicate"]
    assert links.periods(as_of="2090") == [".."]


def test_restating_a_start_says_that_the_period_ended_and_an_open_end_reopens_it(links):
    ended = links.link(valid_from="2024", valid_to="2025")["id"]
    again = links.link(valid_from="2024")
    assert (again["id"], again["period"], "9999-12-31" in again["notice"]) == (ended, "2024-01-01..2025-12-31", True)
    assert links.link(valid_from="2024", valid_to="9999-12-31")["updated"]
    assert links.periods() == ["2024-01-01.."]


@pytest.mark.parametrize("never", ["9999-12-31", "9999-12-31T23:59:59Z", 99991231, "31/12/9999", 253402300799])
def test_the_last_day_of_the_calendar_is_an_open_end(links, never):
    links.link(valid_from="2020", valid_to="2021")
    links.link(valid_from="0001-01-01", valid_to=never)
    assert links.periods() == ["..", "2020-01-01..2021-12-31"]
    assert links.shim.get(links.source(expires=never))["expires"] is None
    assert links.shim.search("Ana", namespace=links.namespace, until=never, discovered_until=never)


@pytest.mark.parametrize(
    ("given", "after"),
    [
        ({"valid_from": "2020", "valid_to": "2026"}, ["2024-01-01..", "2020-01-01..2026-12-31"]),
        ({"valid_from": "2024-03-01", "valid_to": "2026"}, ["2024-01-01..2026-12-31", "2020-01-01..2021-12-31"]),
        ({"valid_to": "2026"}, ["2024-01-01..2026-12-31", "2020-01-01..2021-12-31"]),
        ({"valid_to": "2020-06"}, ["2024-01-01..", "2020-01-01..2020-06-30"]),
    ],
)
def test_an_end_finds_its_period_in_any_namespace(links, given, after):
    links.link(valid_from="2020", valid_to="2021")
    links.link(valid_from="2024", src_id=links.source())
    reply = links.link(namespace=None, **given)
    assert (reply["updated"], reply["namespace"], links.periods()) == (True, links.namespace, after)
    assert ("still" in reply.get("notice", "")) == (given.get("valid_from") == "2020")


def test_an_end_leaves_other_periods_and_namespaces_alone(links):
    links.link(valid_from="2020", valid_to="2021")
    links.link(valid_from="2023", valid_to="2024")
    links.link(valid_to="2020-06", namespace=links.namespace + "-other")
    assert links.periods() == ["2023-01-01..2024-12-31", "2020-01-01..2021-12-31", "..2020-06-30"]


def test_a_group_cannot_reach_a_private_relation(home):
    home.confirmed("grant", "chat:group", "club", "rw", "--default")
    home.confirmed("grant", "chat:group", "news", "ro")
    owner, group = home.shim(), home.shim("--chat-type", "group")
    triple = {"subject": "Ana", "predicate": "leads", "object": "Harbor"}
    refusal = owner.failure("memory_link", **triple, src_id=group.store("Ana leads Harbor"), namespace="main")
    assert (refusal.code, "'club'" in refusal.message) == ("invalid", True)
    assert group.failure("memory_link", **triple, src_id=owner.store("Ana leads", namespace="news")).code == "invalid"
    starter = owner.call("memory_search", query="redis port")["results"][0]["id"]
    owner.call("memory_link", **triple, src_id=starter)
    owner.call("memory_link", **triple, namespace="news")
    assert "updated" not in group.call("memory_link", **triple, valid_to="2025")
    assert len(owner.call("memory_relations", as_of="2090")["relations"]) == 2


@pytest.mark.parametrize(
    "stored",
    [{"valid_from": "2010", "valid_to": "2020"}, {}, {"valid_from": "2013"}],
    ids=["closed", "undated", "later"],
)
def test_a_whole_period_takes_no_time_from_another(links, stored):
    links.link(**stored)
    before = links.periods()
    links.link(valid_from="2012", valid_to="2014")
    assert sorted(links.periods()) == sorted([*before, "2012-01-01..2014-12-31"])


def test_an_end_from_another_namespace_or_an_untrusted_source_leaves_a_relation(links):
    links.link(valid_from="2020")
    links.link(namespace="peer/" + links.namespace, valid_from="2020")
    elsewhere = links.shim.store("Ana will leave Harbor", namespace=links.namespace + "-hr")
    for source in (elsewhere, links.source(quarantined=True)):
        links.link(src_id=source, valid_to="2025", namespace=None)
        links.shim.call("memory_forget", record_id=source)
    assert links.periods() == ["2020-01-01.."] * 2
    links.link(valid_to="2025", namespace=None)
    assert links.periods(namespace="peer/" + links.namespace) == ["2020-01-01.."]
