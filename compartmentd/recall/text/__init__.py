"""What is read from a text without a model: its terms, spellings and dates."""
