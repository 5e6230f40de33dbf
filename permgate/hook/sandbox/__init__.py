"""Put a policy into a client's sandbox settings, and take it out again."""
