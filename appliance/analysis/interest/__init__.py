"""The group's level of interest over time, and hot spots. See models/hot-spots.md."""
