"""A search in four steps: `candidates`, their `signals`, the fitted `models`, and the `choice`. `search` runs them."""
