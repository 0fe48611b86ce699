class BadHistory(ValueError):
    """A hand history that cannot be read, or that breaks the rules. The message names where."""
