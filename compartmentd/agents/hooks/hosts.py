"""The agents that run our hooks, as rows of data: how each is recognised, how it is answered, and what it is given.

These are plain classes, since `dataclasses` takes longer to import than a hook runs.
"""

from compartmentd.protocol.callers import UNKNOWN_HOST

TIMEOUT_SECONDS = 5
NESTED_REPLY = '{"hookSpecificOutput":{"hookEventName":%(event)s,"additionalContext":%(text)s}}'
_RECALL = ("recall", None)


class Marks:
    """What shows that a host sent an event. Any one is enough."""

    def __init__(
        self, *, field: str = "", session_variable: str = "", transcript: str = "", variable: str = ""
    ) -> None:
        self.field = field  # of the event
        self.session_variable = session_variable  # holds the event's session id, so it cannot have been inherited
        self.transcript = transcript  # a part of the transcript's path
        self.variable = variable  # is set; a program that the host starts may inherit it


class Setup:
    """Our entries in a host's own file."""

    def __init__(
        self,
        file: str,
        events: dict[str, tuple[str, str | None]],
        *,
        fields: dict[str, object] | None = None,
        grouped: bool = True,
        required: dict[str, object] | None = None,
        off_switch: tuple[str, tuple[str, ...], bool] | None = None,
        trust_file: str = "",
        advice: str = "",
    ) -> None:
        self.file = file  # in the agent's folder, as the other files are
        self.events = events  # by event: our hook, and the matcher that narrows the event
        self.fields = fields or {"timeout": TIMEOUT_SECONDS}  # of each entry, beside its command
        self.grouped = grouped  # an event lists groups of entries, rather than entries
        self.required = required or {}  # the file is not read without these settings
        self.off_switch = off_switch  # the file, setting and value that stop all hooks
        self.trust_file = trust_file  # where the host records each entry that the user has approved
        self.advice = advice  # what the user must know or do before the hooks run


class Host:
    def __init__(
        self,
        name: str,
        marks: Marks,
        setup: Setup | None = None,
        *,
        shared: bool = False,
        own_entries: str = "",
        reply: str = NESTED_REPLY,
        notice: str = "systemMessage",
        occasions: dict[str, str | None] | None = None,
        briefing_tag: str = "",
    ) -> None:
        self.name, self.marks, self.setup = name, marks, setup  # the name is its caller name
        self.shared = shared  # other hosts run or copy the entries in its file
        self.own_entries = own_entries  # while this file has an entry of ours, those in other hosts' files keep quiet
        self.reply, self.notice = reply, notice  # the form of text for the model, and the field of text for the user
        self.occasions = occasions or {}  # what a start's `source` means here; with None, a briefing would be dropped
        self.briefing_tag = briefing_tag  # the host may put the briefing ahead of the prompt, inside this tag


CLAUDE = Host(
    "claude",
    Marks(session_variable="CLAUDE_CODE_SESSION_ID"),
    Setup(
        "settings.json",
        {
            "SessionStart": _RECALL,
            "UserPromptSubmit": _RECALL,
            "PostToolUse": ("capture", "Write|Edit|MultiEdit"),
            "PreCompact": ("flush", None),
        },
        off_switch=("settings.json", ("disableAllHooks",), True),
    ),
    shared=True,
)

# The first row whose marks fit is taken, so those that only a `variable` shows come last.
HOSTS = (
    CLAUDE,
    Host(
        "codex",
        Marks(transcript="/rollout-20"),
        Setup(
            "hooks.json",
            {"SessionStart": _RECALL, "UserPromptSubmit": _RECALL},
            off_switch=("config.toml", ("features", "hooks"), False),
            trust_file="config.toml",
            advice="Codex skips a new or changed hook until you trust it: start `codex`, and enter `/hooks`.",
        ),
    ),
    Host(
        "gemini",
        Marks(session_variable="GEMINI_SESSION_ID"),
        Setup(
            "settings.json",
            {"SessionStart": _RECALL, "BeforeAgent": _RECALL},
            fields={"name": "compartment", "timeout": TIMEOUT_SECONDS * 1000},
            off_switch=("settings.json", ("hooksConfig", "enabled"), False),
            advice="Gemini CLI runs hooks only in folders that you have trusted.",
        ),
        occasions={"resume": "startup", "clear": None},  # a resumed session has lost what hooks gave it
        briefing_tag="hook_context",
    ),
    Host(
        "cursor",
        Marks(field="cursor_version"),
        # Its hook for prompts can block one, but cannot add to it.
        Setup("hooks.json", {"sessionStart": _RECALL}, grouped=False, required={"version": 1}),
        shared=True,
        own_entries="~/.cursor/hooks.json",
        reply='{"additional_context":%(text)s}',
        notice="user_message",
    ),
    Host("vscode", Marks(transcript="copilot-chat/transcripts/")),
    Host("grok", Marks(field="workspaceRoot", variable="GROK_HOOK_EVENT")),
    Host("devin", Marks(variable="DEVIN_PROJECT_DIR")),
    Host("continue", Marks(variable="CONTINUE_PROJECT_DIR")),
)
UNKNOWN = Host(UNKNOWN_HOST, Marks())
