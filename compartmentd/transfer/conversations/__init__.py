"""Reading other programs' conversations: the data exports of ChatGPT and Claude, and coding agents' transcripts."""
