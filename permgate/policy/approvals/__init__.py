"""What a user's yes covers, and where it is kept."""
