"""The `dealerd` command. `main.py` lists each command with the package that holds it."""
