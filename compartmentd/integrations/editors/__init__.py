"""Edit other programs' config files, and leave everything but the edit as it was.

config = ConfigFile(path)
config.editor.set(("mcpServers", "notes", "env", "TOKEN"), "...")
config.save()
"""

from compartmentd.integrations.editors.base import Editor, Key, KeyPath
from compartmentd.integrations.editors.config_file import SYNTAXES, ConfigFile, backup_dir, write_atomically
from compartmentd.integrations.editors.errors import BrokenConfig, ConfigError
from compartmentd.integrations.editors.json_editor import JsonEditor
from compartmentd.integrations.editors.toml_editor import TomlEditor
from compartmentd.integrations.editors.yaml_editor import YamlEditor

__all__ = [
    "SYNTAXES",
    "BrokenConfig",
    "ConfigError",
    "ConfigFile",
    "Editor",
    "JsonEditor",
    "Key",
    "KeyPath",
    "TomlEditor",
    "YamlEditor",
    "backup_dir",
    "write_atomically",
]
