"""The commands that run a room: its tables, tournaments, money and records."""
