"""The safe write."""

import pytest

from compartmentd.agents.editors import BrokenConfig, ConfigError, ConfigFile, backup_dir

ORIGINAL = b'\xef\xbb\xbf{\r\n  "key": "hunter2" // mine\r\n}\r\n'


@pytest.fixture
def path(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    path = tmp_path / "client" / "config.json"
    path.parent.mkdir()
    path.write_bytes(ORIGINAL)
    return path


def edited(path):
    config = ConfigFile(path)
    config.editor.set(("added",), 1)
    return config


def mode(path):
    return path.stat().st_mode & 0o777


def test_the_backup_is_exact_and_private(path):
    backup = edited(path).save()
    assert backup.read_bytes() == ORIGINAL
    assert (mode(backup), mode(backup.parent)) == (0o600, 0o700)
    assert ConfigFile(backup).editor.data == {"key": "hunter2"}


def test_a_save_without_backup_leaves_no_other_file(path, tmp_path):
    assert edited(path).save(backup=False) is None
    assert [file for file in tmp_path.rglob("*") if file.is_file()] == [path]


def test_a_symlink_and_the_mode_are_kept(path, tmp_path):
    link = tmp_path / "link.json"
    link.symlink_to(path)
    path.chmod(0o640)
    edited(link).save()
    assert link.is_symlink()
    assert mode(path) == 0o640
    assert ConfigFile(path).editor.get(("added",)) == 1


def test_nothing_is_written_when_nothing_changes(path):
    inode = path.stat().st_ino
    config = ConfigFile(path)
    config.editor.set(("key",), "hunter2")
    config.save()
    assert path.stat().st_ino == inode
    assert not backup_dir().exists()


def test_a_new_file_is_private(path):
    new = path.parent / "deeper" / "new.yaml"
    edited(new).save()
    assert (new.read_text(), mode(new)) == ("added: 1\n", 0o600)


def test_what_another_program_wrote_meanwhile_is_kept(path):
    config = edited(path)
    path.write_text("{}")
    with pytest.raises(ConfigError, match="another program"):
        config.save()
    assert path.read_text() == "{}"


def test_a_read_only_file_is_left_alone(path):
    path.chmod(0o444)
    with pytest.raises(ConfigError, match="read-only"):
        edited(path).save()
    assert path.read_bytes() == ORIGINAL


@pytest.mark.parametrize("content", [b'{"a": ', "{}".encode("utf-16"), b"[]"])
def test_a_broken_file_is_named(path, content):
    path.write_bytes(content)
    with pytest.raises(BrokenConfig, match=str(path)):
        edited(path)
