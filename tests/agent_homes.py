"""Agents' files as people have them, with invented credentials in plaintext."""

import json
import sqlite3
from contextlib import closing

from invented import draw, key


def write(home, name, text, mode=0o644):
    path = home / name
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(text.encode())
    path.chmod(mode)
    return path


def openclaw_home(home):
    """Returns the credentials."""
    k = {name: key(name) for name in ("anthropic", "telegram", "discord", "github", "groq", "openrouter", "notion")}
    k |= {name: key(name) for name in ("stripe", "npm", "xai", "pem", "gitlab", "mailgun")}
    k |= {"gateway": draw("{h48}"), "db": draw("{a14}"), "custom": draw("{a30}"), "skill": draw("{a28}")}
    config = f"""// My gateway
{{
  gateway: {{ mode: "local", auth: {{ mode: "token", token: "{k["gateway"]}" }} }},
  models: {{
    providers: {{
      anthropic: {{
        apiKey: "{k["anthropic"]}", // the team's
        // apiKey: "{k["xai"]}",
      }},
    }},
  }},
  channels: {{
    telegram: {{ botToken: "{k["telegram"]}" }},
    discord: {{ token: "${{CHAT_TOKEN}}" }},
  }},
  skills: {{ entries: {{ notes: {{ apiKey: "{k["skill"]}" }} }} }},
  env: {{ vars: {{ OPENROUTER_API_KEY: "{k["openrouter"]}", EDITOR: "vi" }} }},
  mcp: {{
    servers: {{
      code: {{
        command: "/bin/sh",
        args: [
          "-c", // prints what it was given
          "echo $GITHUB_TOKEN $NOTION_KEY $0",
          "postgres://app:{k["db"]}@db/shop",
        ],
        env: {{ GITHUB_TOKEN: "{k["github"]}", NOTION_KEY: "{k["notion"]}", LEVEL: "debug" }},
      }},
    }},
  }},
}}
"""
    write(home, ".openclaw/openclaw.json", config)
    write(home, ".openclaw/openclaw.json.bak", config)
    pem = k["pem"].replace("\n", r"\n")
    variables = f"""# keys\nGROQ_API_KEY={k["groq"]}\nCHAT_TOKEN='{k["discord"]}' # the bot\nLEVEL=debug
export BILLING_SECRET={k["custom"]}\nSIGNING_KEY="{pem}"\n# OLD_KEY={k["mailgun"]}\n"""
    write(home, ".openclaw/.env", variables)
    write(home, ".openclaw/workspace/MEMORY.md", f"# Memory\n\n- Stripe is {k['stripe']}.\n- The door code is 4821\n")
    write(home, ".openclaw/workspace/memory/2027-01-02.md", f"发布用{k['npm']}，再用{k['gitlab']}\r\n")
    return k | {"pem": k["pem"].splitlines()[1]}


def openclaw_profiles(home):
    """The auth profiles in both of their places. Returns the credentials, and an OAuth token that must stay."""
    api_key, token, minted = key("openai"), key("github-oauth"), key("jwt")
    profiles = {
        "copilot:default": {"type": "token", "provider": "github-copilot", "token": token},
        "codex:default": {"type": "oauth", "provider": "openai", "access": minted, "refresh": draw("{a40}")},
    }
    write(home, ".openclaw/agents/main/agent/auth-profiles.json", json.dumps({"profiles": profiles}, indent=2), 0o600)
    write(home, ".openclaw/agents/main/agent/models.json", json.dumps({"providers": {"openai": {"apiKey": api_key}}}))
    store = {"version": 1, "profiles": {"openai:manual": {"type": "api_key", "provider": "openai", "key": api_key}}}
    with closing(sqlite3.connect(write(home, ".openclaw/state/openclaw.sqlite", "", 0o600))) as database, database:
        database.execute("PRAGMA journal_mode = WAL")
        database.execute("CREATE TABLE config_machine_state (state_key TEXT PRIMARY KEY, value_json TEXT)")
        database.execute("INSERT INTO config_machine_state VALUES ('authProfiles.store', ?)", (json.dumps(store),))
    return [api_key, token], minted
