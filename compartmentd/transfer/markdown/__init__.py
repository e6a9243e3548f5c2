"""Reading Markdown and plain-text notes as claims. `claims.read` is the way in."""
