"""The work that is done on a meeting: its stages, people's edits, the queue, and following a live meeting."""
