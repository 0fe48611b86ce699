"""The dealerd services and command line. Nothing here is a public Python API."""
