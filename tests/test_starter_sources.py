import re
import subprocess
import sys
import unicodedata
from collections import Counter

import pytest

from packs import check, table
from packs.starter import fact, facts

FACTS = facts()
HEAD = "#: source s\n#: origin o\n#: tags t\n"
PORTS = HEAD + "#: check none\n#: columns port name note\n#: say {name} is on {port}[[ ({note})]].\n"
POWERS = HEAD + "#: check power-of-two\n#: columns bits value\n#: say {bits} {value}\n"
OPTIONS = HEAD + "#: check help-option\n#: columns program option long\n#: say {option}\n"
EXAMPLES = HEAD + "#: check example\n#: columns example output\n#: say {output}\n"


@pytest.fixture
def write(tmp_path):
    def write(text):
        path = tmp_path / "sample.tsv"
        path.write_bytes(text.encode())
        return path

    return write


def test_there_are_enough_facts_and_no_source_is_over_a_fifth():
    assert 6700 <= len(FACTS) <= 7200
    assert max(Counter(each.source for each in FACTS).values()) <= len(FACTS) / 5


def test_facts_stay_distinct_under_unicode_normalisation():
    texts = Counter(" ".join(unicodedata.normalize("NFKC", each.text).split()) for each in FACTS)
    assert [text for text, count in texts.items() if count > 1] == []


def test_each_fact_is_one_short_printable_sentence():
    assert [each for each in FACTS if len(each.text) > 200 or not each.text.isprintable()] == []
    assert [
        each for each in FACTS if not each.text.endswith(".") or re.search(r"[a-z]{3}\. [A-Z][a-z]+ [a-z]", each.text)
    ] == []


def test_each_fact_has_one_or_two_plain_tags():
    assert [each for each in FACTS if not 1 <= len(each.tags) <= 2] == []
    assert [tag for each in FACTS for tag in each.tags if not re.fullmatch(r"[a-z0-9][a-z0-9_-]*", tag)] == []


def test_no_fact_speaks_of_the_user_or_looks_like_a_credential():
    personal = re.compile(r"\b([Yy]ou|[Yy]our|[Ww]e|[Oo]ur|[Mm]y|me|I (am|have|use))\b")
    credential = re.compile(
        r"(?i)(password|token|secret|api.key)( is |: |=)|\b(?=\w*\d)(?=\w*[a-z])[a-z0-9]{24,}|BEGIN .*KEY"
    )
    assert [each for each in FACTS if personal.search(each.text) or credential.search(each.text)] == []


@pytest.mark.parametrize(
    "words",
    [
        ("default port", "Redis", "6379"),
        ("default port", "PostgreSQL", "5432"),
        ("default port", "Vite", "5173"),
        ("exit status", "137", "SIGKILL"),
        ("exit status", "126", "cannot be executed"),
        ("exit status", "127", "not found"),
        ("tar -z", "gzip"),
        ("chmod 755", "rwxr-xr-x"),
        ("2>&1", "stderr"),
        ("/etc/fstab", "mount"),
        ("USB 2.0", "480 Mbit/s"),
    ],
)
def test_what_people_ask_is_there(words):
    assert any(all(word in each.text for word in words) for each in FACTS)


def test_building_reads_only_the_tables_and_gives_the_same_facts():
    program = (
        "import sys; from packs.starter import facts; opened = []\n"
        "import encodings.utf_8_sig\n"
        "sys.addaudithook(lambda event, args: event == 'open' and opened.append(str(args[0])))\n"
        "print(ascii([each.text for each in facts()])); print(ascii(opened))"
    )
    printed = subprocess.check_output(
        [sys.executable, "-S", "-c", program], cwd=table.TABLES.parents[1], env={"LC_ALL": "C"}, text=True
    )
    assert printed.splitlines() == [ascii([each.text for each in FACTS]), ascii([str(path) for path in table.tables()])]


def test_every_row_names_a_check_that_exists():
    named = {row["check"] for path in table.tables() for row in table.rows(path)}
    assert named == {*check.LOOKUPS, check.NO_CHECK}


@pytest.mark.parametrize("name", ["charset-bytes", "file-modes", "html-entities", "numbers", "unicode-characters"])
def test_tables_from_the_standard_library_agree_with_it(name):
    assert check.main(["--strict", str(table.TABLES / f"{name}.tsv")]) == 0


@pytest.mark.parametrize("save", [str, lambda text: "\ufeff" + text.replace("\n", "\t\r\n\r\n")])
def test_a_table_reads_the_same_however_it_was_saved(write, save):
    path = write(save(PORTS + "22\tssh\n53\t{dns}\t[[UDP]]\n"))
    assert [fact(row).text for row in table.rows(path)] == ["ssh is on 22.", "{dns} is on 53 ([[UDP]])."]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (PORTS + "22\n", "sample.tsv:7: name is empty"),
        (PORTS + "22\tssh\ta\tb\n", "sample.tsv:7: 4 cells for 3 columns"),
        (PORTS + "#: say {prot}\n22\n", "sample.tsv:8: no column or setting is named prot"),
        (HEAD + "22\n", "sample.tsv:4: set check, columns, say"),
    ],
)
def test_a_bad_table_is_refused_by_line(write, text, message):
    with pytest.raises(table.BadTable, match=message):
        [fact(row) for row in table.rows(write(text))]


@pytest.mark.parametrize(
    ("head", "right", "wrong"),
    [
        (POWERS, "10\t1,024", "10\t1,000"),
        (OPTIONS, "grep\t-i", "grep\t--no-such-option"),
        (OPTIONS, "grep\t-i", "grep\t-i\t--invert-match"),
        (EXAMPLES, "echo $((7 / 2))\t3", "echo $((7 / 2))\t3.5"),
    ],
)
def test_the_checker_fails_on_a_wrong_row_and_names_it(write, capsys, head, right, wrong):
    assert check.main(["--strict", str(write(f"{head}{right}\n"))]) == 0
    assert check.main([str(write(f"{head}{right}\n{wrong}\n"))]) == 1
    assert "sample.tsv:8: the origin" in capsys.readouterr().out


def test_a_missing_origin_is_reported_and_fails_only_when_strict(write, capsys):
    path = str(write(OPTIONS + "no-such-program\t-x\n"))
    assert (check.main([path]), check.main(["--strict", path])) == (0, 1)
    assert "1 skipped (not installed: no-such-program)" in capsys.readouterr().out


def test_update_fills_cells_from_the_origin(write):
    path = write(POWERS + "10\n")
    assert check.main(["--update", str(path)]) == 0
    assert path.read_text() == POWERS + "10\t1,024\n"
