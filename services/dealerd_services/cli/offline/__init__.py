"""The commands that need no room."""
