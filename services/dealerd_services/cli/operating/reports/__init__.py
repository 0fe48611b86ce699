"""The forms in which `dealerd report` gives the books."""
