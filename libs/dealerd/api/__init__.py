"""The protobuf contracts, generated from `protos/`."""
