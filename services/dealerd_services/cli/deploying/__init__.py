"""The commands that deploy a room: services, keys, schemas, and measuring them."""
