"""Changing who plays: importing a cast file, edits, recasts, departures and erasure."""
