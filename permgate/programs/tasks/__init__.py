"""Task runners: make, and the scripts of JavaScript's package managers."""
