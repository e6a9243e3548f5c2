"""Readers of the registries, headers, manuals and programs that the tables are compared with."""
