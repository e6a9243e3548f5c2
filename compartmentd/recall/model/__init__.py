"""The embedding model and the reranker, and the features that they make of a text."""
