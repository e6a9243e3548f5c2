"""The archive: imported conversations, which are searched on request and never volunteered."""
