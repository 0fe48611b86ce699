"""The poker library."""
