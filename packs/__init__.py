"""Sources of the starter facts. Used when the package is built, and never installed."""
