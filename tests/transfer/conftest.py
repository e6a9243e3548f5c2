import json

import pytest


class Mover:
    """Imports into one namespace of the shared vault."""

    def __init__(self, home, namespace):
        self.home, self.namespace, self.folder = home, namespace, home.path / namespace
        self.folder.mkdir()

    def save(self, name, content):
        """A list is saved as JSON Lines, and a dict as one document."""
        if isinstance(content, list):
            content = "".join(json.dumps(each) + "\n" for each in content)
        elif isinstance(content, dict):
            content = json.dumps(content, indent=2)
        file = self.folder / name
        file.parent.mkdir(exist_ok=True)
        file.write_bytes(content.encode() if isinstance(content, str) else content)
        return file

    def load(self, file=None, status=0):
        """The counts that are not zero. A dry run goes first, and must foretell them and change nothing."""
        command = ("import", file or self.folder, "--namespace", self.namespace)
        before = self.home.vault.read_bytes()
        foretold = self.home.json(*command, "--dry-run", status=status)
        assert self.home.vault.read_bytes() == before
        result = self.home.json(*command, status=status)
        assert foretold == result | {"dry_run": True}
        return {name: count for name, count in result.items() if count and name != "files"}

    def call(self, operation, **arguments):
        with self.home.client() as client:
            return client.request(operation, arguments)

    def memories(self):
        return {each["text"]: each for each in self.call("recent", namespace=self.namespace, limit=10_000)["results"]}

    def relations(self):
        return self.call("relations", namespace=self.namespace)["relations"]

    def get(self, record_id):
        return self.call("get", record_id=record_id)


@pytest.fixture
def mover(shared_home, namespace):
    return Mover(shared_home, namespace)
