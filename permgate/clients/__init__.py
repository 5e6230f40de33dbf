"""One folder for each agent client: its files, its tools and hook protocol, and its history format."""
