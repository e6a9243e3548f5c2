import subprocess

import pytest

COMPLETE = """
source "$0"
COMP_WORDS=("$@") COMP_CWORD=$(($# - 1))
$(complete -p "$1" | awk '{print $(NF - 1)}')
echo "${COMPREPLY[@]}"
"""


@pytest.mark.parametrize(
    ("typed", "offered"),
    [
        ("compartment integ", "integrate"),
        ("compartment service un", "uninstall"),
        ("compartment integrate --no-h", "--no-hooks"),
        ("compartment status --vault wo", "work.vault"),
        ("compartmentctl sta", "status start"),
    ],
)
def test_bash_completes(empty_home, typed, offered):
    words = typed.split()
    (empty_home.path / "work.vault").touch()
    script = empty_home.path / "completion"
    script.write_text(empty_home.run("completion", "bash", "--program", words[0]).stdout)
    command = ["bash", "-c", COMPLETE, script, *words]
    done = subprocess.run(command, capture_output=True, text=True, env=empty_home.env, cwd=empty_home.path)
    assert done.stdout.split() == offered.split()
