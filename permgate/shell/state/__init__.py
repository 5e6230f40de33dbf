"""The state of the shell on one way through a command, and how ways are joined."""
