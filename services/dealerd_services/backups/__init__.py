"""Backing a room up, and restoring it."""
