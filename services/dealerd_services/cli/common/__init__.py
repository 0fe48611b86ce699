"""What the commands share: options, reaching a room, reading values, and printing."""
