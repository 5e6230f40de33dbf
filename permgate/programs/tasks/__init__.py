"""Programs that run what a project's files say: make, package managers, mise, just, Task and Compose."""
