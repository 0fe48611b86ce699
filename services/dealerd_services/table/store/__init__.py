"""The SQL of the schema `tables`."""
