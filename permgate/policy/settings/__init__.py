"""The settings files: their format, how they are merged, and how they are edited."""
