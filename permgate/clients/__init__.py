"""One folder for each client: its files, its tools and hook protocol, and its history format."""
