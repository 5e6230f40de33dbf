"""What the walk met, and the analysis that is made of it."""
