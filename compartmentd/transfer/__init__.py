"""Files that memories come from and go to: JSON, Markdown and the encrypted export."""
