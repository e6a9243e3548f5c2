"""What an agent stores, and what the vault then holds."""

import pytest

from invented import FORMATS
from scanner.marked_texts import unmarked

MOVED = {
    "prose": "The password for Mira's bank account is ⟦{a16}⟧",
    "a change": "I changed the admin password to ⟦{a16}⟧",
    "a chosen value": "password: ⟦Tr0ub4dor&3⟧",
    "a weak value": "my password is ⟦sunshine⟧",
    "German": "Das Passwort lautet ⟦{a16}⟧",
    "Vietnamese": "Mật khẩu wifi là ⟦{a16}⟧",
    "a label before a label": "Credentials: Password: ⟦{a16}⟧",
    "a command": "mysql -u root -p⟦{a16}⟧ app",
    "a DSN": "app:⟦{a16}⟧@tcp(db:3306)/app",
    "a spaced setting": "DB_PASSWORD = ⟦Summer2024!⟧",
    "a quote in the value": "DB_PASSWORD=⟦Pa55w0rd'x9Kq2Lm⟧",
    "a card": "Her Visa is ⟦4111 1111 1111 1111⟧, CVV ⟦737⟧",
    "a recovery phrase": "The wallet: ⟦{w12}⟧",
    **{name: f"Deploy with ⟦{FORMATS[name]}⟧ now" for name in ("gemini", "github-app", "cloudflare", "bedrock")},
}
UNCHANGED = (
    "require_password=true/false",
    "curl https://ci.example/run --user 1000:1000",
    "https://example.com:{port}/users/@me",
    "The git signing key is 3AA5C34371567BD2",
)


@pytest.mark.parametrize("kind", MOVED)
def test_a_credential_moves_to_the_secret_store(shared_home, shim, namespace, kind):
    text, values = unmarked(MOVED[kind])
    reply = shim.call("memory_store", text=text, source="chat", namespace=namespace)
    stored = shim.get(reply["id"])["text"]
    assert [value for value in values if value in stored] == []
    held = [shared_home.run("secrets", "get", name).stdout for name in reply["secrets"]]
    assert sorted(held) == sorted(f"{value}\n" for value in values)


def test_a_password_under_a_heading_is_not_imported(home):
    text, (value,) = unmarked("## Credentials⏎- Password: ⟦{a16}⟧⏎")
    (home.path / "notes.md").write_text(text)
    home.run("import", "notes.md")
    recent = home.run("recent").stdout
    assert "secret://" in recent
    assert value not in recent


@pytest.mark.parametrize("text", UNCHANGED)
def test_what_only_resembles_one_is_stored_as_written(shim, namespace, text):
    assert shim.get(shim.store(text, namespace=namespace))["text"] == text
