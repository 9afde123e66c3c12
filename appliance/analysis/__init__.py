"""Analysing a transcript: importance, the summary and minutes, hot spots, and notices."""
