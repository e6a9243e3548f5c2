import tempfile
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

import invented
from compartmentd.errors import AlreadyExists
from compartmentd.protocol.projects import slug
from compartmentd.transfer import exporting
from compartmentd.transfer.markdown import claims

PAGE = """---
description: notes: with a colon
---
# Memory
<!-- a comment -->
Mira works from Lisbon.
Mira's editor is Helix

## Lantern (3 May 2024)
- **Port:** 5432
- Reviewers:
  - Ana on weekdays
- [x] Move `conf/*.toml` into __init__.py, as the
  [guide](https://example.org/g) says

Deploy with:
```sh
make ship
```

| Host | Role |
|---|---|
| db1 | primary |
§
The last entry is here
"""
CLAIMS = [
    (2, "notes: with a colon"),
    (6, "Mira works from Lisbon."),
    (7, "Mira's editor is Helix"),
    (10, "Lantern (2024-05-03): Port: 5432"),
    (12, "Lantern (2024-05-03): Reviewers: Ana on weekdays"),
    (13, "Lantern (2024-05-03): Done: Move `conf/*.toml` into __init__.py, as the guide (https://example.org/g) says"),
    (17, "Lantern (2024-05-03): Deploy with: make ship"),
    (23, "Lantern (2024-05-03): Host: db1; Role: primary"),
    (25, "The last entry is here"),
]


@pytest.mark.parametrize("saved", [PAGE, "\ufeff" + PAGE.replace("\n", "\r\n")], ids=["clean", "windows"])
def test_a_page_becomes_dated_claims_with_their_lines(mover, saved):
    assert mover.load(mover.save("MEMORY.md", saved)) == {"imported": len(CLAIMS)}
    stored = mover.memories()
    assert {text: each["source"] for text, each in stored.items()} == {text: f"MEMORY.md:{n}" for n, text in CLAIMS}
    assert stored["Lantern (2024-05-03): Port: 5432"]["discovered"] == "2024-05-03"


@pytest.mark.parametrize("saved", ["{}", "\ufeff{}"])
def test_a_text_file_is_a_list_unless_it_holds_json(mover, saved):
    lines = "milk\r\ntwo eggs\r\n\r\nNever buy:\r\n• prawns\r\n"
    assert mover.load(mover.save("Shopping.TXT", saved.format(lines))) == {"imported": 3}
    assert mover.load(mover.save("export.txt", saved.format('{"text": "The van is red"}'))) == {"imported": 1}
    assert set(mover.memories()) == {
        "Shopping: milk",
        "Shopping: two eggs",
        "Shopping: Never buy: prawns",
        "The van is red",
    }


def test_json_gives_the_day_under_other_names(mover):
    observed = {"text": "Keeps bees", "timestamp": "2025-03-04T12:00:00Z"}
    records = [
        {"text": "Sold the van", "created_at": "2025-03-04"},
        {"text": "Fixed the boiler", "timestamp": 1741089600000},
        {"type": "entity", "name": "Linh", "entityType": "person", "observations": [observed]},
    ]
    mover.load(mover.save("old.jsonl", records))
    days = {text: each["discovered"] for text, each in mover.memories().items()}
    assert days == dict.fromkeys(["Sold the van", "Fixed the boiler", "Linh: Keeps bees"], "2025-03-04")


def test_importing_again_follows_edits_and_deletions(mover):
    mover.save("a.md", "- The gate code is 1111\n- The shed is blue\n- The well is dry\n- The barn is new\n")
    mover.save("b.md", "- The pond is deep\n")
    mover.save("AGENTS.md", "- Always be brief\n")
    assert mover.load() == {"imported": 5, "skipped": 1}
    (mover.folder / "AGENTS.md").unlink()
    before = mover.memories()
    mover.save("a.md", "- A new first line\n- The gate code is 2222\n- The shed is blue\n- The barn is new\n")
    (mover.folder / "b.md").unlink()
    assert mover.load() == {"imported": 2, "superseded": 1, "removed": 2, "unchanged": 2}
    after = mover.memories()
    assert mover.get(before["The gate code is 1111"]["id"])["superseded_by"] == after["The gate code is 2222"]["id"]
    assert (after["The shed is blue"]["id"], after["The shed is blue"]["source"]) == (
        before["The shed is blue"]["id"],
        "a.md:3",
    )

    mover.save("a.md", "- The gate code is 1111\n- The well is dry\n")
    mover.load()
    assert set(mover.memories()) == {"The gate code is 1111", "The well is dry"}


