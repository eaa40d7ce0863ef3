"""Backups, restoring, and whether mail is flowing."""
