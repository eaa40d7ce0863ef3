"""Who may be shown private words."""
