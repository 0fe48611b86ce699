"""The commands of `dealerd table`."""
