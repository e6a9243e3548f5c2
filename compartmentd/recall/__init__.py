"""Finding memories: encoder, indexes and ranking. Knows nothing about keys or the vault."""
