"""Keys, keyslots, sealed storage and the audit chain. `docs/vault-format.md` specifies every byte."""
