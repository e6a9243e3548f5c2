"""Memory that agents keep in Markdown files."""

SUFFIXES = (".md", ".markdown")
DAILY = "daily"  # the namespace of daily logs, which fades
