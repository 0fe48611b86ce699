"""The dealerd libraries. Public: `client`, `poker`, `fairness`, `formats` and `api`."""
