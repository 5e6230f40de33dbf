"""The file system as the command sees it, with the changes that it has made so far."""
