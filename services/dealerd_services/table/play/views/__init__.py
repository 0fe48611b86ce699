"""What viewers are sent. This code reads the state and changes none of it."""
