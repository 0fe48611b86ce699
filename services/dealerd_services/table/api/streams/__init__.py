"""The `Watch` and `Play` streams: what each one watches, and how it is sent."""
