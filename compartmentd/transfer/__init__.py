"""Files that memories come from and go to: JSON, Markdown and the encrypted export."""

MARKDOWN_SUFFIXES = (".md", ".markdown")
DAILY = "daily"  # the namespace of daily logs, which fades
