"""What `dealerd bench` and `dealerd load` measure. docs/performance.md gives the method."""
