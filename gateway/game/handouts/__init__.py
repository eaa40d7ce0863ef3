"""Briefings, handbooks, announcements and welcomes."""
