"""An edit changes what was asked, and no other byte."""

import copy
import io
import json

import pytest
import tomlkit
from hypothesis import given, settings
from hypothesis import strategies as st
from ruamel.yaml import YAML

from compartmentd.agents.editors import BrokenConfig, ConfigError, JsonEditor, TomlEditor, YamlEditor

ENTRY = {"command": "/opt/my tools/compartment", "args": ["serve", "on"], "env": {"NO": "yes"}}

JSONC = """\
// Settings {not a brace
{
\t"url": "http://example.invalid/*x*/", /* why, "this" */
\t"servers": {
\t\t// the weather
\t\t"weather": {"command": "w", "args": ["]"]} // keep me
\t},
\t"list": [1, 2]
}
"""
JSON5 = """\
{
    url: 'it\\'s', size: 0x10, // hex
    servers: {
        weather: {command: 'w',},
    },
    list: [
        1,
        2, // two
    ],
}"""
TOML = """\
# Settings
url = 'x'   # why
list = [1, 2]

[servers.weather]
command = "w"

# About profiles
[profile]
name = "a"
"""
YAML_TEXT = """\
# Settings
url:    x   # why
nothing: ~
servers:
    weather:
        command: w
        note: |
            two
            lines

# About the list
list:
- 1
- 2  # two
other:
  - &shared {a: True}
  - *shared
"""
SAMPLES = [(JsonEditor, JSONC), (JsonEditor, JSON5), (TomlEditor, TOML), (YamlEditor, YAML_TEXT)]
SAVED_AS = {
    "clean": lambda text: text,
    "windows": lambda text: "\ufeff" + text.replace("\n", "\r\n"),
}


@pytest.mark.parametrize("saved_as", SAVED_AS)
@pytest.mark.parametrize(("syntax", "text"), SAMPLES, ids=["jsonc", "json5", "toml", "yaml"])
def test_adding_and_taking_out_gives_back_the_same_bytes(syntax, text, saved_as):
    original = SAVED_AS[saved_as](text)
    editor = syntax(original)
    assert editor.data == syntax(text).data
    editor.set(("servers", "memory"), ENTRY)
    editor.append(("list",), "three")
    edited = editor.render()
    assert edited == SAVED_AS[saved_as](edited.removeprefix("\ufeff").replace("\r\n", "\n"))

    editor = syntax(edited)
    assert editor.get(("servers", "memory")) == ENTRY
    assert editor.get(("list",)) == [1, 2, "three"]
    editor.delete(("servers", "memory"))
    editor.remove(("list",), "three")
    assert editor.render() == original


@pytest.mark.parametrize(
    ("syntax", "before", "after"),
    [
        (JsonEditor, "", '{\n  "a": {\n    "b": 1\n  }\n}\n'),
        (JsonEditor, "// note", '// note\n{\n  "a": {\n    "b": 1\n  }\n}'),
        (JsonEditor, '{\n\t"a": {}\n}', '{\n\t"a": {\n\t\t"b": 1\n\t}\n}'),
        (JsonEditor, '{\n "a": { // none\n }\n}', '{\n "a": { // none\n  "b": 1\n }\n}'),
        (JsonEditor, '{"a": null}', '{"a": {"b": 1}}'),
        (JsonEditor, '{"\\ud83d":"\\ud83d","a":{"b":0}}', '{"\\ud83d":"\\ud83d","a":{"b":1}}'),
        (TomlEditor, "", "[a]\nb = 1\n"),
        (TomlEditor, "[a]\nb = 0  # why\n", "[a]\nb = 1  # why\n"),
        (YamlEditor, "", "a:\n  b: 1\n"),
        (YamlEditor, "---\n# note\n", "---\n# note\na:\n  b: 1\n"),
        (YamlEditor, "a:  # none\n# next\nc: 2", "a:  # none\n  b: 1\n# next\nc: 2"),
        (YamlEditor, "c: 2\r", "c: 2\ra:\r  b: 1\r"),
        (JsonEditor, '{\r\n "a": {\n  "c": 2\r\n }\n}', '{\r\n "a": {\n  "c": 2,\n  "b": 1\r\n }\n}'),
        (YamlEditor, "a: {}\n", "a:\n  b: 1\n"),
        (YamlEditor, "a: {c: 2}\n", 'a: {c: 2, "b": 1}\n'),
        (YamlEditor, "a:\n   b: 0  # why\n", "a:\n   b: 1  # why\n"),
    ],
)
def test_a_new_value_is_written_in_the_style_of_the_file(syntax, before, after):
    editor = syntax(before)
    editor.set(("a", "b"), 1)
    assert editor.render() == after


