"""The commands that play: a person in the terminal, or bots."""
