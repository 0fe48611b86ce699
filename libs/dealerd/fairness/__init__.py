"""The fairness library."""
