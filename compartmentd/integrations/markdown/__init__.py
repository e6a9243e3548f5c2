"""Memory that agents keep in Markdown files."""
