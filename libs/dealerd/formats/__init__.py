"""The formats library."""
