"""Changing a transcript: its words, people's edits and erasure. Nothing here reads or writes a file."""