def test_the_users_word_stands_over_the_files(mover):
    def store(text, **more):
        return mover.call("store", text=text, source="user", namespace=mover.namespace, **more)["id"]

    both = store("Stored by hand, then forgotten")
    store("Stored by hand first")
    lines = ["Stored by hand, then forgotten", "Stored by hand first", "Stored by hand later", "To forget", "To mend"]
    file = mover.save("a.md", "".join(f"- {line}\n" for line in lines))
    assert mover.load() == {"imported": 3, "duplicates": 2}
    store("Stored by hand later")
    store("Mended", supersedes=[mover.memories()["To mend"]["id"]])
    for record_id in (both, mover.memories()["To forget"]["id"]):
        mover.call("forget", record_id=record_id)
    file = file.rename(mover.folder / "b.md")
    assert mover.load() == {"duplicates": 2, "forgotten": 3}
    file.unlink()
    assert mover.load() == {}
    assert set(mover.memories()) == {"Stored by hand first", "Stored by hand later", "Mended"}


def test_a_line_that_moves_to_another_file_stays(mover):
    mover.save("b.md", "- The line that moves\n")
    mover.load()
    mover.save("a.md", "- The line that moves\n")
    mover.save("b.md", "")
    assert mover.load() == {"unchanged": 1}
    assert mover.memories()["The line that moves"]["source"] == "a.md:1"


def test_a_secret_tag_from_an_agent_outlives_a_rename(mover, shim):
    file = mover.save("Linh.md", "- Takes lithium\n")
    mover.load()
    record_id = mover.memories()["Linh: Takes lithium"]["id"]
    shim.call("memory_update", record_id=record_id, tags=["secret"])
    file.rename(file.with_stem("Linh Vo"))
    assert mover.load() == {"reworded": 1}
    assert (shim.get(record_id)["text"], shim.get(record_id)["tags"]) == ("Linh Vo: Takes lithium", ["secret"])


def test_a_file_that_cannot_be_read_loses_nothing(mover):
    mover.save("a.md", "- The café is shut\n")
    mover.load()
    for content, cause in (
        ("- The café is shut".encode("cp1252"), "UTF-8"),
        ("- " + "long " * 30_000, "100,000"),
    ):
        mover.save("a.md", content)
        assert cause in mover.load(status=2)["errors"][0]["error"]
        assert list(mover.memories()) == ["The café is shut"]


def test_an_exported_layout_comes_back(home):
    records = [
        {"text": "1. FC Köln is *Mira's* club\n<b>", "discovered": "2024-05-03"},
        {"text": "Fixed the boiler", "discovered": "2024-05-04", "namespace": "daily"},
        {"text": "Ana earns well", "discovered": "2024-05-05", "namespace": "../HR: pay"},
    ]
    hidden = [records[0] | {"text": "Hidden", why: "x"} for why in ("quarantined", "superseded_by")]
    folder = home.path / "out"
    assert exporting.write_markdown(folder, [*records, *hidden, {"predicate": "p"}]) == {
        "memories": 3,
        "files": 3,
        "left_out": 3,
    }
    assert (folder / "memory/2024-05-04.md").exists() and "Ana" not in (folder / "MEMORY.md").read_text()
    home.run("import", folder)
    back = home.json("recent")["results"]
    assert [{key: each[key] for key in ("text", "discovered", "namespace") if key in each} for each in back] == records
    with pytest.raises(AlreadyExists):
        exporting.write_markdown(folder, records)


@given(st.text("ab1 .)#>-+*_`[]()<>!&;|\\=~:\n\t§é中", min_size=1).map(lambda text: text.strip() + "z"))
def test_any_text_survives_the_layout(text):
    with tempfile.TemporaryDirectory() as folder:
        exporting.write_markdown(Path(folder), [{"text": text, "discovered": "2024-05-03"}])
        assert [claim.text for claim in claims.read(Path(folder, "MEMORY.md").read_text()).claims] == [text]


def test_claude_codes_files_go_to_their_projects(shared_home, namespace):
    project, config = shared_home.path / namespace, shared_home.path / f"{namespace}-config"
    folder = config / "projects" / slug(str(project)) / "memory"
    for each in (project, folder):
        each.mkdir(parents=True)
    (folder / "user.md").write_text("---\ntype: user\nmodified: 2025-06-07T10:00:00Z\n---\nOlek tunes harpsichords\n")
    assert shared_home.json("import-claude", env={"CLAUDE_CONFIG_DIR": str(config)})["imported"] == 1
    for named in (config, config / "projects", folder.parent, folder):
        assert shared_home.json("import-claude", "--dir", named)["unchanged"] == 1
    hit = shared_home.json("search", "harpsichords", cwd=project)["results"][0]
    assert (hit["source"], hit["discovered"]) == ("user.md:5", "2025-06-07")
    assert "Olek" not in shared_home.run("search", "harpsichords").stdout


def test_a_long_private_key_is_not_split_into_claims():
    body = "\n".join(invented.draw("{b64}", seed) for seed in range(50))
    key = "\n".join(["-----BEGIN RSA " + "PRIVATE KEY-----", body, "-----END RSA " + "PRIVATE KEY-----"])
    found = claims.read(f"The deploy key:\n\n{key}\n\n- It is rotated yearly\n").claims
    assert [claim.line for claim in found if key in claim.text] in ([1], [3])
    assert (found[-1].line, found[-1].text) == (56, "It is rotated yearly")
