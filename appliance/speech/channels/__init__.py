"""What the microphones heard of each other: their gains, their bleed, and removing it."""
