"""The local room: PostgreSQL, NATS and every service, as supervised processes on loopback."""
