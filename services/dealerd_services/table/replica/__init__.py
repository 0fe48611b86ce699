"""One replica: the tables that it owns, and how it reaches and follows the others."""
