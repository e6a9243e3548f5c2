"""Projects and scopes when copies meet, and at their limits."""

from compartmentd.memory import namespaces, scopes
from compartmentd.memory.projects import label_of, name_of
from compartmentd.memory.types import Memory


def merged(one, other):
    """Where each current memory holds, which must not depend on the direction."""
    forth, back = one.copy(), other.copy()
    forth.merge(other)
    back.merge(one)
    assert forth.content() == back.content()
    return [(sorted(map(name_of, m.projects)), m.scope) for m in forth.values(Memory).values() if m.current]


def test_one_text_from_two_copies_holds_wherever_either_did(blank):
    shop, blog, outside = (blank.copy() for _ in range(3))
    shop.remember("Tests run with pytest", project="shop", scope="project")
    blog.remember("Tests run with pytest", project="blog")
    outside.remember("Tests run with pytest")
    assert merged(shop, blog) == [(["blog", "shop"], "project")]
    assert merged(shop, outside) == [(["shop"], "everywhere")]


def test_the_later_of_two_narrowings_wins(vault):
    for project in ("shop", "blog", None):
        record_id = vault.remember("Tests run with pytest", project=project)
    other = vault.copy()
    vault.call("update", record_id=record_id, scope="project", project="shop")
    assert merged(vault, other) == [(["shop"], "project")]
    other.call("update", record_id=record_id, scope="project", project="blog")
    assert merged(vault, other) == [(["blog"], "project")]


def test_a_correction_takes_a_project_that_the_other_copy_added(vault):
    record_id = vault.remember("The port is 80", project="shop")
    other = vault.copy()
    vault.remember("The port is 81", supersedes=[record_id])
    other.remember("The port is 80", project="blog")
    assert merged(vault, other) == [(["blog", "shop"], None)]


def test_many_clones_are_one_project_and_very_many_projects_are_everywhere():
    memory = Memory(created=0, author="a", text="t", source="s", discovered="2026-01-01", projects=("0/a",))
    clones = scopes.holding(memory, (label_of("shop", ["remote", str(n)]) for n in range(70)), memory)
    assert (len(clones.projects), clones.scope) == (1, None)
    many = scopes.holding(memory, (label_of("shop", [str(n)]) for n in range(70)), memory)
    assert (len(many.projects), many.scope) == (scopes.MAX_PROJECTS, "everywhere")


def test_a_rule_for_a_folders_captures_covers_them_under_a_suffix():
    rules = {"captures/*": "rw", "captures/-w---": "none"}
    for suffix in ("", "~0a1b2c3d", "+0a1b2c3d", "~0a1b2c3d+0a1b2c3d"):
        assert namespaces.best_matches(rules, "captures/-w---" + suffix) == ["none"]
