"""One module for each rule that may object to a call."""
