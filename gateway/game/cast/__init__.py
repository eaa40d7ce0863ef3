"""Who is in the game: members, staff, contacts and groups."""
