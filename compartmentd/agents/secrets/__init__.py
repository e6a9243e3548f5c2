"""Credentials in other programs' files: finding them, moving them to the vault, and handing them back at run time."""
