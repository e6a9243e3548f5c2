"""A search in three passes: `candidates`, `scoring` and `selection`. `search` runs them."""
