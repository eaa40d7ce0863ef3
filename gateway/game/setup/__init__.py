"""Making a game's folder, starting the game and changing its settings."""
