"""The agents that we know: their configs, hooks and secrets."""
