"""Code in other languages than the shell's: where it comes from, and the paths that it names."""
