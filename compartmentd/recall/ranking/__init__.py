"""A search in four steps: `candidates`, their `signals`, the fitted `models`, and `selection`. `search` runs them."""
