"""The gRPC handlers and streams."""
