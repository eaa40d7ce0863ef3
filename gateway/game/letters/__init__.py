"""A letter between people: its voice, its review, and its relay or hold."""
