"""The rules: memories, relations, secrets, access and packs. Joins the vault and recall."""
