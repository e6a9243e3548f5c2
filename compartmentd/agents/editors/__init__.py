"""Edit other programs' config files, and leave everything but the edit as it was.

config = ConfigFile(path)
config.editor.set(("mcpServers", "notes", "env", "TOKEN"), "...")
config.save()
"""

from compartmentd.agents.editors.base import BrokenConfig, ConfigError, Editor, Key, KeyPath
from compartmentd.agents.editors.config_file import SYNTAXES, ConfigFile, backup_dir, write_atomically
from compartmentd.agents.editors.json_editor import JsonEditor
from compartmentd.agents.editors.toml_editor import TomlEditor
from compartmentd.agents.editors.yaml_editor import YamlEditor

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