@pytest.mark.parametrize(("syntax", "text"), SAMPLES, ids=["jsonc", "json5", "toml", "yaml"])
def test_deleting_an_entry_keeps_the_comments_around_it(syntax, text):
    editor = syntax(text)
    editor.delete(("servers", "weather"))
    assert not editor.get(("servers",))
    for comment in ("# About profiles", "# About the list", "// the weather", "// keep me", "// two"):
        assert (comment in editor.render()) == (comment in text)


def test_a_table_goes_into_an_inline_table():
    editor = TomlEditor('servers = { weather = { command = "w" } }\n')
    editor.set(("servers", "memory"), ENTRY)
    assert tomlkit.parse(editor.render()) == {"servers": {"weather": {"command": "w"}, "memory": ENTRY}}


def test_yaml_1_1_readers_see_the_same_values():
    editor = YamlEditor()
    editor.set(("memory",), ENTRY)
    assert YAML(typ="safe", pure=True).load("%YAML 1.1\n---\n" + editor.render()) == {"memory": ENTRY}


@pytest.mark.parametrize(
    ("syntax", "text"),
    [
        (YamlEditor, "a: &shared\n  b: 0\nc: *shared\n"),
        (YamlEditor, "c: &shared\n  b: 0\na: *shared\n"),
        (JsonEditor, '{"a": {"b": 1, "b": 2}}'),
    ],
)
def test_an_edit_that_would_change_something_else_is_refused(syntax, text):
    editor = syntax(text)
    with pytest.raises(ConfigError, match=r"a\.b"):
        editor.delete(("a", "b"))
    assert editor.render() == text


@pytest.mark.parametrize(
    ("syntax", "text"),
    [
        (JsonEditor, '{"key": "hunter2",\n "a": 1 "b"}'),
        (TomlEditor, 'a = 1\nkey = "hunter2\n'),
        (YamlEditor, "key: hunter2\nkey: hunter2\n"),
    ],
)
def test_a_syntax_error_names_the_line_and_quotes_nothing(syntax, text):
    with pytest.raises(BrokenConfig, match="line 2") as raised:
        syntax(text)
    assert "hunter2" not in str(raised.value)


@pytest.mark.parametrize("syntax", [JsonEditor, YamlEditor])
def test_a_value_of_another_shape_is_not_overwritten(syntax):
    with pytest.raises(BrokenConfig, match="`a` is not a mapping"):
        syntax('{"a": ["x"]}').set(("a", "b"), 1)
    with pytest.raises(BrokenConfig, match="`a` is not a list"):
        syntax('{"a": "x"}').append(("a",), 1)
    with pytest.raises(BrokenConfig, match="nested too deeply"):
        syntax("[" * 5000)


def as_yaml(data, flow):
    writer, text = YAML(typ="safe", pure=True), io.StringIO()
    writer.default_flow_style = flow
    writer.dump(data, text)
    return text.getvalue()


words = st.text("ab é\"'#/*,]}-\\\n", max_size=4)
keys = st.text('ab é#."', min_size=1, max_size=3)
values = st.recursive(
    words | st.integers(2, 9) | st.booleans(),
    lambda inner: st.lists(words, max_size=3) | st.dictionaries(keys, inner, min_size=1, max_size=3),
    max_leaves=8,
)
WRITERS = [
    (JsonEditor, json.dumps),
    (JsonEditor, lambda data: json.dumps(data, indent=3).replace("\n", ' // "}\n')),
    (YamlEditor, lambda data: as_yaml(data, flow=False)),
    (YamlEditor, lambda data: as_yaml(data, flow=None)),
    (TomlEditor, tomlkit.dumps),
]


@settings(max_examples=100, derandomize=True, deadline=None, database=None)
@given(st.sampled_from(WRITERS), st.dictionaries(keys, values, min_size=1, max_size=3), values, st.data())
def test_any_edit_of_any_document_reads_back(writer, document, value, choices):
    syntax, write = writer
    editor, expected = syntax(write(document)), copy.deepcopy(document)
    parent, path = expected, [choices.draw(st.sampled_from(list(expected)))]
    while (child := parent[path[-1]]) and isinstance(child, dict | list) and choices.draw(st.booleans()):
        parent = child
        path.append(choices.draw(st.sampled_from(list(child) if isinstance(child, dict) else range(len(child)))))
    action = choices.draw(st.sampled_from(["replace", "add", "delete"]))
    if action == "replace":
        parent[path[-1]] = value
        editor.set(path, value)
    elif action == "delete":
        del parent[path[-1]]
        editor.delete(path)
    elif isinstance(parent, list):
        parent.append(value)
        editor.append(path[:-1], value)
    else:
        parent["new"] = value
        editor.set([*path[:-1], "new"], value)
    found = syntax(editor.render()).data
    assert found == expected or (syntax is TomlEditor and not parent and editor.get(path) is None)
