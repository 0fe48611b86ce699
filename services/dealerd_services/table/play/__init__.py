"""What happens at one table: its state, the facts that change it, and who is told what."""
