"""An import's work grows with its size and no faster, and no file can take all the memory."""

import cProfile
import json
import random
import subprocess
import sys
import unicodedata

import pytest

from harness import BIN

DAY = 86_400.0
# Out of order, so that Unicode's usual normalisation takes the square of their number.
MARKS = "\u0345\u0301\u0316\u0327\u0334"
HUNG_SECONDS = 60
DATABASE = "postgres://app:x9Kq2LmPa55w@db"


def marks(count):
    return "a" + "".join(mark * ((count - 1) // len(MARKS)) for mark in MARKS)


def version(n, **more):
    return {"id": f"v{n}", "text": f"The kiln is {('on', 'off')[n % 2]}", "created": 1e9 + n} | more


def link(**more):
    return {"subject": "Mira", "predicate": "works at", "object": "the bakery"} | more


def alternating(count):
    return [version(n, supersedes=[f"v{n - 1}"]) for n in range(count)]


SHAPES = {
    "namespaces": lambda count: [link(namespace=f"Team/{n}") for n in range(count)],
    "periods": lambda count: [link(valid_from=1e9 + n * DAY, valid_to=1e9 + (n + 1) * DAY) for n in range(count)],
    "sources of one triple": lambda count: [link(src_id=f"m{n}") for n in range(count)],
    "relations of one memory": lambda count: [*(link(object=f"{n}", src_id="v0") for n in range(count)), version(0)],
    "exported versions": lambda count: [version(n, superseded_by=f"v{n + 1}") for n in range(count)],
    "alternating versions": alternating,
    "newest version first": lambda count: alternating(count)[::-1],
    "a text that returns": lambda count: [version(n, supersedes=[f"v{n - 1}"] * (n % 2)) for n in range(count)],
    "repeats of an old text": lambda count: [*alternating(count // 2), *[{"text": "The kiln is on"}] * (count // 2)],
    "versions with one password": lambda count: [
        version(n, text=f"Port {n}: {DATABASE}", supersedes=[f"v{n - 1}"]) for n in range(count)
    ],
    "duplicates": lambda count: [version(0, id=f"v{n}") for n in range(count)],
    "tags": lambda count: [version(n, text=f"Jar {n}", tags=[f"a{n}", f"b{n}"]) for n in range(count)],
}


def calls_of(vault, operation, **arguments):
    with cProfile.Profile() as profile:
        assert not vault.call(operation, **arguments)["rejected"]
    return sum(each.callcount for each in profile.getstats())


@pytest.mark.parametrize("dry_run", [False, True])
@pytest.mark.parametrize("shape", SHAPES)
def test_four_times_the_items_take_four_times_the_calls(blank, monkeypatch, shape, dry_run):
    class InThisThread:
        """The profiler sees one thread."""

        def __init__(self, _):
            self.map = map

        def __enter__(self):
            return self

        def __exit__(self, *_):
            pass

    monkeypatch.setattr("compartmentd.handlers.imports.ThreadPoolExecutor", InThisThread)

    def calls(count):
        return calls_of(blank.copy(), "import_records", items=SHAPES[shape](count), source="test", dry_run=dry_run)

    assert calls(996) < 5 * calls(249)


def test_so_do_dropped_lines_that_share_a_password(blank):
    def calls(count):
        vault = blank.copy()
        claims = [{"text": f"Port {n}: {DATABASE}", "source": f"notes.md:{n}"} for n in range(count)]
        assert vault.call("mirror", origin="/notes.md", claims=claims)["secrets"] == count
        return calls_of(vault, "mirror", origin="/notes.md", claims=[])

    assert calls(200) < 5 * calls(50)


def run(home, *arguments, address_space=None):
    """For inputs that would take many minutes if the work grew with their square."""
    cap = f"ulimit -v {address_space >> 10}; " if address_space and sys.platform == "linux" else ""
    command = ["sh", "-c", cap + 'exec "$@"', "sh", BIN / "compartment", *map(str, arguments), "--json"]
    done = subprocess.run(command, env=home.env, capture_output=True, text=True, timeout=HUNG_SECONDS)
    assert "Traceback" not in done.stderr, done.stderr[-300:]
    return json.loads(done.stdout)


def save(home, records):
    (file := home.path / "many.jsonl").write_text("".join(json.dumps(each) + "\n" for each in records))
    return file


def test_many_namespaces_periods_and_versions_are_imported(home):
    records = [each for shape in ("namespaces", "periods", "exported versions") for each in SHAPES[shape](10_000)]
    counts = run(home, "import", save(home, [*records, link(namespace="TEAM/7")]))
    assert (counts["relations"], counts["imported"], counts["duplicates"]) == (20_000, 10_000, 1)


def test_combining_marks_are_taken_in_every_field(home):
    memory = {"text": marks(100_000), "source": marks(1000), "tags": [marks(250)], "namespace": marks(250)}
    relations = [link(subject=marks(4000), predicate=marks(4000), object=marks(4000) + str(n)) for n in range(20)]
    too_long = [{"text": "Jar", name: marks(100_000)} for name in ("source", "tags", "namespace", "id", "created")]
    file = save(home, [memory, memory, *relations, *too_long])
    counts = run(home, "import", file)
    assert [counts[name] for name in ("imported", "duplicates", "relations", "rejected")] == [1, 1, 20, 5]
    home.restart()
    assert "results" in run(home, "search", marks(20_000))
    assert "20,000" in home.shim().failure("memory_search", query=marks(100_000)).message


@pytest.mark.parametrize("form", ["NFC", "NFD", "NFKC", "NFKD"])
def test_long_texts_are_normalised_as_unicode_says(form):
    from compartmentd.recall.text.folding import normalized

    draw = random.Random(form)
    for letters in ("", "a", "aéệｶ한하 ﬁ"):
        text = "".join(draw.choices(letters + (MARKS + "\u0300\u0344\u0f73\uff9e") * 9, k=1500))
        assert normalized(form, text) == unicodedata.normalize(form, text)


TOO_MUCH = {
    "list": "- a\n" * 500_000,
    "numbered list": "1. jar\n" * 150_000,
    "nested list": ("- " * 40 + "a\n") * 25_000,
    "table": "|a" * 1000 + "|\n" + "|-" * 1000 + "|\n" + ("|b" * 1000 + "|\n") * 1000,
    "long table header": f"|{'a ' * 500_000}|\n|-|\n" + "|b|\n" * 15_000,
    "brackets": "[" * 2_000_000,
    "blank lines": "\n" * 4_000_000,
}


@pytest.mark.parametrize("shape", TOO_MUCH)
def test_too_much_markdown_is_refused_with_the_limit(shared_home, namespace, shape):
    (file := shared_home.path / f"{namespace}.md").write_text(TOO_MUCH[shape])
    (fault,) = run(shared_home, "import", file, "--dry-run", address_space=1 << 30)["errors"]
    assert "over the limit of" in fault["error"]


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces a cap on the address space")
def test_a_document_that_does_not_fit_in_memory_is_refused(shared_home, namespace):
    (file := shared_home.path / f"{namespace}.json").write_text("[\n" + "{},\n" * 10_000_000 + "{}]")
    assert "memory" in run(shared_home, "import", file, address_space=1 << 29)["error"]["message"]


def test_the_longest_list_that_is_allowed_fits(shared_home, namespace):
    (file := shared_home.path / f"{namespace}.md").write_text(
        "".join(f"- **{n}** {'jar ' * 22}\n" for n in range(20_000))
    )
    assert run(shared_home, "import", file, "--dry-run", address_space=1 << 30)["imported"] == 20_000
