"""What is stored, the rules for it, and the store. It has no handler and makes no reply."""
